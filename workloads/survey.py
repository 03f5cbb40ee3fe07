"""What each log file holds. Reading a file is quick beside counting its tokens, which is left for later."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from harness.errors import HarnessError
from harness.recordings.recording import Provenance, RecordedCall, Recording
from harness.recordings.workload import Skipped

from .habits import Sizes, sizes_in
from .log_files import LogFile
from .readers import NoCalls, Reader, read_log
from .readers.content import UNKNOWN_FORMAT, NotALog
from .readers.opencode_store import sessions_in

Bases = tuple[tuple[Path, int], ...]
TimedCall = tuple[float | None, RecordedCall]

_CHARS_A_TOKEN = 4


@dataclass(frozen=True, eq=False)
class Entry:
    """One conversation in a file."""

    name: str
    file: Path
    part: str
    """What the reader calls it, or else its number in the file."""
    size: int
    provenance: Provenance
    models: tuple[str, ...]
    call_ids: frozenset[str]
    summary_calls: tuple[TimedCall, ...]
    """If it holds nothing but the calls that wrote summaries for its parent."""
    sizes: Sizes


def survey(named: tuple[str, LogFile | Skipped]) -> list[Entry | Skipped]:
    name, file = named
    if isinstance(file, Skipped):
        return [file]
    if sessions := sessions_in(file.path):
        return [entry for one in sessions for entry in survey((f"{name}#{one.name}", LogFile(one)))]
    try:
        _, parts = read_parts(file.path)
    except NotALog as error:
        return [Skipped(name, str(error) if file.is_named else UNKNOWN_FORMAT, is_fault=file.is_named)]
    except HarnessError as error:
        return [Skipped(name, str(error), is_fault=not isinstance(error, NoCalls))]
    entries: list[Entry | Skipped] = []
    seen: Counter[str] = Counter()
    for part, recording in parts.items():
        is_alone = len(parts) == 1 or (part == "1" and "2" not in parts)
        summaries = recording.calls.items() if recording.provenance.is_summary_call else ()
        entries.append(
            Entry(
                name if is_alone else f"{name}#{part}",
                file.path.absolute(),
                part,
                sum(len(message.full_text) for message in recording.messages) // _CHARS_A_TOKEN,
                recording.provenance,
                tuple(recording.models),
                _call_ids(recording, seen),
                tuple((recording.messages[at].time, call) for at, call in summaries),
                sizes_in(recording),
            )
        )
    return entries


def read_parts(file: Path, bases: Bases = ()) -> tuple[Reader, dict[str, Recording]]:
    try:
        state = (file.parent if file.parent.is_file() else file).stat()  # a session in a store
    except OSError as error:
        raise HarnessError(f"cannot be read: {error.strerror}") from error
    return _read_once(file.absolute(), bases, state.st_size, state.st_ctime_ns)


@lru_cache(maxsize=1)  # a file may hold hundreds of conversations, which are loaded in turn
def _read_once(file: Path, bases: Bases, *_: int) -> tuple[Reader, dict[str, Recording]]:
    reader, recordings = read_log(file, bases)
    numbered = enumerate((recording for recording in recordings if not recording.name), 1)
    parts = {str(number): recording for number, recording in numbered}
    return reader, parts | {recording.name: recording for recording in recordings if recording.name}


def _call_ids(recording: Recording, seen: Counter[str]) -> frozenset[str]:
    """Without ids, only a whole conversation can be told to be a copy. Twins in one file are two runs."""
    if ids := frozenset(call.id for call in recording.billed_calls if call.id and not call.inherited):
        return ids
    whole = hashlib.sha256(ascii(recording).encode()).hexdigest()
    seen[whole] += 1
    return frozenset([f"{whole} {seen[whole]}"])
