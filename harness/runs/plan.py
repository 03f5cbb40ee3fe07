"""Which jobs run on which recordings, and how that work is shared out."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from harness.recordings.recording import Recording
from harness.recordings.workload import Skipped, Source
from harness.retention.indexes import indexes
from harness.runs.job import Job
from harness.runs.workers import START_METHOD, cores, spread_map
from harness.tokens import Tokenizer

# Work is counted in tokens replayed, of which one core does about four million a second.
_LOADING_IN_REPLAYS = 4
_WORK_WORTH_A_PROCESS = 2_000_000
_FILES_WORTH_A_PROCESS = 50
_SHARES_A_WORKER = 3
_TOKENS_IN_MEMORY = 20_000_000


@dataclass(frozen=True, eq=False)
class Share:
    """Jobs that one process runs on one recording, which it so loads once."""

    source: Source
    jobs: Sequence[Job]

    @property
    def work(self) -> int:
        return max(1, self.source.size) * (_LOADING_IN_REPLAYS + len(self.jobs))


@dataclass(frozen=True, eq=False)
class Loaded:
    """A recording that is in memory already, as a source."""

    recording: Recording

    @property
    def name(self) -> str:
        return self.recording.name

    @property
    def size(self) -> int:
        return sum(message.tokens for message in self.recording.messages)

    def load(self, tokenizer: Tokenizer) -> Recording:
        return self.recording


@dataclass
class Plan:
    shares: list[Share]
    """One for each recording."""
    skipped: list[Skipped] = field(default_factory=list)
    found_in: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, jobs: Sequence[Job], workers: int | None = 1) -> "Plan":
        """Raises HarnessError if a workload cannot be read."""
        batches: dict[str, list[Job]] = {}
        for job in jobs:
            batches.setdefault(json.dumps([job.config["workload"], job.config["encoding"]]), []).append(job)
        plan = cls([])
        for batch in batches.values():
            workload = batch[0].workload()
            plan.found_in += (place for place in workload.found_in() if place not in plan.found_in)
            sources = workload.sources(batch[0].tokenizer, partial(_map, workers))
            agents = {getattr(source, "agent", None) for source in sources}  # only a log has one
            wanted = [job for job in batch if not job.optional or agents & job.config["strategy"].keys()]
            for source in sources:
                if not isinstance(source, Skipped):
                    plan.shares.append(Share(source, wanted))
                elif source not in plan.skipped:
                    plan.skipped.append(source)
        return plan

    @property
    def runs(self) -> int:
        return sum(len(share.jobs) for share in self.shares)

    @property
    def work(self) -> int:
        return sum(share.work for share in self.shares)

    @property
    def jobs(self) -> list[Job]:
        return list({id(job): job for share in self.shares for job in share.jobs}.values())

    def with_jobs(self, others: Mapping[int, Sequence[Job]]) -> "Plan":
        """The same recordings, with other jobs in place of each job's number, or else none."""
        batches = {id(share.jobs): share.jobs for share in self.shares}
        new = {
            at: [one for job in jobs for one in others.get(job.number, ())] for at, jobs in batches.items()
        }
        return Plan([Share(share.source, jobs) for share in self.shares if (jobs := new[id(share.jobs)])])

    def in_memory(self) -> "Plan":
        """For several passes: with recordings loaded and indexed here, where forked workers find them."""
        shares, room = [], _TOKENS_IN_MEMORY if START_METHOD == "fork" else 0
        for share in self.shares:
            source = share.source
            if source.size < room and isinstance(
                recording := source.load(share.jobs[0].tokenizer), Recording
            ):
                room -= source.size
                indexes(recording).intent  # noqa: B018  (built on first use)
                source = Loaded(recording)
            shares.append(Share(source, share.jobs))
        return Plan(shares)

    def workers(self, asked: int | None) -> int:
        """By default as many as pay. Runs that call a real model mostly wait, so its endpoint decides."""
        if endpoints := [job.endpoint for job in self.jobs if job.endpoint and job.pays]:
            allowed = min(endpoint.parallel_runs for endpoint in endpoints)
            return min(asked or allowed, allowed, self.runs)
        worth = self.work // _WORK_WORTH_A_PROCESS
        return min(asked or (min(cores(), worth) if worth > 1 else 1), self.runs)

    def split(self, workers: int) -> list[Share]:
        """Shares small enough to keep every worker busy to the end, the large ones first."""
        largest = self.work / (workers * _SHARES_A_WORKER)
        shares = [part for share in self.shares for part in _parts(share, largest)]
        # The small ones keep their order, in which conversations of one file follow each other.
        return sorted(shares, key=lambda share: -share.work if share.work > largest / 20 else 0)


def _parts(share: Share, largest: float) -> Iterator[Share]:
    jobs = share.jobs
    count = (
        len(jobs) if any(job.endpoint for job in jobs) else min(len(jobs), math.ceil(share.work / largest))
    )
    return (Share(share.source, jobs[first::count]) for first in range(count))


def _map(workers: int | None, function: Callable[[Any], Any], items: list[Any]) -> Iterable[Any]:
    worth = len(items) // _FILES_WORTH_A_PROCESS
    count = min(workers or cores(), worth) if worth > 1 else 1
    return spread_map(function, items, count) if count > 1 else map(function, items)
