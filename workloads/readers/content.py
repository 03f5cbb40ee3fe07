"""A log file's content as UTF-8. What is too large or plainly not JSON is refused before it is loaded."""

import codecs
import io
import json
import re
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import zstandard

from harness.errors import HarnessError

from . import opencode_store
from .bounds import check_size

UNKNOWN_FORMAT = "not a log in a known format"

_GZIP_HEADER = b"\x1f\x8b"
_STEP_BYTES = 1024  # of compressed data, which may stand for 32 MB
_UNMEASURED_BYTES = 64 * 2**20
_BLOCK_BYTES = 2**20
_OPENING_BYTES = 128 * 2**10
# A key of an object; nothing but brackets; or a torn line, and then a record.
_JSON_OPENING = re.compile(r'[\s\0\[{]*\{\s*"|[\s\[\]{},]*\Z|.*(\}\r?\n\{"|\n\{".*\}\r?\n)')
_LOG_NAME = re.compile(r"\.(jsonl|ndjson|traj)\b")


class NotALog(HarnessError):
    """Nothing suggests that the file was meant to be a log."""


class Content(NamedTuple):
    data: bytes
    breaks_off: bool = False
    """It was compressed, and this is only what comes before a cut or damage."""


def read_content(path: Path) -> Content:
    if (stored := opencode_store.content_of(path)) is not None:
        return Content(stored)
    with path.open("rb") as file:
        opening = file.read(_OPENING_BYTES)
    if opening.startswith(zstandard.FRAME_HEADER):
        data, breaks_off = _decompress(path, zstandard.ZstdDecompressor().decompressobj)
    elif opening.startswith(_GZIP_HEADER):
        data, breaks_off = _decompress(path, partial(zlib.decompressobj, wbits=16 + zlib.MAX_WBITS))
    else:
        _check_opening(opening, path)
        check_size(path.stat().st_size)
        data, breaks_off = _read_plain(path), False
    if data.startswith(opencode_store.HEADER):
        return Content(opencode_store.exported(data))
    if (encoding := _encoding(data)).startswith("utf-16"):
        data = data.decode(encoding, errors="replace").encode()
    return Content(data.removeprefix(codecs.BOM_UTF8), breaks_off)


def _read_plain(path: Path) -> bytes:
    kept = io.BytesIO()
    with path.open("rb") as file:
        kept.writelines(map(_squeezed, iter(partial(file.read, _BLOCK_BYTES), b"")))
    return kept.getvalue()


def _squeezed(block: bytes) -> bytes:
    """A crash can leave any length of NUL bytes. A few stand for a block of them, and keep UTF-16 in step."""
    is_blank = block[:1] == block[-1:] == b"\0" and block == bytes(len(block))
    return block[: 2 + len(block) % 2] if is_blank else block


def _encoding(data: bytes) -> str:
    opens_with_damage = data.startswith(b"\0") or b"\0\0" in data[:4]
    return "utf-8" if opens_with_damage else json.detect_encoding(data)


def _check_opening(data: bytes, path: Path) -> None:
    if data.startswith(opencode_store.HEADER):
        return
    if not _JSON_OPENING.match(data[:_OPENING_BYTES].decode(_encoding(data), errors="replace")):
        refusal = HarnessError if _LOG_NAME.search(path.name) else NotALog
        raise refusal(f"{UNKNOWN_FORMAT}: it does not start with a JSON object")


def _decompress(path: Path, decompressor: Callable[[], Any]) -> Content:
    kept, size, whole_frames, breaks_off = io.BytesIO(), 0, 0, True
    try:
        for chunk, ends_frame in _chunks(path, decompressor):
            if size < _UNMEASURED_BYTES:  # more is only measured, so that refusing takes little memory
                kept.write(chunk)
            if size < _OPENING_BYTES <= size + len(chunk):
                _check_opening(kept.getvalue(), path)
                check_size(path.stat().st_size)
            size += len(chunk)
            whole_frames, breaks_off = size if ends_frame else whole_frames, not ends_frame
    except (zstandard.ZstdError, zlib.error):  # unlike a cut frame, a damaged one may have given wrong text
        size, breaks_off = whole_frames, True
    if breaks_off and not size:
        raise HarnessError("its compressed data is cut short or damaged")
    if kept.tell() < size:
        kept, chunks = io.BytesIO(), _chunks(path, decompressor)
        while kept.tell() < size and (piece := next(chunks, None)):
            kept.write(piece[0])
    kept.truncate(size)
    _check_opening(data := kept.getvalue(), path)
    return Content(data, breaks_off)


def _chunks(path: Path, decompressor: Callable[[], Any]) -> Iterator[tuple[bytes, bool]]:
    """Across frames, each chunk with whether it ends one. The libraries' own readers hide or refuse a cut."""
    frame, left_over, size = decompressor(), b"", 0
    with path.open("rb") as file:
        while packed := left_over or file.read(_STEP_BYTES):
            chunk = frame.decompress(packed)
            check_size(size := size + len(chunk), "decompresses to more than")
            yield _squeezed(chunk), frame.eof
            left_over = frame.unused_data
            frame = decompressor() if frame.eof else frame
