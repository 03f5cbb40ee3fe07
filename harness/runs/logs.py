"""The event logs of a results folder: where each run is written, and which earlier ones still count."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from harness.errors import FatalError, HarnessError
from harness.event_log import FILE_NAME, EventLog, logs_in, read_header, run_path
from harness.events import Header
from harness.recordings.recording import Recording
from harness.runs.folder import slug
from harness.runs.identity import settings_of
from harness.runs.job import Job
from harness.runs.trust import seal_for


@dataclass
class Logs:
    folder: Path
    single: bool
    """The command has one run, whose log stands in the folder itself."""
    compress: bool = False
    _earlier: dict[tuple[str, str], list[Path]] = field(default_factory=dict, init=False)
    """By configuration and recording."""

    def __post_init__(self) -> None:
        for path in self.paths():
            header = read_header(path)
            self._earlier.setdefault((settings_of(header), header.recording), []).append(path)

    def paths(self) -> list[Path]:
        return [*self.folder.glob(FILE_NAME), *logs_in(self.folder / "runs")]

    def run(self, job: Job, recording: Recording) -> tuple[EventLog, Path]:
        """The log is on disk when this returns. An earlier one that still holds is not made again."""
        try:
            log = self._resumed(job, recording) or job.run(recording)
        except FatalError:
            raise
        except HarnessError as error:
            log = job.failed(recording, error)
        header, earlier = log.header, self._earlier_runs(log.header)
        header.working_dir = str(Path.cwd())
        header.seal = seal_for(header)
        name = f"{slug(header.strategy)}-{slug(header.recording)}-{header.run_id}"
        path = run_path(self.folder / "runs", name, self.compress)
        if self.single and (self.folder / FILE_NAME in earlier or not self._earlier):
            path = self.folder / FILE_NAME
        log.write(path)
        for outdated in set(earlier) - {path}:
            self._remove(outdated)
        return log, path

    def drop(self, recordings: set[str]) -> None:
        """Remove earlier runs of what is no longer counted, such as a log that another now repeats."""
        for key in [key for key in self._earlier if key[1] in recordings]:
            for path in self._earlier.pop(key):
                self._remove(path)

    def _resumed(self, job: Job, recording: Recording) -> EventLog | None:
        if not self._earlier:
            return None
        header = job.header(recording, job.terms(recording))
        for log in map(EventLog.read, self._earlier_runs(header)):
            if log.header.run_id == header.run_id and log.end.status == "ok":
                header.notes = log.header.notes
                return EventLog(header, log.events)  # it may have another place in a sweep that has grown
        return None

    def _earlier_runs(self, header: Header) -> list[Path]:
        # A file's conversation gets a number once the file has a second one.
        names = {header.recording, re.sub("#1$", "", header.recording)}
        return [path for name in names for path in self._earlier.get((settings_of(header), name), ())]

    def _remove(self, path: Path) -> None:
        path.unlink(missing_ok=True)
        if not any(path.parent.iterdir()):
            path.parent.rmdir()
