"""The Python API, for notebooks and tests. Keyword arguments are the config keys in snake_case."""

import os
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.analysis.groups import groups_of
from harness.analysis.results import Results
from harness.analysis.run import run_of
from harness.checks.scenarios import TIMEOUT_SECONDS, CheckReport, run_checks
from harness.errors import HarnessError
from harness.event_log import EventLog
from harness.recordings.recording import Recording
from harness.recordings.workload import Skipped
from harness.runs.arms import STRATEGIES
from harness.runs.build import build
from harness.runs.compose import without_settings
from harness.runs.keywords import StrategyLike, arm_from, as_config, jobs_from
from harness.runs.library import bundled, bundled_names, merged
from harness.runs.options import default_options
from harness.runs.plan import Loaded, Plan, Share
from harness.runs.runner import Outcome, Runner
from harness.tokens import DEFAULT_ENCODING, Tokenizer

if TYPE_CHECKING:
    import pandas as pd


class FailedRunWarning(RuntimeWarning):
    """A strategy raised, so its run has no measures. As an error filter, this stops at the first."""


def load(
    source: str | os.PathLike[str] = "documents", encoding: str = DEFAULT_ENCODING, **keys: Any
) -> list[Recording]:
    """The recordings of a bundled workload, or of the logs in a file, folder or glob."""
    if isinstance(source, str) and source in bundled_names("workload"):
        config = without_settings(bundled("workload", source))
    else:
        config = bundled("workload", "recorded") | {"path": os.fspath(source)}
    recordings = []
    for found in build(merged(config, as_config(keys)), "workload").recordings(Tokenizer(encoding)):
        if isinstance(found, Skipped):
            warnings.warn(f"skipped {found.name}: {found.reason}", stacklevel=2)
        else:
            recordings.append(found)
    return recordings


def replay(recording: Recording, strategy: StrategyLike = "native", **keys: Any) -> EventLog:
    """One run. `keys` are shared keys or the strategy's own. A strategy that raises gives a failed log."""
    log = jobs_from([arm_from(strategy)], keys)[0].run(_checked(recording))
    if log.end.status == "failed":
        warnings.warn(Results([log]).failures[0], FailedRunWarning, stacklevel=2)
    return log


def compare(
    recordings: Recording | Iterable[Recording],
    strategies: Iterable[StrategyLike] | Mapping[str, StrategyLike] = STRATEGIES,
    workers: int = 1,
    **keys: Any,
) -> "pd.DataFrame":
    """The rows of `results.csv` for each strategy on each recording. A mapping names the arms.

    With several `workers`, the runs are spread over that many processes.
    """
    if isinstance(strategies, str) or not isinstance(strategies, Iterable):
        strategies = [strategies]
    named = strategies.items() if isinstance(strategies, Mapping) else [(None, one) for one in strategies]
    jobs, results = jobs_from([arm_from(one, name) for name, one in named], keys, matched=True), Results()
    given = [recordings] if isinstance(recordings, Recording | str) else recordings
    plan = Plan([Share(Loaded(_checked(recording)), jobs) for recording in given])
    if not plan.runs:
        raise HarnessError("nothing to compare: give at least one recording and one strategy")
    if not isinstance(workers, int) or workers < 1:
        raise HarnessError(f"workers={workers}: expected a whole number from 1")

    def deliver(outcome: Outcome) -> None:
        known = len(results.failures)
        results.take(outcome)
        for failure in results.failures[known:]:
            warnings.warn(failure, FailedRunWarning, stacklevel=2)

    Runner(plan).run(lambda job, recording: run_of(job.run(recording)), deliver, plan.workers(workers))
    return _judged(results)


def check(strategy: StrategyLike, timeout_seconds: float = TIMEOUT_SECONDS, **keys: Any) -> CheckReport:
    """Put a strategy through the known failure modes. In a test: `assert harness.check(compact)`."""
    return run_checks(jobs_from([arm_from(strategy)], keys)[0], timeout_seconds)


def measures(log: EventLog) -> dict[str, Any]:
    """One run's row of `results.csv`. Raises HarnessError for a failed run, which has no measures."""
    results = Results([log])
    if results.failures:
        raise HarnessError(results.failures[0])
    return results.rows[0]


def read_results(*folders: str | os.PathLike[str]) -> "pd.DataFrame":
    """The same rows as `compare` gives, rebuilt from the event logs in results folders."""
    return _judged(Results.read(*map(Path, folders)))


def _checked(recording: object) -> Recording:
    if not isinstance(recording, Recording):
        raise HarnessError(
            f"expected a Recording, not {type(recording).__name__}: harness.load() gives a list of them"
        )
    return recording


def _judged(results: Results) -> "pd.DataFrame":
    from harness.analysis.verdict import verdicts_of  # slow to import

    verdicts_of(groups_of(results.runs), default_options())
    return results.to_frame()
