"""Replay recorded agent work through compaction strategies; measure stall, cost and retention."""

from pathlib import Path

# A wheel nests configs/, strategies/ and workloads/ in this package; a checkout has them beside it.
if not (Path(__file__).parent / "configs").is_dir():
    __path__.append(str(Path(__file__).parent.parent))
