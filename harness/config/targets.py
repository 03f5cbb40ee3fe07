"""Find the class or function that a config names."""

import hashlib
import importlib.util
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from harness.errors import HarnessError, unknown


def load_target(target: str, key: str) -> Any:
    """`FILE.py:NAME`, `package.module:NAME` or `package.module.NAME`."""
    source, _, name = str(target).rpartition(":" if ":" in str(target) else ".")
    if not source or (name == "py" and ":" not in target):
        raise HarnessError(f"{key}={target}: expected FILE.py:NAME or module.NAME")
    try:
        module = (
            _load_file(Path(source).expanduser().resolve())
            if source.endswith(".py")
            else import_module(source)
        )
    except FileNotFoundError as error:
        raise HarnessError(f"{key}={target}: there is no file {error.filename}") from None
    except Exception as error:
        raise HarnessError(
            f"{key}={target}: importing it failed with {type(error).__name__}: {error}"
        ) from error
    if not hasattr(module, name):
        raise unknown(f"name in {source}", name, [n for n in vars(module) if not n.startswith("_")])
    return getattr(module, name)


@cache
def _load_file(path: Path) -> ModuleType:
    name = f"{path.stem}_{hashlib.sha256(bytes(path)).hexdigest()[:8]}"  # must not replace a real module
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    sys.path.append(str(path.parent))  # the file may import its neighbours, as a script would
    spec.loader.exec_module(module)
    return module
