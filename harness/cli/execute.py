"""Run a command's jobs, and write and print their results."""

from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.text import Text

from harness.cli.invocation import Invocation
from harness.errors import HarnessError
from harness.folder import claim_folder, release_if_unused
from harness.job import Job
from harness.providers.ledger import Ledger, in_words
from harness.recording import Skipped
from harness.report.results import Results
from harness.report.terminal import print_results
from harness.runner import estimate_spending, run_jobs


def execute(invocation: Invocation, jobs: Sequence[Job]) -> tuple[Results, Path]:
    """However it ends, what has finished is in the table."""
    options, results = invocation.options, Results()
    folder = claim_folder(options.out, invocation.line, options.resume)
    save_to = Path(options.save).expanduser() if options.save else None
    errors = Console(stderr=True, soft_wrap=True)
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn())
    ledger = Ledger.new()
    for job in jobs:
        job.ledger = ledger
    try:
        if estimate := estimate_spending(jobs):
            errors.print(Text("\n".join(estimate.lines())))
        with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as progress:
            task = progress.add_task("Replaying", total=len(jobs))
            for outcome in run_jobs(jobs, folder, options.resume, save_to):
                if isinstance(outcome, Skipped):
                    errors.print(Text(f"Skipped {outcome.name}: {outcome.reason}"))
                else:
                    results.add(outcome.log, outcome.path)
                    # Recordings are found one by one, so the total grows by a round of jobs at a time.
                    progress.update(task, advance=1, total=-(-len(results) // len(jobs)) * len(jobs))
    finally:
        if results:
            show(results, folder)
        if spent := [in_words(unit, total) for unit, total in ledger.totals().items() if total]:
            errors.print(Text(f"Spent: {' and '.join(spent)}."))
        release_if_unused(folder)
    if not results:
        raise HarnessError("no recording could be replayed")
    return results, folder


def show(results: Results, folder: Path) -> None:
    results.write_csv(folder / "results.csv")
    console = Console(highlight=False)
    print_results(results, console)
    for failure in results.failures:
        Console(stderr=True).print(Text(failure), soft_wrap=True)
    console.print(Text(f"Results: {folder}"), soft_wrap=True)
