"""Replies on disk, so that each is paid for once. One private file each, written whole."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
import platformdirs
from filelock import FileLock

from harness.files import write_whole
from harness.providers.base import Reply

_VERSION = "v1"


def key_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


class Store:
    def __init__(self, folder: str | None) -> None:
        default = platformdirs.user_cache_path("compaction-harness") / "replies"
        self.folder = (Path(folder).expanduser() if folder else default) / _VERSION

    def get(self, key: str) -> Reply | None:
        """A damaged file counts as missing."""
        try:
            return msgspec.json.decode(self._path(key).read_bytes(), type=Reply)
        except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
            return None

    def put(self, key: str, reply: Reply) -> None:
        write_whole(self._path(key), msgspec.json.encode(reply))

    def discard(self, key: str) -> None:
        if (path := self._path(key)).exists():  # a read-only store must still serve its replies
            path.unlink(missing_ok=True)

    @contextmanager
    def claim(self, key: str) -> Iterator[None]:
        """Whoever else wants this reply waits for it. The lock dies with its process."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = self.folder / f"{key}.lock"
        with FileLock(lock, mode=0o600):
            yield
        if self._path(key).exists():  # now nobody has a call to make, so the lock guards nothing
            with suppress(OSError):
                lock.unlink()

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.json"
