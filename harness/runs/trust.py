"""A results folder names code, and people send such folders around. Only one's own may run it again."""

import hmac
import json
import re
import secrets
from contextlib import suppress
from functools import cache

from platformdirs import user_cache_path

from harness.events import Header
from harness.files import write_whole
from harness.runs.library import Config, bundled, bundled_names

_TARGET = re.compile(r'"_target_": "(.*?)"')


def seal_for(header: Header) -> str | None:
    """None if it needs none, or if the cache folder cannot hold our key."""
    if _is_bundled(header.config):
        return None
    from filelock import FileLock  # a bundled strategy has no use for it

    with suppress(OSError):
        path = user_cache_path("compaction-harness") / "seal.key"
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock"), mode=0o600):
            if not path.exists():
                write_whole(path, secrets.token_bytes(32))
        config = json.dumps([header.config, header.working_dir], sort_keys=True)
        return hmac.new(path.read_bytes(), config.encode(), "sha256").hexdigest()
    return None


def is_trusted(header: Header, part: str | None = None) -> bool:
    """The whole of its config, or one group of it."""
    return _is_bundled({part: header.config[part]} if part else header.config) or (
        header.seal is not None and header.seal == seal_for(header)
    )


def _is_bundled(config: Config) -> bool:
    strategy = config.get("strategy", {})
    names_code = strategy.get("target") or strategy.get("command")
    if names_code or re.search("[:.]", str(strategy.get("summarizer", ""))):
        return False
    return _bundled_targets().issuperset(_TARGET.findall(json.dumps(config)))


@cache
def _bundled_targets() -> set[str]:
    groups = ("strategy", "workload", "provider")
    return {bundled(group, name)["_target_"] for group in groups for name in bundled_names(group)}
