"""OpenCode's SQLite store as its exports, one a line. No file in its folder is changed or created."""

import re
import shutil
import sqlite3
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import msgspec

from harness.errors import HarnessError

from . import bounds

HEADER = b"SQLite format 3\0"

_Result = TypeVar("_Result")
_UNREADABLE = "a SQLite database that cannot be read"
_RETRY_SECONDS = 0.02
_ID = re.compile(r"[\w-]{1,200}")
_SESSION_TABLES = ("session_v2", "session")
_LAYOUTS = ({"session", "message", "part"}, {"session_v2", "session_message"})


def sessions_in(path: Path) -> list[Path]:
    """As `STORE/ID`, so that each is read by itself. There are none in a file that must be read whole."""
    try:
        if not _is_database(path) or _needs_recovery(path):
            return []
        sessions = _read(path, _Store.sessions)
        return [path / session for session in sessions] if all(map(_ID.fullmatch, sessions)) else []
    except (OSError, HarnessError):  # which reading it whole will report
        return []


def content_of(path: Path) -> bytes | None:
    """Of a store, or of one session in it. None for any other file."""
    if path.parent.is_file():
        return exported(path.parent, path.name)
    return exported(path) if _is_database(path) else None


def exported(source: Path | bytes, session: str | None = None) -> bytes:
    """One session, or all. A database of another program has none."""
    return _read(
        source, lambda store: b"".join(map(store.export, [session] if session else store.sessions()))
    )


class _Store:
    """Only the tables of sessions and messages are read. Others hold the user's credentials."""

    def __init__(self, database: sqlite3.Connection) -> None:
        database.row_factory = sqlite3.Row
        database.text_factory = lambda text: text.decode(errors="replace")
        database.execute("BEGIN")  # so that all queries see one state
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, bounds.MAX_BYTES)
        self.database = database
        self._records = self._bytes = 0
        names = {row[0] for row in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        self.tables = names if any(layout <= names for layout in _LAYOUTS) else set()

    def sessions(self) -> list[str]:
        rows = (row for table in _SESSION_TABLES for row in self._rows(table, "1 ORDER BY time_created, id"))
        return list(dict.fromkeys(str(row["id"]) for row in rows))

    def export(self, session: str) -> bytes:
        rows = [row for table in _SESSION_TABLES for row in self._rows(table, "id = ?", session)]
        if not rows:
            raise HarnessError("the session was deleted while the store was being read")
        info = {key: rows[0].get(key) for key in ("id", "directory", "version")} | {
            "parentID": rows[0].get("parent_id"),
            "time": {"created": rows[0]["time_created"]},
            "revert": msgspec.Raw(rows[0].get("revert") or "null"),
        }
        # An upgrade copies the messages to the new tables, and leaves out the usage of summary calls.
        first = self._messages(session, "message", "time_created, id", "part", "id")
        second = self._messages(session, "session_message", "seq", "session_part", "ordinal")
        messages = [*first.values(), *(message for key, message in second.items() if key not in first)]
        return msgspec.json.encode({"info": info, "messages": messages}).replace(b"\n", b" ") + b"\n"

    def _messages(self, session: str, table: str, order: str, parts: str, part_order: str) -> dict[str, Any]:
        """Their JSON is passed on as it is, to be decoded like that of any log."""
        held = defaultdict(list)
        for row in self._rows(parts, f"session_id = ? ORDER BY {part_order}", session):
            held[row["message_id"]].append(msgspec.Raw(row["data"]))
        return {
            row["id"]: {
                "id": row["id"],
                "type": row.get("type"),
                "stored": msgspec.Raw(row["data"]),
                "parts": held[row["id"]],
            }
            for row in self._rows(table, f"session_id = ? ORDER BY {order}", session)
        }

    def _rows(self, table: str, condition: str, *values: str) -> list[dict[str, Any]]:
        if table not in self.tables:
            return []
        rows = []
        for row in self.database.execute(f"SELECT * FROM {table} WHERE {condition}", values):
            self._records += 1
            self._bytes += sum(len(value) for value in row if isinstance(value, str | bytes))
            bounds.check_count(self._records)
            bounds.check_size(self._bytes)
            rows.append(dict(row))
        return rows


def _read(source: Path | bytes, query: Callable[[_Store], _Result], retries: int = 3) -> _Result:
    try:
        with _connected(source) as database:
            return query(_Store(database))
    except (sqlite3.OperationalError, FileNotFoundError) as error:
        if not retries:
            raise HarnessError(f"{_UNREADABLE}: {error}") from error
    except sqlite3.Error as error:
        raise HarnessError(f"{_UNREADABLE}: {error}") from error
    except (KeyError, TypeError, UnicodeDecodeError) as error:
        raise HarnessError(f"{_UNREADABLE}: its tables are not as OpenCode writes them") from error
    time.sleep(_RETRY_SECONDS)  # OpenCode is starting or ending, and its `-wal` file comes or goes
    return _read(source, query, retries - 1)


@contextmanager
def _connected(source: Path | bytes) -> Iterator[sqlite3.Connection]:
    """Even a read-only connection creates `-wal` and `-shm` files, and writes to the second."""
    if isinstance(source, bytes) or _needs_recovery(source):
        with TemporaryDirectory() as folder:
            copy = Path(folder, "store")
            if isinstance(source, bytes):
                copy.write_bytes(source)
            else:
                shutil.copyfile(source, copy)
                shutil.copyfile(_beside(source, "-wal"), _beside(copy, "-wal"))
            with closing(sqlite3.connect(copy)) as database:
                yield database
        return
    is_in_use, before = _beside(source, "-wal").exists(), source.stat().st_mtime_ns
    options = "mode=ro&readonly_shm=1" if is_in_use else "immutable=1"
    with closing(sqlite3.connect(f"{source.resolve().as_uri()}?{options}", uri=True)) as database:
        yield database
    if not is_in_use and source.stat().st_mtime_ns != before:  # `immutable` takes no lock
        raise sqlite3.OperationalError("it changed while it was being read")


def _is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(HEADER)) == HEADER


def _needs_recovery(path: Path) -> bool:
    """Whether it has a write-ahead log without the index to it, as a backup may."""
    return _beside(path, "-wal").exists() and not _beside(path, "-shm").exists()


def _beside(path: Path, suffix: str) -> Path:
    return Path(f"{path.resolve()}{suffix}")
