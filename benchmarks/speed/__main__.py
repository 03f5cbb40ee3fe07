"""Prints the Markdown tables of docs/speed.md."""

import os
import platform
import tempfile
from contextlib import chdir
from itertools import chain
from pathlib import Path

from ..corpus import stage
from ..tables import print_table
from .folders import beside_others, tenfold
from .inputs import write_logs
from .rivals import ratios
from .scaling import growth, single_commands


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        stage(Path(scratch))
        with chdir(scratch):
            public = Path("long").is_dir()
            logs = "long" if public else write_logs("long", 10, 400)
            longest = next(Path(logs).rglob("pi-before*" if public else "0.*"))
            source = "the public long recordings" if public else "generated"
            print(f"Python {platform.python_version()}, {os.cpu_count()} cores. Long logs: {source}.")
            _measure(logs, str(longest))


def _measure(logs: str, longest: str) -> None:
    has_corpus = Path("corpus").is_dir()
    rivals = chain(beside_others() if has_corpus else (), ratios(logs, longest))
    print_table(
        ("Work", "Against", "Ours", "Theirs", "Ratio", "Target"),
        ((r.work, r.against, *_with_ratio(*r.amounts), f"{r.target:g}") for r in rivals),
    )
    if has_corpus:
        print_table(
            ("Command", "Ten times the logs, s", "The logs, s", "Ratio (target 12)", "Largest process, MB"),
            (
                (work, *_with_ratio(ten.seconds, one.seconds), f"{ten.megabytes:.0f}")
                for work, one, ten in tenfold()
            ),
        )
    print_table(
        ("Work", "Ten times the", "Large, s", "Small, s", "Ratio (target 12)"),
        ((g.work, g.more, *_with_ratio(g.large, g.small)) for g in growth()),
    )
    print_table(
        ("Work", "Seconds", "Peak memory, MB"),
        ((work, f"{used.seconds:.3g}", f"{used.megabytes:.0f}") for work, used in single_commands()),
    )


def _with_ratio(first: float, second: float) -> tuple[str, ...]:
    return f"{first:.3g}", f"{second:.3g}", f"{first / second:.2f}"


if __name__ == "__main__":
    main()
