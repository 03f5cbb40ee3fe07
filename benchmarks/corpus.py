"""The public logs that sources.csv names, laid out as the commands of BENCHMARK.md expect them."""

import os
import shutil
from pathlib import Path

import pandas as pd

from harness import HarnessError, Recording

SOURCES = pd.read_csv(Path(__file__).with_name("sources.csv"))

LONG_TOKENS = 80_000
OPTIONAL = {"parity": "dsh-runs", **dict.fromkeys(("priorities-logs", "bills", "real-cuts"), "corpus")}
"""The tables that need a further folder, and are kept as they are without it."""


def stage(workspace: Path) -> None:
    """Copy the logs from HARNESS_CORPUS, so that no result can hold a path of this machine."""
    if not (given := os.environ.get("HARNESS_CORPUS")):
        raise HarnessError("set HARNESS_CORPUS to the folder of public logs: see Reproducing in BENCHMARK.md")
    folder = Path(given).expanduser().absolute()
    recordings = folder / "recordings" if (folder / "recordings").is_dir() else folder
    for name, place, file in zip(SOURCES["name"], SOURCES["folder"], SOURCES["file"], strict=True):
        if not (recordings / file).is_file():
            raise HarnessError(f"HARNESS_CORPUS={given} lacks {file}: see Reproducing in BENCHMARK.md")
        (workspace / place).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(recordings / file, workspace / place / name)
    for name in set(OPTIONAL.values()):
        if (recordings.parent / name).is_dir():
            shutil.copytree(recordings.parent / name, workspace / name, copy_function=shutil.copyfile)


def is_fitted_to(recording: str) -> bool:
    """Whatever is fitted is fitted to one owner's logs, so that all others' are a test of it."""
    return "/entireio-" in recording


def is_long(recording: Recording) -> bool:
    return any(call.usage and call.usage.prompt > LONG_TOKENS for call in recording.calls.values())
