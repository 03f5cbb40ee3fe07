"""Write a file whole or not at all."""

import os
import tempfile
from pathlib import Path


def write_whole(path: Path, content: bytes, exclusive: bool = False) -> None:
    """Readable by its owner alone, since results are made from private logs.

    If `exclusive`, all but the first of several writers get a FileExistsError.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, partial = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=".partial")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
        if exclusive:
            path.touch(0o600, exist_ok=False)  # and not a hard link, which some file systems lack
        Path(partial).replace(path)
    finally:
        Path(partial).unlink(missing_ok=True)
