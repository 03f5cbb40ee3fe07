"""Carry out a plan, in this process or in several."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from harness.errors import HarnessError
from harness.providers.estimate import Estimate
from harness.recordings.file import save
from harness.recordings.recording import Recording
from harness.recordings.workload import Skipped, Source
from harness.runs.folder import slug
from harness.runs.job import Job
from harness.runs.plan import Plan, Share
from harness.runs.workers import Send, spread

# A finished replay may hold its messages in reference cycles, and the collector counts objects, not bytes.
_COLLECT_AFTER_TOKENS = 1_000_000


@dataclass(frozen=True)
class Died:
    """A run that took its process with it."""

    reason: str


class Outcome(NamedTuple):
    job: int
    recording: str
    result: Any
    """What `run` returned, or else Skipped or Died."""


class Runner:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._latest: tuple[Source, Recording | Skipped] | None = None
        self._uncollected = 0

    def check_sizes(self) -> None:
        """A recording may bring its own window, so the first of each workload must suit every job."""
        firsts = {id(share.jobs): share for share in reversed(self.plan.shares)}
        for share in firsts.values():
            if isinstance(recording := self._load(share), Recording):
                for job in share.jobs:
                    job.terms(recording)

    def run(self, run: Callable[[Job, Recording], Any], deliver: Send, workers: int) -> None:
        """Delivers an Outcome for each job and recording. `run` is called where the recording is loaded."""
        if workers == 1:
            for share in self.plan.shares:
                self.work(run, share, deliver)
            return
        done: set[tuple[int, str]] = set()

        def note(outcome: Outcome) -> None:
            done.add((outcome.job, outcome.recording))
            deliver(outcome)

        patience = max((job.endpoint.timeout_seconds for job in self.plan.jobs if job.endpoint), default=0)
        shares = self.plan.split(workers)
        while shares:
            died, shares = spread(partial(self.work, run), shares, workers, note, patience), []
            for share, code in died:
                name = share.source.name
                left = [job for job in share.jobs if (job.number, name) not in done]
                if left:  # they run in order, so the first was under way
                    reason = f"{left[0].name} failed on {name}: its process died with status {code}"
                    note(Outcome(left[0].number, name, Died(reason)))
                if left[1:]:
                    shares.append(Share(share.source, left[1:]))

    def work(self, run: Callable[[Job, Recording], Any], share: Share, send: Send) -> None:
        recording = self._load(share)
        for job in share.jobs:
            result = recording if isinstance(recording, Skipped) else run(job, recording)
            send(Outcome(job.number, share.source.name, result))

    def estimate_spending(self) -> Estimate | None:
        """A dry run of the jobs that may pay for calls. None if there are none."""
        if not any(job.pays for job in self.plan.jobs):
            return None
        estimate = Estimate()
        for jobs, recording in self._recordings():
            for job in (job for job in jobs if job.pays):
                with suppress(HarnessError):  # the real run reports it
                    job.run(recording, estimate)
        return estimate

    def save_recordings(self, to: Path) -> None:
        if to.suffix == ".json" and len(self.plan.shares) > 1:
            raise HarnessError(f"save={to} names one file, and there are several recordings: name a folder")
        for _, recording in self._recordings():
            save(recording, to if to.suffix == ".json" else to / f"{slug(recording.name)}.json")

    def _recordings(self) -> Iterator[tuple[Sequence[Job], Recording]]:
        for share in self.plan.shares:
            if isinstance(recording := self._load(share), Recording):
                yield share.jobs, recording

    def _load(self, share: Share) -> Recording | Skipped:
        if not self._latest or self._latest[0] is not share.source:
            self._latest = None
            if self._uncollected > _COLLECT_AFTER_TOKENS:
                self._uncollected = 0
                gc.collect(1)  # not the oldest generation, which holds the results and only grows
            self._uncollected += share.source.size
            self._latest = share.source, share.source.load(share.jobs[0].tokenizer)
        return self._latest[1]
