"""Run many jobs, loading each recording once for all that share it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from harness.errors import HarnessError
from harness.event_log import FILE_NAME, EventLog
from harness.folder import log_path, slug
from harness.job import Job
from harness.recording import Recording, Skipped
from harness.recording_file import save


@dataclass(frozen=True)
class Finished:
    log: EventLog
    path: Path


def run_jobs(
    jobs: Sequence[Job], folder: Path, resume: bool = False, save_to: Path | None = None
) -> Iterator[Finished | Skipped]:
    """Each log is on disk before it is yielded, so an interruption loses only the run under way."""
    alone = len(jobs) == 1
    for batch in by_workload(jobs):
        recordings = batch[0].workload().recordings(batch[0].tokenizer)
        first = list(islice(recordings, 2 if alone else 1))
        alone = alone and len(first) == 1
        _check_limits(batch, first)
        for recording in chain((first.pop(0) for _ in range(len(first))), recordings):
            if isinstance(recording, Skipped):
                yield recording
                continue
            if save_to:
                save(
                    recording,
                    save_to if save_to.suffix == ".json" else save_to / f"{slug(recording.name)}.json",
                )
            for job in batch:
                path = log_path(folder, job.name, recording.name, job.run_id(recording))
                yield _run(job, recording, folder / FILE_NAME if alone else path, resume)


def by_workload(jobs: Sequence[Job]) -> list[list[Job]]:
    batches: dict[str, list[Job]] = {}
    for job in jobs:
        batches.setdefault(json.dumps([job.config["workload"], job.config["encoding"]]), []).append(job)
    return list(batches.values())


def _check_limits(jobs: Sequence[Job], recordings: Sequence[Recording | Skipped]) -> None:
    """A recording may bring its own window, so only now can the sizes be checked against each other."""
    for recording in recordings[:1]:
        if isinstance(recording, Recording):
            for job in jobs:
                job.limits(recording, job.strategy())


def _run(job: Job, recording: Recording, path: Path, resume: bool) -> Finished:
    if resume and path.exists():
        log = EventLog.read(path)
        if log.header.run_id != job.run_id(recording):
            raise HarnessError(f"{path} is from other settings, so this run cannot resume it")
        if log.end.status == "ok":
            return Finished(log, path)
    log = job.run(recording)
    log.write(path)
    return Finished(log, path)
