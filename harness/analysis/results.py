"""The rows of many runs, and what a reader should know about them."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from harness.analysis.rows import Row
from harness.analysis.run import Run, run_of
from harness.event_log import EventLog, find_logs
from harness.files import write_whole
from harness.recordings.workload import Skipped
from harness.runs.library import Config
from harness.runs.runner import Died, Outcome

if TYPE_CHECKING:
    import pandas as pd


class Results:
    """Keeps only what is needed of each log, so that memory does not follow the recordings' length."""

    def __init__(self, logs: Iterable[EventLog] = ()) -> None:
        self.runs: list[Run] = []
        self._configs: dict[str, Config] = {}
        self.skipped: list[Skipped] = []
        self.failures: list[str] = []
        for log in logs:
            self.add(run_of(log))

    @classmethod
    def read(cls, *folders: str | Path) -> "Results":
        results = cls()
        paths = (path.resolve() for folder in folders for path in find_logs(Path(folder).expanduser()))
        for path in dict.fromkeys(paths):
            results.add(run_of(EventLog.read(path), path))
        return results

    def __len__(self) -> int:
        return len(self.runs)

    def add(self, run: Run) -> None:
        header = run.header
        header.config = self._configs.setdefault(repr(header.config), header.config)  # one copy of each
        self.runs.append(run)
        if run.failure:
            self.failures.append(run.failure)

    def take(self, outcome: Outcome) -> None:
        match outcome.result:
            case Run() as run:
                self.add(run)
            case Died(reason):
                self.failures.append(reason)
            case Skipped() as skipped if skipped not in self.skipped:
                self.skipped.append(skipped)

    @property
    def swept(self) -> list[str]:
        runs = sorted(self.runs, key=lambda run: run.header.job)
        return list(dict.fromkeys(key for run in runs for key in run.header.swept if key != "strategy"))

    @property
    def notes(self) -> dict[str, list[str]]:
        """Each kind of note, and the recordings that it is about, each with its own figures if it has any."""
        notes: dict[str, list[str]] = {}
        for run in self.runs:
            for note in run.notes:
                kind, figures = note.rsplit(" [", 1) if re.search(r" \[[^][]*\]$", note) else (note, "")
                notes.setdefault(kind, []).append(f"{run.header.recording} [{figures}".removesuffix(" ["))
        for skipped in self.skipped:
            reason = "damaged or not a log" if skipped.is_fault else skipped.reason
            notes.setdefault(f"Left out of every total: {reason}.", []).append(skipped.name)
        return {kind: list(dict.fromkeys(names)) for kind, names in notes.items()}

    @property
    def paths(self) -> list[Path]:
        return [run.path for run in self.runs if run.path]

    @property
    def rows(self) -> list[Row]:
        return sorted((run.row for run in self.runs), key=lambda row: (row["job"], row["recording"]))

    @property
    def columns(self) -> list[str]:
        every = (column for row in self.rows for column in row)
        return list(dict.fromkeys(["strategy", "recording", "status", *self.swept, *every]))

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.rows, columns=self.columns)

    def write_csv(self, path: Path) -> None:
        text = io.StringIO()
        writer = csv.DictWriter(text, self.columns)
        writer.writeheader()
        writer.writerows({column: _cell(value) for column, value in row.items()} for row in self.rows)
        write_whole(path, text.getvalue().encode(errors="replace"))


def _cell(value: object) -> object:
    """A spreadsheet would run text that begins like a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value
