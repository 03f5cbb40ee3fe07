"""Regenerate results/ and BENCHMARK.md.

python -m benchmarks.publish           # every table whose input is there, but for probes
python -m benchmarks.publish NAME...   # only these tables of results/, then the pages
python -m benchmarks.publish page      # only the pages
"""

import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import chdir
from functools import partial
from pathlib import Path
from time import perf_counter

import pandas as pd

from harness import HarnessError
from harness.errors import unknown

from . import commands, corpus, curves, figures, page, priorities, published, real_cuts, studies
from .commands import ROOT

RESULTS = ROOT / "results"
Table = Callable[[], pd.DataFrame]

_BY_FOLDER: dict[str, dict[str, Table]] = {
    ".": {
        **{name: partial(commands.run, name) for name in commands.BUNDLED},
        "published": published.ours,
        "priorities": priorities.in_workloads,
        "checks": studies.checks,
        "versions": studies.versions,
        "probes": studies.probes,
    },
    "corpus": {
        **{name: partial(commands.run, name) for name in commands.ON_CORPUS},
        "tuning": studies.tuning,
        "curves": partial(commands.run, *commands.CURVES),
        "advice": studies.advice,
        "bills": studies.bills,
        "real-cuts": real_cuts.real_cuts,
        "priorities-logs": priorities.in_logs,
    },
    "long": {"compression-cache": studies.compression_cache, "chars-meter": studies.chars_meter},
    "dsh-runs": {"parity": studies.parity},
}
"""By the folder that they need."""
TABLES = {name: table for tables in _BY_FOLDER.values() for name, table in tables.items()}


def measure(names: Sequence[str]) -> None:
    """Each table is written as soon as it is measured."""
    with tempfile.TemporaryDirectory() as workspace:
        corpus.stage(Path(workspace))
        with chdir(workspace):
            for folder, tables in _BY_FOLDER.items():
                for name in filter(tables.__contains__, names):
                    if Path(folder).is_dir():
                        _write_table(name)
                    else:
                        print(f"{name}: kept as it is, since HARNESS_CORPUS does not give its logs")
            _take_charts()


def _write_table(name: str) -> None:
    start = perf_counter()
    table = TABLES[name]().dropna(axis="columns", how="all")
    table.round(6).to_csv(RESULTS / f"{name}.csv", index=False, float_format="%.10g")
    print(f"{name}: {perf_counter() - start:.0f} s", flush=True)


def _take_charts() -> None:
    commands.call("compare", "out=out/readme")
    for chart, name in (
        ("readme/charts/tradeoff.png", "documents-tradeoff.png"),
        ("sweep-speeds/charts/sweep-precomputeAtRatio.png", "sweep-speeds.png"),
    ):
        if Path("out", chart).exists():
            shutil.copyfile(Path("out", chart), RESULTS / name)


def main(arguments: Sequence[str]) -> None:
    try:
        for name in set(arguments) - {*TABLES, "page"}:
            raise unknown("table", name, TABLES)
        if names := [name for name in TABLES if name in arguments or not (arguments or name == "probes")]:
            measure(names)
        curves.draw(figures.curves(figures.read_tables(RESULTS)), RESULTS / "curves.png")
        for name, text in page.render(RESULTS).items():
            (ROOT / name).write_text(text, encoding="utf-8")
    except HarnessError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main(sys.argv[1:])
