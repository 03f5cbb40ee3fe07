"""The commands. Each docstring is the command's help, and each returns the exit status."""

from pathlib import Path

from harness.cli.execute import execute, show
from harness.cli.invocation import Invocation
from harness.folder import claim_folder
from harness.report.results import Results


def run(invocation: Invocation, paths: list[str]) -> int:
    """Replay a workload through one strategy, or sweep settings with -m.

    examples:
      python -m harness run +strategy=background
      python -m harness run workload=recorded workload.path=~/.claude/projects
      python -m harness run -m +strategy=background strategy.precomputeAtRatio=0.5,0.72,0.9
    """
    results, _ = execute(invocation, invocation.jobs())
    return int(bool(results.failures))


def compare(invocation: Invocation, paths: list[str]) -> int:
    """Replay one workload through several strategies at the same trigger, and say which to take.

    examples:
      python -m harness compare
      python -m harness compare strategies=[native,background] workload=coding workload.seeds=10
      python -m harness compare arms.early.strategy=background arms.early.precomputeAtRatio=0.5
    """
    results, _ = execute(invocation, invocation.jobs(comparing=True))
    return int(bool(results.failures))


def report(invocation: Invocation, paths: list[str]) -> int:
    """Rebuild the table, charts and page from event logs alone.

    examples:
      python -m harness report results/runs/FIRST results/runs/SECOND out=both
    """
    results = Results.read(*paths)
    out = invocation.options.out
    in_place = out is not None and Path(out).resolve() in [Path(path).resolve() for path in paths]
    folder = Path(str(out)) if in_place else claim_folder(out, invocation.line)
    show(results, folder)
    return 0
