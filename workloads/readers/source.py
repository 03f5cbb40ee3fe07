"""A file as a stream of JSON values, within stated limits."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import msgspec

from harness.errors import HarnessError

from .bounds import check_count
from .content import UNKNOWN_FORMAT, NotALog, read_content
from .damage import Damage, Kind, last_object

MAX_DEPTH = 200
MAX_BRACKETS = 10_000_000
"""In one JSON value. Decoded, an empty object takes thirty times its size in the file."""

Record = dict[str, Any]

_BLANKS = re.compile(r"[\s\0\ufeff]*")
_BETWEEN_NULS = re.compile(rb"[^\0]+")
_SURROGATES = re.compile(r"\\(?:(\\|ud[89ab]\w\w\\ud[c-f]\w\w)|ud[89a-f]\w\w)", re.IGNORECASE)
_LENIENT = json.JSONDecoder()
_LINES_TO_TELL = 20
_LOST_IN_A_BURST = 1000


class Source:
    """Iterates once over a file's values, and knows where it is, so that an error can say so."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.line = 1
        self.item = ""
        self.damage = Damage()
        data, breaks_off = read_content(path)
        if breaks_off:
            self.damage.add(Kind.CUT, data.count(b"\n") + 1)
        self._values = self._by_line(data) if _is_json_lines(data) else self._whole(data)

    def __iter__(self) -> Iterator[Any]:
        return self._values

    @property
    def place(self) -> str:
        return f"line {self.line}{self.item}"

    def each(self, items: Iterable[Any], what: str) -> Iterator[Any]:
        """Go through a list inside the current value."""
        for number, item in _numbered(items):
            self.item = f", {what} {number}"
            yield item
        self.item = ""

    def excuse_missing_header(self) -> None:
        """Only damage does. Otherwise the records are of some format that resembles the one detected."""
        if not self.damage.counts:
            raise NotALog(UNKNOWN_FORMAT)

    def _whole(self, data: bytes) -> Iterator[Any]:
        try:
            yield from (value for _, value in _numbered(self._values_in(data)))
        except json.JSONDecodeError as error:
            self.line = error.lineno
            cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
            raise HarnessError(f"not valid JSON ({cause})") from error

    def _by_line(self, data: bytes) -> Iterator[Any]:
        read, latest = 0, None
        for _, piece in _numbered(self._pieces(data)):
            try:
                for latest in self._values_in(piece, are_records=True):
                    check_count(read := read + 1)
                    yield latest
            except json.JSONDecodeError as error:
                self.damage.add(Kind.LOST, self.line)
                self._check_losses(max(read, _LOST_IN_A_BURST))
                for record in self._glued_to(piece, error, latest):
                    read += 1
                    yield record
        self._check_losses(read)

    def _pieces(self, data: bytes) -> Iterator[bytes]:
        """Lines, cut at NUL bytes too, since what was written after a crash follows them directly."""
        for number, line in _numbered(io.BytesIO(data)):
            self.line = number
            if b"\0" in line:
                self.damage.add(Kind.NUL, number)
                yield from (piece[0] for piece in _BETWEEN_NULS.finditer(line))
            elif not line.isspace():
                yield line

    def _check_losses(self, allowed: int) -> None:
        if self.damage.counts[Kind.LOST] > allowed:
            self.line = self.damage.lines[Kind.LOST][0]
            raise HarnessError("not valid JSON, and nor are most lines")

    def _glued_to(self, torn: bytes, error: json.JSONDecodeError, before: Any) -> list[Any]:
        """The whole record that was written straight after a torn one, if there is one."""
        try:
            found = list(self._values_in(last_object(torn)))
        except json.JSONDecodeError:
            return []
        # JSON that is sound to its end may be one record, torn just after an object inside it.
        may_be_a_part = error.pos >= len(error.doc.rstrip())
        return [record for record in found if record and (not may_be_a_part or _alike(record, before))]

    def _values_in(self, data: bytes, are_records: bool = False) -> Iterator[Any]:
        brackets = len(data) - len(data.replace(b"{", b"").replace(b"[", b""))  # faster than count
        if brackets > MAX_BRACKETS:
            raise HarnessError(f"more than the limit of {MAX_BRACKETS:,} opening brackets in one value")
        try:
            values: Iterable[Any] = [msgspec.json.decode(data)]
        except (msgspec.DecodeError, UnicodeDecodeError):
            values = self._lenient_values(data)
        for value in values:
            if brackets > MAX_DEPTH and _too_deep(value):
                raise RecursionError
            if are_records and not isinstance(value, dict | list):
                raise json.JSONDecodeError("Expecting an object", "", 0)
            yield value

    def _lenient_values(self, data: bytes) -> Iterator[Any]:
        """What strict JSON forbids and logs contain: values end to end, NaN, and half a surrogate pair."""
        try:
            text, first_bad_line = data.decode(), None
        except UnicodeDecodeError as error:
            text, first_bad_line = (
                data.decode(errors="replace"),
                self.line + data.count(b"\n", 0, error.start),
            )
        text = _SURROGATES.sub(lambda match: match[0] if match[1] else r"\ufffd", text)
        start = end = 0
        while (blanks := _BLANKS.match(text, end)) and blanks.end() < len(text):
            self.line += text.count("\n", start, blanks.end())
            start = blanks.end()
            value, end = _LENIENT.raw_decode(text, start)
            if text.startswith((",", "]", "}"), end):  # a part of a record whose start is lost
                raise json.JSONDecodeError("Extra data", text, end)
            yield value
        if first_bad_line:
            self.damage.add(Kind.NOT_UTF8, first_bad_line)


def _is_json_lines(data: bytes) -> bool:
    """Whether the first line is a whole value, or a later one is and cannot be part of a longer value."""
    lines = (line.strip(b"\0\r\n") for _, line in _numbered(io.BytesIO(data)))
    filled = (line for line in lines if line.strip())
    if _is_whole(line := next(filled, b"")):
        return True
    for following in islice(chain(filled, [b"{"]), _LINES_TO_TELL):
        if line.startswith(b'{"') and following.startswith(b"{") and _is_whole(line):
            return True
        line = following
    return False


def _is_whole(line: bytes) -> bool:
    try:
        msgspec.json.decode(line, type=msgspec.Raw)  # which builds nothing
    except (msgspec.DecodeError, RecursionError):
        return False
    return True


def _alike(record: Record, other: Any) -> bool:
    return isinstance(other, dict) and 2 * len(record.keys() & other.keys()) > len(other)


def _numbered(items: Iterable[Any]) -> Iterator[tuple[int, Any]]:
    for number, item in enumerate(items, 1):
        check_count(number)
        yield number, item


def _too_deep(value: Any) -> bool:
    level = [[value]]
    for _ in range(MAX_DEPTH + 1):
        children = (parent.values() if isinstance(parent, dict) else parent for parent in level)
        if not (level := [child for group in children for child in group if type(child) in (dict, list)]):
            return False
    return True
