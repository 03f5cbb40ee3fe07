"""What ten times the input costs in time, and what many or large logs cost in memory."""

from collections.abc import Iterator
from functools import partial
from statistics import fmean
from typing import NamedTuple

import harness
from harness.retention.indexes import indexes
from harness.runs.arms import CONTROLS, STRATEGIES

from .inputs import write_huge_log, write_logs
from .timing import Usage, best, command

_STEPS = 400
_BASELINES = ("truncate", "priority", "masking")


class Growth(NamedTuple):
    work: str
    more: str
    small: float
    large: float


def growth() -> Iterator[Growth]:
    small, large = (partial(harness.load, "coding", steps=steps) for steps in (_STEPS, 10 * _STEPS))
    yield Growth("`harness.load`", "messages", *best(small, large, rounds=3))
    short, long = ([load(seed=seed)[0] for seed in (500, 501)] for load in (small, large))
    for name in (*STRATEGIES, *_BASELINES, *CONTROLS):
        # Two recordings of each size, since a second replay of one would find its summaries written.
        rounds = [_replay_seconds(name, *pair) for pair in zip(short, long, strict=True)]
        yield Growth(f"`harness.replay`, `{name}`", "messages", *map(fmean, zip(*rounds, strict=True)))

    sizes = {
        "messages": (write_logs("short", 1, _STEPS), write_logs("lengthy", 1, 10 * _STEPS)),
        "recordings": (write_logs("few", 10, 100), write_logs("many", 100, 100)),
    }
    lines = {
        "run": "run workload=recorded workload.path={0} contextWindow=32000",
        "compare": "compare workload=recorded workload.path={0} contextWindow=32000 out={0}-compared",
        "audit": "audit {0}",
        "report": "report {0}-compared",
    }
    for more, folders in sizes.items():
        for name, line in lines.items():
            yield Growth(f"`{name}`", more, *(command(line.format(folder)).seconds for folder in folders))
    sweep = "run -m strategy=background workload=coding strategy.precomputeAtRatio=range(0.3,0.9,{})"
    yield Growth("`run -m`", "sweep points", *(command(sweep.format(step)).seconds for step in (0.06, 0.006)))


def _replay_seconds(strategy: str, *recordings: harness.Recording) -> list[float]:
    for recording in recordings:
        indexes(recording).hindsight  # noqa: B018  (built on first use)
    return best(*(partial(harness.replay, recording, strategy) for recording in recordings), rounds=1)


def single_commands() -> Iterator[tuple[str, Usage]]:
    for line in ("run", "compare", "check"):
        yield f"`{line}` with its defaults", command(line)
    run = "run workload=recorded workload.path="
    for count in (10, 1000):
        yield f"`run` on a folder of {count:,} logs", command(run + write_logs(f"folder{count}", count, 100))
    huge = write_huge_log(100)
    yield f"`run` on one log of {huge.stat().st_size / 1e6:.0f} MB", command(f"{run}{huge}")
