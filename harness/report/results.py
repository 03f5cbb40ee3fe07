"""The rows of many runs, and what a reader should know about them."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from harness.event_log import EventLog, find_logs
from harness.events import ModelCall
from harness.files import write_whole
from harness.report.rows import Row, row_of

if TYPE_CHECKING:
    import pandas as pd


class Results:
    """Keeps a row for each log and not the log, so that memory does not grow with the recordings."""

    def __init__(self, logs: Iterable[EventLog] = ()) -> None:
        self._rows: list[Row] = []
        self.swept: dict[str, None] = {}
        self.notes: dict[str, list[str]] = {}
        """Each note, and the recordings that it is about."""
        self.failures: list[str] = []
        self.paths: list[Path] = []
        for log in logs:
            self.add(log)

    @classmethod
    def read(cls, *folders: str | Path) -> "Results":
        results = cls()
        paths = (path.resolve() for folder in folders for path in find_logs(Path(folder).expanduser()))
        for path in dict.fromkeys(paths):
            results.add(EventLog.read(path), path)
        return results

    def __len__(self) -> int:
        return len(self._rows)

    def add(self, log: EventLog, path: Path | None = None) -> None:
        if path:
            self.paths.append(path)
        header = log.header
        self._rows.append(row_of(log))
        self.swept |= dict.fromkeys(key for key in header.swept if key != "strategy")
        unpriced = {call.model for call in log.of(ModelCall) if call.cost is None}
        no_price = [
            f"no price is known for {name}, so its cost is empty; set model.prices" for name in unpriced
        ]
        for note in (*header.notes, *sorted(no_price)):
            self.notes.setdefault(note, []).append(header.recording)
        if log.end.status == "failed":
            self.failures.append(
                f"{header.strategy} failed on {header.recording}: {log.end.traceback or log.end.error}"
            )

    @property
    def rows(self) -> list[Row]:
        return sorted(self._rows, key=lambda row: (row["job"], row["recording"]))

    @property
    def columns(self) -> list[str]:
        every = (column for row in self._rows for column in row)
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
