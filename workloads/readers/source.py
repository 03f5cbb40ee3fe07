"""A file as a stream of JSON values, within stated limits."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from harness.errors import HarnessError

from .content import read_content

MAX_DEPTH = 200
MAX_RECORDS = 1_000_000
"""Lines of JSON Lines, or records in a list."""
MAX_BRACKETS = 10_000_000
"""In one JSON value. Decoded, an empty object takes thirty times its size in the file."""

Record = dict[str, Any]

_BLANKS = re.compile(r"[\s\ufeff]*")
_SURROGATES = re.compile(r"\\(?:(\\|ud[89ab]\w\w\\ud[c-f]\w\w)|ud[89a-f]\w\w)", re.IGNORECASE)
_LENIENT = json.JSONDecoder()


class Source:
    """Iterates once over a file's values, and knows where it is, so that an error can say so."""

    def __init__(self, path: Path) -> None:
        self.line = 1
        self.item = ""
        self.torn = False
        self._values = self._decode(read_content(path))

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

    def _decode(self, data: bytes) -> Iterator[Any]:
        """One value a line, unless the first line shows that values span lines."""
        lines, by_line = io.BytesIO(data), False
        for number, line in _numbered(lines):
            if line.isspace():
                continue
            try:
                yield from self._values_in(line, number)
            except json.JSONDecodeError as error:
                if not by_line:
                    break
                if any(not rest.isspace() for _, rest in _numbered(lines)) or not _looks_torn(line):
                    raise _damaged(error) from error
                self.torn = True
            by_line = True
        if not by_line:
            try:
                yield from self._values_in(data, 1)
            except json.JSONDecodeError as error:
                self.line = error.lineno
                raise _damaged(error) from error

    def _values_in(self, data: bytes, line: int) -> Iterator[Any]:
        self.line = line
        brackets = data.count(b"{") + data.count(b"[")
        if brackets > MAX_BRACKETS:
            raise HarnessError(f"more than the limit of {MAX_BRACKETS:,} opening brackets in one value")
        try:
            values: Iterable[Any] = [msgspec.json.decode(data)]
        except (msgspec.DecodeError, UnicodeDecodeError):
            values = self._lenient_values(data)
        for _, value in _numbered(values):
            if brackets > MAX_DEPTH and _too_deep(value):
                raise RecursionError
            yield value

    def _lenient_values(self, data: bytes) -> Iterator[Any]:
        """What strict JSON forbids and logs contain: values end to end, NaN, and half a surrogate pair."""
        try:
            text = _SURROGATES.sub(lambda match: match[0] if match[1] else r"\ufffd", data.decode())
        except UnicodeDecodeError as error:
            before = data[: error.start].decode()
            raise json.JSONDecodeError("Not UTF-8", before, len(before)) from error
        start = end = 0
        while (blanks := _BLANKS.match(text, end)) and blanks.end() < len(text):
            self.line += text.count("\n", start, blanks.end())
            start = blanks.end()
            value, end = _LENIENT.raw_decode(text, start)
            yield value


def _numbered(items: Iterable[Any]) -> Iterator[tuple[int, Any]]:
    for number, item in enumerate(items, 1):
        if number > MAX_RECORDS:
            raise HarnessError(f"more than the limit of {MAX_RECORDS:,} records")
        yield number, item


def _looks_torn(line: bytes) -> bool:
    """Whether a record was begun and not finished, as against written in full and wrongly."""
    return line.lstrip().startswith(b"{") and not line.endswith((b"}\n", b"}\r\n"))


def _damaged(error: json.JSONDecodeError) -> HarnessError:
    return HarnessError(f"not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})")


def _too_deep(value: Any) -> bool:
    level = [[value]]
    for _ in range(MAX_DEPTH + 1):
        children = (parent.values() if isinstance(parent, dict) else parent for parent in level)
        if not (level := [child for group in children for child in group if type(child) in (dict, list)]):
            return False
    return True
