"""`events.jsonl`: a header, then one event a line."""

import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, BinaryIO, TypeVar, Union

import msgspec
import zstandard
from msgspec import structs

from harness.errors import HarnessError
from harness.events import FORMAT_VERSION, Event, Header, Note, RunEnd
from harness.files import write_whole

E = TypeVar("E", bound=Event)

FILE_NAME = "events.jsonl"
_COMPRESSED = f".{FILE_NAME}.zst"
_LEVEL, _MAX_BYTES = 6, 2**31
_FRAME = re.compile(r'^  File "[^"\n]+", line \d+, in \S+\n', re.MULTILINE)
_CLAUSE_END = re.compile(r": |\n")


@dataclass(frozen=True)
class EventLog:
    """All that is known of one configuration on one recording."""

    header: Header
    events: Sequence[Event]

    def of(self, kind: type[E]) -> list[E]:
        return self._by_kind.get(kind, [])

    @property
    def end(self) -> RunEnd:
        return self.of(RunEnd)[-1]

    @cached_property
    def _by_kind(self) -> dict[type, list[Any]]:
        by_kind: dict[type, list[Any]] = {}
        for event in self.events:
            by_kind.setdefault(type(event), []).append(event)
        return by_kind

    def write(self, path: Path) -> None:
        events = (_unquoted(event) if type(event) in (RunEnd, Note) else event for event in self.events)
        lines = msgspec.json.Encoder().encode_lines([self.header, *events])
        write_whole(path, zstandard.compress(lines, _LEVEL) if path.suffix == ".zst" else lines)

    @classmethod
    def read(cls, path: Path) -> "EventLog":
        with _opened(path) as file:
            events = list(_decode(path, file.read().splitlines()))
        log = cls(_header(path, events), events[1:])
        if not log.of(RunEnd):
            raise HarnessError(f"{path} is incomplete: it has no run/end")
        return log


def read_header(path: Path) -> Header:
    with _opened(path) as file:
        return _header(path, list(_decode(path, [file.readline()])))


def run_path(runs: Path, name: str, compress: bool) -> Path:
    """A compressed log has no folder of its own, which would take as much room as it does."""
    return runs / f"{name}{_COMPRESSED}" if compress else runs / name / FILE_NAME


def logs_in(folder: Path) -> list[Path]:
    return sorted([*folder.rglob(FILE_NAME), *folder.rglob(f"*{_COMPRESSED}")])


def find_logs(folder: Path) -> list[Path]:
    is_log = folder.is_file() and folder.name.endswith((".jsonl", _COMPRESSED))
    found = [folder] if is_log else logs_in(folder)
    if folder.is_file() and not found:
        raise HarnessError(f"{folder} is not an event log: name the folder of results")
    if not found:
        raise HarnessError(
            f"no {FILE_NAME} under {folder}" if folder.exists() else f"there is no folder {folder}"
        )
    return found


def _opened(path: Path) -> BinaryIO:
    if path.suffix != ".zst":
        return path.open("rb")
    data = path.read_bytes()
    try:
        if zstandard.frame_content_size(data) > _MAX_BYTES:
            raise HarnessError(f"{path} decompresses to more than the limit of 2 GB")
        return io.BytesIO(zstandard.decompress(data, _MAX_BYTES))
    except zstandard.ZstdError:
        raise HarnessError(f"{path} is cut short or damaged") from None


def _unquoted(event: Event) -> Event:
    """An error's message may quote the conversation. One of ours says what is wrong before its colon."""
    if isinstance(event, Note) and event.name == "summary failed":
        return structs.replace(event, data={"reason": str(event.data.get("reason")).partition(":")[0]})
    if not (isinstance(event, RunEnd) and event.error):
        return event
    kind, _, message = event.error.partition(": ")
    error = kind if event.traceback else f"{kind}: {_CLAUSE_END.split(message)[0]}".removesuffix(": ")
    frames = _FRAME.findall(event.traceback or "")
    return structs.replace(event, error=error, traceback=event.traceback and "".join([*frames, kind]))


class _Versioned(msgspec.Struct):
    version: int = FORMAT_VERSION


def _header(path: Path, events: list[Event]) -> Header:
    if not events or not isinstance(events[0], Header):
        raise HarnessError(f"{path} is not an event log: it has no header")
    return events[0]


def _decode(path: Path, lines: list[bytes]) -> Iterator[Event]:
    decode = _decoder().decode
    lines[:1] = [line.removeprefix(BOM_UTF8) for line in lines[:1]]
    for number, line in enumerate(lines, start=1):
        try:
            if (
                number == 1
                and (version := msgspec.json.decode(line, type=_Versioned).version) > FORMAT_VERSION
            ):
                raise HarnessError(
                    f"{path} has format version {version}, and this release reads up to {FORMAT_VERSION}: "
                    "upgrade compaction-harness"
                )
            if line.strip():
                yield decode(line)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise HarnessError(f"{path}, line {number}: {error}") from None


@cache
def _decoder() -> "msgspec.json.Decoder[Event]":
    return msgspec.json.Decoder(Union[tuple(Event.__subclasses__())])  # noqa: UP007
