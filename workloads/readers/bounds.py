"""The limits that hold for a log file and for a session in a database alike."""

from harness.errors import HarnessError

MAX_BYTES = 512 * 2**20
"""Of a file, of what it decompresses to, and of a session."""
MAX_RECORDS = 1_000_000
"""Lines of JSON Lines, records in a list, or rows of a session."""


def check_size(size: int, how: str = "larger than") -> None:
    if size > MAX_BYTES:
        raise HarnessError(f"{how} the limit of {MAX_BYTES // 2**20} MB")


def check_count(records: int) -> None:
    if records > MAX_RECORDS:
        raise HarnessError(f"more than the limit of {MAX_RECORDS:,} records")
