"""A file as a stream of JSON values, within stated limits."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec
import zstandard

from harness.errors import HarnessError

MAX_BYTES = 512 * 2**20
"""Of a file, and of what it decompresses to."""
MAX_DEPTH = 200

Record = dict[str, Any]

_CHUNK_BYTES = 2**20
_BLANKS = re.compile(r"[\s\ufeff]*")
_SURROGATES = re.compile(r"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w", re.IGNORECASE)
_LENIENT = json.JSONDecoder()


class Source:
    """Iterates once over a file's values, and knows where it is, so that an error can say so."""

    def __init__(self, path: Path) -> None:
        self.line = 1
        self.item = ""
        self.torn = False
        self._values = self._decode(_load(path))

    def __iter__(self) -> Iterator[Any]:
        return self._values

    @property
    def place(self) -> str:
        return f"line {self.line}{self.item}"

    def each(self, items: Iterable[Any], what: str) -> Iterator[Any]:
        """Go through a list inside the current value."""
        for number, item in enumerate(items, 1):
            self.item = f", {what} {number}"
            yield item
        self.item = ""

    def _decode(self, data: bytes) -> Iterator[Any]:
        """One value a line, unless the first line shows that values span lines."""
        lines, by_line = io.BytesIO(data), False
        for number, line in enumerate(lines, 1):
            if line.isspace():
                continue
            try:
                yield from self._values_in(line, number)
            except json.JSONDecodeError as error:
                if not by_line:
                    break
                if any(not rest.isspace() for rest in lines) or not _looks_torn(line):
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
        try:
            values: Iterable[Any] = [msgspec.json.decode(data)]
        except (msgspec.DecodeError, UnicodeDecodeError):
            values = self._lenient_values(data)
        could_be_deep = data.count(b"{") + data.count(b"[") > MAX_DEPTH
        for value in values:
            if could_be_deep and _too_deep(value):
                raise RecursionError
            yield value

    def _lenient_values(self, data: bytes) -> Iterator[Any]:
        """What strict JSON forbids and logs contain: values end to end, NaN, and half a surrogate pair."""
        try:
            text = _SURROGATES.sub(lambda match: match[1] or r"\ufffd", data.decode())
        except UnicodeDecodeError as error:
            before = data[: error.start].decode()
            raise json.JSONDecodeError("Not UTF-8", before, len(before)) from error
        start = end = 0
        while (blanks := _BLANKS.match(text, end)) and blanks.end() < len(text):
            self.line += text.count("\n", start, blanks.end())
            start = blanks.end()
            value, end = _LENIENT.raw_decode(text, start)
            yield value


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


def _load(path: Path) -> bytes:
    limit = f"the limit of {MAX_BYTES // 2**20} MB"
    if path.stat().st_size > MAX_BYTES:
        raise HarnessError(f"larger than {limit}")
    data = path.read_bytes()
    if data.startswith(zstandard.FRAME_HEADER):
        try:
            # Measured first, so that refusing takes no memory.
            size = 0
            for chunk in _decompress(data):
                if (size := size + len(chunk)) > MAX_BYTES:
                    raise HarnessError(f"decompresses to more than {limit}")
            data = b"".join(_decompress(data))
        except zstandard.ZstdError as error:
            raise HarnessError(f"damaged: {error}") from error
    encoding = json.detect_encoding(data)
    return data if encoding == "utf-8" else data.decode(encoding, errors="replace").encode()


def _decompress(data: bytes) -> Iterator[bytes]:
    """Every frame, and what there is of a torn last one."""
    with zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True) as reader:
        while chunk := reader.read(_CHUNK_BYTES):
            yield chunk
