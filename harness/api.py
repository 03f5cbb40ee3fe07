"""The Python API, for notebooks and tests. Keyword arguments are the config keys in snake_case."""

import os
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.config.arms import STRATEGIES, arm_overrides
from harness.config.build import build, camel
from harness.config.library import Config, bundled, bundled_names, merged
from harness.errors import HarnessError
from harness.event_log import EventLog
from harness.job import Job
from harness.recording import Recording, Skipped
from harness.report.results import Results
from harness.strategy import Strategy
from harness.tokens import DEFAULT_ENCODING, Tokenizer

if TYPE_CHECKING:
    import pandas as pd

StrategyLike = str | Strategy | Mapping[str, Any]
"""A config's name, an instance, or a mapping such as `{"strategy": "background", "debounce_ms": 0}`."""


def load(
    source: str | os.PathLike[str] = "documents", encoding: str = DEFAULT_ENCODING, **keys: Any
) -> list[Recording]:
    """The recordings of a bundled workload, or of the logs in a file, folder or glob."""
    if isinstance(source, str) and source in bundled_names("workload"):
        config = bundled("workload", source)
    else:
        config = bundled("workload", "recorded") | {"path": os.fspath(source)}
    recordings = []
    for found in build(merged(config, _camel_keys(keys)), "workload").recordings(Tokenizer(encoding)):
        if isinstance(found, Skipped):
            warnings.warn(f"skipped {found.name}: {found.reason}", stacklevel=2)
        else:
            recordings.append(found)
    return recordings


def replay(recording: Recording, strategy: StrategyLike = "native", **keys: Any) -> EventLog:
    """One run. `keys` are shared keys or the strategy's own. A strategy that raises gives a failed log."""
    return _job(strategy, keys).run(recording)


def compare(
    recordings: Recording | Iterable[Recording],
    strategies: Iterable[StrategyLike] | Mapping[str, StrategyLike] = STRATEGIES,
    **keys: Any,
) -> "pd.DataFrame":
    """The rows of `results.csv` for each strategy on each recording. A mapping names the arms."""
    arms = strategies.items() if isinstance(strategies, Mapping) else [(None, one) for one in strategies]
    jobs = [_job(arm, keys, name, number=number, matched=True) for number, (name, arm) in enumerate(arms)]
    recordings = [recordings] if isinstance(recordings, Recording) else recordings
    return Results(job.run(recording) for recording in recordings for job in jobs).to_frame()


def read_results(*folders: str | Path) -> "pd.DataFrame":
    """The same rows, rebuilt from the event logs in results folders."""
    return Results.read(*folders).to_frame()


def _job(strategy: StrategyLike, keys: Config, name: str | None = None, **fields: Any) -> Job:
    arm = {**keys, **strategy} if isinstance(strategy, Mapping) else {**keys, "strategy": strategy}
    if isinstance(instance := arm.get("strategy"), Strategy):
        kind = type(arm.pop("strategy"))
        overrides = arm_overrides(_camel_keys(arm))
        if own := [key for key in overrides if key.startswith("strategy.")]:
            raise HarnessError(f"{own[0]} is no shared key; give an instance its own keys when you make it")
        overrides["strategy._target_"] = f"{kind.__module__}.{kind.__name__}"
        return Job.of(overrides, name, instance=instance, **fields)
    return Job.of(arm_overrides(_camel_keys(arm)), name, **fields)


def _camel_keys(keys: Mapping[str, Any]) -> Config:
    def plain(value: Any) -> Any:
        return (
            _camel_keys(value)
            if isinstance(value, Mapping)
            else os.fspath(value)
            if isinstance(value, Path)
            else value
        )

    return {key if key == "_target_" else camel(key): plain(value) for key, value in keys.items()}
