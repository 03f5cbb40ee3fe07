"""Turn files, folders and globs into the log files that they mean, each with a short name."""

import glob
import os
import re
import stat
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from harness.errors import HarnessError
from harness.recordings.workload import Skipped

from .side_files import holds_credentials, is_side_file
from .usual_folders import Place, logs_of_agent, usual_places

_DSH_SESSION = re.compile(r"session(?:\.v(\d+))?\.jsonl(?:\.zstd)?")
_NOT_OPENED = "its name says that it holds credentials, so it is not opened"


class LogFile(NamedTuple):
    path: Path
    is_named: bool = False
    """The user named it outright, and so takes it for a log."""
    fault: str = ""
    """Why it, or the folder that it is, will not be read."""


def find_logs(paths: Sequence[str], places: Sequence[Place] = ()) -> dict[str, LogFile | Skipped]:
    """By name: the path below the folder given, with as many more folders as it takes to be distinct."""
    found: list[tuple[Path, LogFile]] = []
    for given in paths:
        if not (files := _expand(Path(os.path.expanduser(given)))):  # noqa: PTH111 - Path raises on ~nobody
            raise HarnessError(f"no file found at '{given}'")
        found += files
    found += (one for place in places for match in place.matches() for one in _expand(match))
    if not found:
        looked = ", ".join(map(str, places))
        raise HarnessError(f"no logs in the usual folders, so give a path. Looked in {looked}")
    return {name: Skipped(name, file.fault) if file.fault else file for name, file in _by_name(found).items()}


def _by_name(found: Sequence[tuple[Path, LogFile]]) -> dict[str, LogFile]:
    named = {os.path.realpath(file.path) for _, file in found if file.is_named}
    depths: dict[LogFile, int] = {}
    seen: set[str] = set()
    for root, file in found:
        if (real := os.path.realpath(file.path)) not in seen:
            seen.add(real)
            # Every DeepSeek Harness log has the same file name, so its folder names it.
            least = 2 if _DSH_SESSION.fullmatch(file.path.name) else 1
            whole = LogFile(Path(os.path.normpath(file.path.absolute())), real in named, file.fault)
            depths[whole] = max(least, len(file.path.relative_to(root).parts))
    while True:
        names = {file: _name(file.path, depth) for file, depth in depths.items()}
        uses = Counter(names.values())
        clashing = [
            one for one, name in names.items() if uses[name] > 1 and depths[one] < len(one.path.parts)
        ]
        if not clashing:
            return {name: file for file, name in names.items()}
        depths.update({file: depths[file] + 1 for file in clashing})


def _name(file: Path, depth: int) -> str:
    return os.fsencode("/".join(file.parts[1:][-depth:])).decode(errors="backslashreplace")


def _expand(path: Path) -> list[tuple[Path, LogFile]]:
    """The files, each with the folder that its name is relative to."""
    if os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on an overlong or forbidden path
        fault = _NOT_OPENED if holds_credentials(path) else ""
        return [(path.parent, LogFile(path, is_named=True, fault=fault))]
    if os.path.isdir(path):  # noqa: PTH112
        root, matches = path, [path]
    else:
        root = Path(*takewhile(lambda part: glob.escape(part) == part, path.parts))
        matches = _matches(root, path.parts[len(root.parts) :])
    return [(root, file) for file in _newest_versions(sorted(_search(root, matches)))]


def _matches(root: Path, pattern: Sequence[str]) -> list[Path]:
    """As a shell finds them: `**` follows no link, which may loop, and a hidden name needs its dot."""
    if not pattern or not os.path.isdir(root):  # noqa: PTH112
        return []
    parts = [part if part == "**" else re.sub(r"\*+", "*", part) for part in pattern]
    dotted = [part for part in parts if part.startswith(".")]

    def is_meant(below: Path) -> bool:
        is_visible = not below.name.startswith(".") or any(fnmatch(below.name, part) for part in dotted)
        return is_visible and _may_hold_logs(root / below)

    found = (path.relative_to(root) for path in root.glob("/".join(parts)))
    return sorted(root / path for path in found if all(map(is_meant, [path, *path.parents][:-1])))


def _search(root: Path, starts: Sequence[Path]) -> Iterator[LogFile]:
    """Each folder once, by its own name rather than a link's, and none that the root itself is in."""
    seen, usual, waiting = set(Path(os.path.realpath(root)).parents), usual_places(), deque(starts)
    while waiting:
        path = waiting.popleft()
        try:
            mode = path.stat().st_mode
            if stat.S_ISREG(mode):
                yield LogFile(path)
            elif stat.S_ISDIR(mode) and (real := path.resolve()) not in seen:
                seen.add(real)
                for child in _children(path, usual):
                    (waiting.append if os.path.islink(child) else waiting.appendleft)(child)  # noqa: PTH114
        except OSError as error:
            yield LogFile(path, fault=f"cannot be read: {error.strerror}")


def _children(folder: Path, usual: list[Place]) -> list[Path]:
    visible = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    return logs_of_agent(folder, usual) or list(filter(_may_hold_logs, visible))


def _may_hold_logs(path: Path) -> bool:
    return not (is_side_file(path) or holds_credentials(path))


def _newest_versions(files: list[LogFile]) -> list[LogFile]:
    """DeepSeek Harness leaves a session's older formats beside the one that it migrated to."""
    versions = {
        file: int(match[1] or 0) for file in files if (match := _DSH_SESSION.fullmatch(file.path.name))
    }
    newest = {file.path.parent: file for file in sorted(versions, key=versions.__getitem__)}
    return [file for file in files if file not in versions or newest[file.path.parent] == file]
