"""The commands that users bring a year of logs to, on the public corpus."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import zstandard

from .rivals import Ratio
from .timing import Usage, command, process


def beside_others() -> Iterator[Ratio]:
    """Each rival is left out unless it is there: ccusage on the PATH, and 0.1.0 at HARNESS_BEFORE."""
    if shutil.which("ccusage"):
        _copy_logs(Path("unpacked"), copies=1, pack=False)
        ours = command("audit unpacked").seconds
        daily = ("env", "CLAUDE_CONFIG_DIR=unpacked", "ccusage", "claude", "daily", "--offline")
        theirs = min(process(*daily).seconds for _ in range(3))
        yield Ratio("`audit` of the Claude Code logs, unpacked, s", "ccusage", 8, [ours, theirs])
    if before := os.environ.get("HARNESS_BEFORE"):
        line = "compare workload=recorded workload.path=corpus out="
        now, then = command(f"{line}now").seconds, command(f"{line}then", before).seconds
        yield Ratio("`compare` on the corpus, s", "0.1.0", 0.33, [now, then])
        yield Ratio("What that writes, MB", "0.1.0", 0.2, [_megabytes("now"), _megabytes("then")])
        advising = command("advise corpus").seconds
        yield Ratio("`advise` on the corpus, s", "0.1.0's `compare`", 0.5, [advising, then])


def tenfold() -> Iterator[tuple[str, Usage, Usage]]:
    _copy_logs(Path("once"), copies=1)
    _copy_logs(Path("tenfold"), copies=10)
    for name in ("audit", "advise"):
        yield f"`{name}`", command(f"{name} once"), command(f"{name} tenfold")


def _copy_logs(folder: Path, copies: int, pack: bool = True) -> None:
    """Those of Claude Code. Each copy has ids of its own, or it would be counted once."""
    for path in Path("corpus").glob("*/claude-code/*/*.zst"):
        with zstandard.open(path) as file:
            data = file.read()
        for copy in range(copies):
            own = data
            for opening in (b'"msg_', b'"sessionId":"') if copy else ():
                own = own.replace(opening, b"%s%d" % (opening, copy))
            place = folder / "projects" / f"{path.parent.name}-{copy}" / (path.name if pack else path.stem)
            place.parent.mkdir(parents=True, exist_ok=True)
            place.write_bytes(zstandard.compress(own, 1) if pack else own)


def _megabytes(folder: str) -> float:
    return sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file()) / 1e6
