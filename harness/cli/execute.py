"""Run a command's jobs, and write and print their results."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn
from rich.text import Text

from harness.analysis.results import Results
from harness.analysis.run import Run, run_of
from harness.cli.console import Terminal
from harness.cli.invocation import Invocation
from harness.cli.search import Search
from harness.errors import HarnessError
from harness.event_log import EventLog
from harness.providers.ledger import Ledger, in_words
from harness.recordings.recording import Recording
from harness.report.grid import say
from harness.report.terminal import print_results
from harness.runs.folder import claim_folder, release_if_unused
from harness.runs.job import Job
from harness.runs.logs import Logs
from harness.runs.plan import Plan
from harness.runs.runner import Outcome, Runner
from harness.units import printable

Printer = Callable[[Results, Console], None]

_MANY_RUNS = 2000


def execute(
    invocation: Invocation, jobs: Sequence[Job], printer: Printer = print_results
) -> tuple[Results, Path]:
    """However it ends, what has finished is in the table."""
    options, results, errors = invocation.options, Results(), Terminal(stderr=True)
    search = Search(invocation, jobs) if invocation.intervals else None
    folder = claim_folder(options.out, invocation.line, options.resume)
    ledger = Ledger.new(folder.resolve())  # there, so that workers on other machines share it
    for job in jobs:
        job.ledger = ledger
    try:
        _run_all(invocation, jobs, search, folder, results, errors)
    except BaseException:
        printer = print_results  # no verdict on part of the work
        raise
    finally:
        for skipped in results.skipped:
            if skipped.is_fault or not results:
                say(errors, printable(f"Skipped {skipped.name}: {skipped.reason}"))
        if results:
            show(results, folder, printer)
        if spent := [in_words(unit, total) for unit, total in ledger.totals().items() if total]:
            errors.print(Text(f"Spent: {' and '.join(spent)}."))
        ledger.path.unlink(missing_ok=True)
        release_if_unused(folder)
    if not results:
        raise HarnessError(results.failures[0] if results.failures else "no recording could be replayed")
    return results, folder


def show(results: Results, folder: Path, printer: Printer) -> None:
    console = Terminal()
    try:
        printer(results, console)
    finally:  # afterwards, since a verdict marks its rows
        results.write_csv(folder / "results.csv")
    for failure in results.failures:
        say(Terminal(stderr=True), failure)
    say(console, f"Results: {folder}")


def _run_all(
    invocation: Invocation,
    jobs: Sequence[Job],
    search: Search | None,
    folder: Path,
    results: Results,
    errors: Console,
) -> None:
    options = invocation.options
    plan = Plan.of(jobs, options.workers)
    if plan.found_in:
        say(errors, printable(f"Read the logs in {', '.join(plan.found_in)}"))
    results.skipped += plan.skipped
    compress = plan.runs > _MANY_RUNS if options.compress is None else options.compress
    runner, logs = Runner(plan), Logs(folder.resolve(), plan.runs == 1 and not search, compress)
    logs.drop({skipped.name for skipped in plan.skipped if not skipped.is_fault})
    runner.check_sizes()
    if options.save:
        runner.save_recordings(Path(options.save).expanduser())
    parts = search.rounds(plan, logs, results) if search else [("", runner)]
    try:
        for title, part in parts:
            if estimate := part.estimate_spending():
                say(errors, "\n".join(f"{title}. {line}" if title else line for line in estimate.lines()))
            with progress(errors, part.plan, title or "Replaying") as advance:
                _replay(invocation, part, logs, results, advance)
    finally:
        # The table covers the whole folder: earlier runs, and a stopped worker's.
        for path in sorted(set(logs.paths()) - set(results.paths)):
            results.add(run_of(EventLog.read(path), path))


def _replay(
    invocation: Invocation, runner: Runner, logs: Logs, results: Results, advance: Callable[[str], None]
) -> None:
    plan, workers = runner.plan, invocation.options.workers
    if invocation.hydra.launcher:
        from harness.cli.launcher import launch  # slow to import, and of no use otherwise

        for done in launch(plan, logs, invocation.hydra.launcher, workers, advance):
            if isinstance(done, Path):
                results.add(run_of(EventLog.read(done), done))
            elif done not in results.skipped:
                results.skipped.append(done)
    elif plan.runs:
        runner.run(partial(_run, logs), partial(_take, results, advance), plan.workers(workers))


def _run(logs: Logs, job: Job, recording: Recording) -> Run:
    return run_of(*logs.run(job, recording))


def _take(results: Results, advance: Callable[[str], None], outcome: Outcome) -> None:
    results.take(outcome)
    advance(outcome.recording)


@contextmanager
def progress(console: Console, plan: Plan, title: str = "Replaying") -> Iterator[Callable[[str], None]]:
    """The bar and its time go by the recordings' sizes, since the largest are run first."""
    work = {share.source.name: share.work / len(share.jobs) for share in plan.shares}
    columns = TextColumn(title), BarColumn(), TextColumn("{task.fields[runs]}"), TimeRemainingColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        runs, done = plan.runs, 0
        task = bar.add_task("", total=plan.work, runs=f"0 of {runs:,} runs")

        def advance(recording: str) -> None:
            nonlocal done
            done += 1
            bar.update(task, advance=work.get(recording, 0), runs=f"{done:,} of {runs:,} runs")

        yield advance
