"""Replay the logs of real agents."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, compress, islice
from typing import Annotated

from msgspec import Meta

from harness.core.limits import Amount, Count, Positive
from harness.core.strategy import part
from harness.errors import HarnessError
from harness.recordings.prepare import DEFAULT_STEP_SECONDS, prepare
from harness.recordings.recording import Recording
from harness.recordings.workload import Mapper, Skipped, Source, Workload
from harness.tokens import Tokenizer

from .calibration import LOWEST_RATIO, calibrate
from .inferred_settings import with_inferred_settings
from .log_files import find_logs
from .planting import with_facts
from .readers import Reader, own
from .relations import Relations, relate
from .selection import Selection
from .survey import Entry, read_parts, survey
from .usual_folders import Place, usual_places

_COPY = "a copy of calls that are counted under another name"


@dataclass
class Recorded(Workload):
    """Logs in any known format, calibrated to their recorded usage."""

    path: str | list[str] | None = None
    min_tokens: Count = 0
    limit: Positive | None = None
    step_seconds: Amount = DEFAULT_STEP_SECONDS
    usual_folders: bool = False
    plant: Annotated[int, Meta(ge=0, le=10_000)] = 0
    selection: Selection = part(Selection)

    def sources(self, tokenizer: Tokenizer, spread: Mapper = map) -> list[Source | Skipped]:
        files = list(find_logs(self._paths(), self._places()).items())
        found = [one for surveyed in spread(survey, files) for one in surveyed]
        if len(files) == 1 and isinstance(found[0], Skipped):
            raise HarnessError(f"{found[0].name}: {found[0].reason}")
        entries = [one for one in found if isinstance(one, Entry)]
        # Among all, so that no choice of logs bills a call to a fork that only inherited it.
        related = relate(entries)
        chosen = [entry for entry in entries if self.selection.takes(entry)]
        if entries and not chosen:
            raise HarnessError(f"none of the {len(entries):,} recordings has {self.selection}")
        logs = [_Log(entry, related[entry], self.step_seconds) for entry in chosen if entry in related]
        taken: dict[object, Source | Skipped] = {
            log.entry: replace(log, plant=self.plant) for log in self._enough(logs, tokenizer, spread)
        }
        for entry in chosen:
            if entry not in related and not entry.summary_calls:
                taken[entry] = Skipped(entry.name, _COPY, is_fault=False)
        return [
            one if isinstance(one, Skipped) else taken[one]
            for one in found
            if isinstance(one, Skipped) or one in taken
        ]

    def found_in(self) -> list[str]:
        return [str(place) for place in self._places() if place.matches()]

    def _places(self) -> list[Place]:
        return usual_places() if self.usual_folders else []

    def _paths(self) -> list[str]:
        if not (self.path or self.usual_folders):
            raise HarnessError(
                "workload=recorded needs workload.path=PATH (a log file, a folder or a glob) "
                "or workload.usualFolders=true"
            )
        given = self.path or []
        return list(map(str, given if isinstance(given, list) else [given]))

    def _enough(self, logs: list["_Log"], tokenizer: Tokenizer, spread: Mapper) -> list["_Log"]:
        if not self.min_tokens:
            return logs[: self.limit]
        # With a limit, they are counted one by one, and no further than it takes.
        are_long = (map if self.limit else spread)(partial(_has_tokens, self.min_tokens, tokenizer), logs)
        if not (long := list(islice(compress(logs, are_long), self.limit))):
            raise HarnessError(f"no recording has workload.minTokens={self.min_tokens} tokens: lower it")
        return long


@dataclass(frozen=True, eq=False)
class _Log:
    entry: Entry
    relations: Relations
    step_seconds: float
    plant: int = 0

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def size(self) -> int:
        return self.entry.size

    @property
    def agent(self) -> str | None:
        return self.entry.provenance.agent

    def read(self) -> tuple[Reader, Recording]:
        reader, parts = read_parts(self.entry.file, self.relations.bases)
        if self.entry.part not in parts:
            raise HarnessError("the file changed while it was being read")
        return reader, self.relations.applied_to(replace(parts[self.entry.part], name=self.name))

    def load(self, tokenizer: Tokenizer) -> Recording | Skipped:
        try:
            reader, recording = self.read()
        except HarnessError as error:
            return Skipped(self.name, str(error))
        prepared = self._prepared(reader, recording, tokenizer)
        return with_facts(prepared, self.plant) if self.plant else prepared

    def _prepared(self, reader: Reader, recording: Recording, tokenizer: Tokenizer) -> Recording:
        if reader is not own:
            return with_inferred_settings(calibrate(recording, tokenizer, self.step_seconds))
        # Our own format states its calibration.
        prepared = prepare(recording, replace(tokenizer, ratio=recording.tokenizer.ratio), self.step_seconds)
        return replace(prepared, prefix_tokens=recording.prefix_tokens or prepared.prefix_tokens)


def _has_tokens(least: int, tokenizer: Tokenizer, log: _Log) -> bool:
    """Most long logs show that they are long well before their end."""
    counted = accumulate(tokenizer.count(message.full_text) for message in log.read()[1].messages)
    if any(tokens * LOWEST_RATIO >= least for tokens in counted):
        return True
    sized = log.load(tokenizer)
    return isinstance(sized, Skipped) or sum(message.tokens for message in sized.messages) >= least
