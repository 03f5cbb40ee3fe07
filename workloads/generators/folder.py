"""A user's own text files, cut into documents."""

import os
from collections.abc import Iterator
from pathlib import Path

from harness.errors import HarnessError

MAX_FILE_BYTES = 50_000_000
_MAX_LINE_CHARS = 2_000
_REPLAY_HINT = "to replay logs, add workload=recorded"


def read_documents(folder: str, count: int, size: int) -> tuple[list[list[str]], tuple[str, ...]]:
    """The lines of up to `count` documents of about `size` bytes, and notes on what was left out."""
    root = Path(folder).expanduser()
    if not root.is_dir():
        fault = f"is not a folder; {_REPLAY_HINT}" if root.exists() else "does not exist"
        raise HarnessError(f"workload.path: {root} {fault}")
    documents: list[list[str]] = []
    skipped = from_logs = 0
    for path in _visible_files(root):
        text = _text_of(path)
        skipped += not text
        parts = list(_cut(text, size))
        documents += parts
        from_logs += max(1, len(parts)) * _is_log(path)
        if len(documents) > count:
            break
    if 2 * from_logs > len(documents):
        raise HarnessError(f"workload.path: {root} holds agent logs, not documents; {_REPLAY_HINT}")
    if not documents:
        found = f"its {skipped} file(s) are empty or not UTF-8 text" if skipped else "it has no visible files"
        raise HarnessError(f"workload.path: no text in {root}: {found}")
    notes = [f"Skipped {skipped} file(s) that are empty or not UTF-8 text."] if skipped else []
    if len(documents) > count:
        notes.append(f"Only the first {count} documents are read: raise workload.documents for the rest.")
    elif len(documents) < count:
        notes.append(f"The folder has text for {len(documents)} of the {count} documents asked for.")
    return documents[:count], tuple(notes)


def _visible_files(root: Path) -> Iterator[Path]:
    """In name order. Hidden files and folders are passed over, since they tend to hold secrets."""
    for parent, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from filter(Path.is_file, paths)


def _is_log(path: Path) -> bool:
    from ..readers import read_log  # generated workloads have no other use for the readers

    try:
        return path.suffix in (".json", ".jsonl", ".traj", ".zstd") and bool(read_log(path))
    except HarnessError:
        return False


def _text_of(path: Path) -> str:
    """Empty for a file that is not text."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            start = file.read(_MAX_LINE_CHARS)
            if "\0" in start:
                return ""
            if path.stat().st_size > MAX_FILE_BYTES:
                raise HarnessError(
                    f"workload.path: {path} is over the limit of {MAX_FILE_BYTES:,} bytes a file"
                )
            return (start + file.read()).strip()
    except UnicodeDecodeError:
        return ""
    except OSError as error:
        raise HarnessError(f"workload.path: cannot read {path}: {error.strerror}") from error


def _cut(text: str, size: int) -> Iterator[list[str]]:
    lines: list[str] = []
    filled = 0
    for line in text.splitlines():
        for start in range(0, len(line) or 1, _MAX_LINE_CHARS):
            lines.append(line[start : start + _MAX_LINE_CHARS])
            filled += len(lines[-1].encode()) + 1
            if filled >= size:
                yield lines
                lines, filled = [], 0
    if lines:
        yield lines
