"""A log file's content as UTF-8. What is too large or plainly not JSON is refused before it is loaded."""

import io
import json
from collections.abc import Iterator
from pathlib import Path

import zstandard

from harness.errors import HarnessError

MAX_BYTES = 512 * 2**20
"""Of a file, and of what it decompresses to."""
UNKNOWN_FORMAT = "not a log in a known format"

_CHUNK_BYTES = 2**20
_OPENING_BYTES = 256


def read_content(path: Path) -> bytes:
    _check_size(path.stat().st_size, "larger than")
    with path.open("rb") as file:
        opening = file.read(_OPENING_BYTES)
    if opening.startswith(zstandard.FRAME_HEADER):
        data = _decompress(path.read_bytes())
        encoding = _json_encoding(data[:_OPENING_BYTES])
    else:
        encoding = _json_encoding(opening)
        data = path.read_bytes()
    return data if encoding == "utf-8" else data.decode(encoding, errors="replace").encode()


def _check_size(size: int, how: str) -> None:
    if size > MAX_BYTES:
        raise HarnessError(f"{how} the limit of {MAX_BYTES // 2**20} MB")


def _json_encoding(opening: bytes) -> str:
    encoding = json.detect_encoding(opening)
    if opening.decode(encoding, errors="replace").lstrip()[:1] not in ("{", "[", ""):
        raise HarnessError(f"{UNKNOWN_FORMAT}: it does not start as JSON")
    return encoding


def _decompress(packed: bytes) -> bytes:
    data, size = io.BytesIO(), 0
    try:
        for chunk in _chunks(packed):  # measured first, so that refusing takes no memory
            _check_size(size := size + len(chunk), "decompresses to more than")
        data.writelines(_chunks(packed))
    except zstandard.ZstdError as error:
        raise HarnessError(f"damaged: {error}") from error
    return data.getvalue()


def _chunks(packed: bytes) -> Iterator[bytes]:
    """Every frame, and what there is of a torn last one."""
    with zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True) as reader:
        while chunk := reader.read(_CHUNK_BYTES):
            yield chunk
