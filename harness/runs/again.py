"""Go back from an event log to its recording, and to what its strategy wrote. Neither is in the log."""

import json
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from harness.core.messages import Message
from harness.errors import HarnessError
from harness.events import Header, RetentionChange
from harness.recordings.recording import Recording
from harness.recordings.workload import Skipped, Source
from harness.runs.build import build
from harness.runs.job import Job
from harness.runs.library import Config, bundled, merged
from harness.runs.trust import is_trusted
from harness.tokens import Tokenizer

Pass = tuple[RetentionChange, list[Message]]
"""With the messages that it wrote."""

_UNTRUSTED = "these results were not made on this machine, and name code of their own; trust=true runs it"


class Archive:
    """`path` is where the logs are now, if they have moved."""

    def __init__(self, path: object = None, trust: bool = False) -> None:
        paths = path if isinstance(path, list) else [path] if path else []
        self._paths = [str(Path(str(one)).expanduser().absolute()) for one in paths]
        self._trust = trust
        self._sources: dict[str, list[Source]] = {}
        self._latest: Recording | None = None

    def recording(self, header: Header, log: Path | None) -> Recording:
        """Raises HarnessError unless it is the very one that was replayed."""
        if self._latest and self._latest.digest == header.recording_digest:
            return self._latest
        tokenizer = Tokenizer(header.config["encoding"])
        with _in_its_folder(header):
            sources = self._sources_of(self._workload(header, log), tokenizer)
            name = Path(header.recording).name
            alike = [one for one in sources if Path(one.name).name == name or len(sources) == 1]
            for source in sorted(alike, key=lambda one: one.name != header.recording):
                loaded = source.load(tokenizer)
                if isinstance(loaded, Recording) and loaded.digest == header.recording_digest:
                    self._latest = loaded
                    return loaded
        raise HarnessError(
            f"{header.recording} {'has changed' if alike else 'has gone'} since it was replayed"
        )

    def passes(self, header: Header, recording: Recording) -> list[Pass]:
        """By a second replay, which pays for nothing: a real model's summaries come from the store."""
        passes: list[Pass] = []
        if not (self._trust or is_trusted(header) or header.provider == "live"):
            raise HarnessError(_UNTRUSTED)
        with _in_its_folder(header):
            _job_for(header).run(recording, watch=lambda *shown: passes.append(shown))
        return passes

    def _workload(self, header: Header, log: Path | None) -> Config:
        recorded, own = bundled("workload", "recorded"), header.config["workload"]
        if header.provider == "live" and log:
            return recorded | {"path": self._paths or str(log.with_name("recording.json"))}
        if own.get("_target_") == recorded["_target_"]:
            own = own | {"since": None, "limit": None, "minTokens": 0}  # these may choose other logs by now
            own |= {"path": self._paths, "usualFolders": False} if self._paths else {}
        if not (self._trust or is_trusted(header, "workload")):
            raise HarnessError(_UNTRUSTED)
        return dict(own)

    def _sources_of(self, workload: Config, tokenizer: Tokenizer) -> list[Source]:
        if (key := json.dumps([workload, tokenizer.encoding, str(Path.cwd())])) not in self._sources:
            found = build(workload, "workload").sources(tokenizer)
            self._sources[key] = [one for one in found if not isinstance(one, Skipped)]
        return self._sources[key]


def _job_for(header: Header) -> Job:
    if header.provider == "live":  # its recording holds its changes
        return Job.of({"strategy": "as-recorded", "encoding": header.config["encoding"]})
    config = header.config
    if "replayOnly" in config["provider"]:
        config = merged(config, {"provider": {"replayOnly": True}})
    return Job(header.strategy, header.overrides or {}, config, swept=header.swept, matched=header.matched)


@contextmanager
def _in_its_folder(header: Header) -> Iterator[None]:
    folder = Path(header.working_dir or ".")
    with chdir(folder if folder.is_dir() else "."):
        yield
