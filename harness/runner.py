"""Run many jobs, loading each recording once for all that share it."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path

from harness.errors import FatalError, HarnessError
from harness.event_log import FILE_NAME, EventLog
from harness.folder import log_path, slug
from harness.job import Job
from harness.providers.estimate import Estimate
from harness.recording import Recording, Skipped
from harness.recording_file import save
from harness.turns import Turns


@dataclass(frozen=True)
class Finished:
    log: EventLog
    path: Path


Outcome = Finished | Skipped
_Step = Callable[[Turns], Outcome]


def run_jobs(
    jobs: Sequence[Job], folder: Path, resume: bool = False, save_to: Path | None = None
) -> Iterator[Outcome]:
    """Each log is on disk before it is yielded, so an interruption loses only the runs under way."""
    steps, turns = _steps(jobs, folder, resume, save_to), Turns()
    workers = min(job.endpoint.parallel_runs if job.endpoint else 1 for job in jobs)
    return (step(turns) for step in steps) if workers == 1 else turns.share(steps, workers)


def estimate_spending(jobs: Sequence[Job]) -> Estimate | None:
    """A dry run of the jobs that may pay for calls. None if there are none."""
    if not (paying := [job for job in jobs if job.endpoint and not job.endpoint.replay_only]):
        return None
    estimate = Estimate()
    for batch, recording, _ in _recordings(paying):
        if isinstance(recording, Recording):
            for job in batch:
                with suppress(HarnessError):  # the real run reports it
                    job.run(recording, estimate=estimate)
    return estimate


def by_workload(jobs: Sequence[Job]) -> list[list[Job]]:
    batches: dict[str, list[Job]] = {}
    for job in jobs:
        batches.setdefault(json.dumps([job.config["workload"], job.config["encoding"]]), []).append(job)
    return list(batches.values())


def _steps(jobs: Sequence[Job], folder: Path, resume: bool, save_to: Path | None) -> Iterator[_Step]:
    for batch, recording, alone in _recordings(jobs):
        if isinstance(recording, Skipped):
            yield partial(_skip, recording)
            continue
        if save_to:
            save(
                recording, save_to if save_to.suffix == ".json" else save_to / f"{slug(recording.name)}.json"
            )
        for job in batch:
            path = log_path(folder, job.name, recording.name, job.run_id(recording))
            yield partial(_run, job, recording, folder / FILE_NAME if alone else path, resume)


def _recordings(jobs: Sequence[Job]) -> Iterator[tuple[list[Job], Recording | Skipped, bool]]:
    """Each recording with the jobs that replay it, and whether that makes the command's only run."""
    for batch in by_workload(jobs):
        recordings = batch[0].workload().recordings(batch[0].tokenizer)
        first = list(islice(recordings, 2 if len(jobs) == 1 else 1))
        alone = len(jobs) == len(first) == 1
        _check_limits(batch, first)
        for recording in chain((first.pop(0) for _ in range(len(first))), recordings):
            yield batch, recording, alone


def _check_limits(jobs: Sequence[Job], recordings: Sequence[Recording | Skipped]) -> None:
    """A recording may bring its own window, so only now can the sizes be checked against each other."""
    for recording in recordings[:1]:
        if isinstance(recording, Recording):
            for job in jobs:
                job.limits(recording, job.strategy())


def _skip(skipped: Skipped, _: Turns) -> Skipped:
    return skipped


def _run(job: Job, recording: Recording, path: Path, resume: bool, turns: Turns) -> Finished:
    if resume and path.exists():
        log = EventLog.read(path)
        if log.header.run_id != job.run_id(recording):
            raise HarnessError(f"{path} is from other settings, so this run cannot resume it")
        if log.end.status == "ok":
            return Finished(log, path)
    try:
        log = job.run(recording, turns)
    except FatalError:
        raise
    except HarnessError as error:
        log = job.failed(recording, error)
    log.write(path)
    return Finished(log, path)
