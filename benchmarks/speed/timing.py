"""Time calls and processes. Rivals take turns, so that a noisy moment hits both."""

import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

from harness import HarnessError

from ..commands import ROOT

# A child's peak memory starts at its parent's size, so a small parent does the measuring.
_WATCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Usage(NamedTuple):
    seconds: float
    megabytes: float


def best(*calls: Callable[[], object], rounds: int = 5) -> list[float]:
    """The fewest seconds that each call took."""
    times = [[_seconds(call) for call in calls] for _ in range(rounds)]
    return [min(column) for column in zip(*times, strict=True)]


def process(*arguments: str) -> Usage:
    done = subprocess.run([sys.executable, "-c", _WATCHER, *arguments], capture_output=True, text=True)
    if done.returncode:
        raise HarnessError(f"{' '.join(arguments)} failed: {done.stderr[-1000:]}")
    seconds, peak = map(float, done.stdout.split())
    return Usage(seconds, peak / (2**20 if sys.platform == "darwin" else 2**10))


def python(*arguments: str) -> Usage:
    return process(sys.executable, *arguments)


def command(line: str, checkout: object = ROOT) -> Usage:
    return process("env", f"PYTHONPATH={checkout}", sys.executable, "-m", "harness", *line.split())


def _seconds(call: Callable[[], object]) -> float:
    began = time.perf_counter()
    call()
    return time.perf_counter() - began
