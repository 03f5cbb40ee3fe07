"""The public logs that corpus.csv and sources.csv name, laid out as the benchmark's commands expect them."""

import os
import shutil
from pathlib import Path

import pandas as pd

from harness import HarnessError

CORPUS, SOURCES = (pd.read_csv(Path(__file__).with_name(name)) for name in ("corpus.csv", "sources.csv"))


def stage(workspace: Path) -> None:
    """Copy what HARNESS_CORPUS holds, so that no result can have a path of this machine."""
    if not (given := os.environ.get("HARNESS_CORPUS")):
        return
    folder = Path(given).expanduser().absolute()
    sides = CORPUS["file"].map(lambda file: "fitted" if is_fitted_to(file) else "held-out")
    places = {
        "corpus": zip(CORPUS["file"], "corpus/" + sides + "/" + CORPUS["file"], strict=True),
        "recordings": zip(SOURCES["file"], SOURCES["folder"] + "/" + SOURCES["name"], strict=True),
    }
    if not any((folder / part).is_dir() for part in places):
        raise HarnessError(f"HARNESS_CORPUS={given} holds neither corpus/ nor recordings/: see BENCHMARK.md")
    for part in (part for part in places if (folder / part).is_dir()):
        for file, place in places[part]:
            if not (folder / part / file).is_file():
                raise HarnessError(f"HARNESS_CORPUS={given} lacks {part}/{file}: see BENCHMARK.md")
            (workspace / place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(folder / part / file, workspace / place)
    if (folder / "dsh-runs").is_dir():
        shutil.copytree(folder / "dsh-runs", workspace / "dsh-runs", copy_function=shutil.copyfile)


def is_fitted_to(recording: str) -> bool:
    """Whatever is fitted is fitted to one owner's logs, so that all others' are a test of it."""
    return "/entireio-" in recording
