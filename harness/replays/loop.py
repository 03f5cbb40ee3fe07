"""The one loop: take the agent's messages in turn, and account for each of its calls."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import NamedTuple

from harness.billing.account import Bill
from harness.billing.books import Books
from harness.core.journal import Journal
from harness.core.prompt import Prompt
from harness.events import CallLeftOut, CallWithoutUsage, Event, OtherUsage
from harness.recordings.recording import RecordedCall, Recording
from harness.replays.agent import Step
from harness.replays.clock import VirtualLoop, in_thread
from harness.replays.setup import Setup
from harness.retention.tracker import Page, Retention


class AgentRequest(NamedTuple):
    """A call of the agent's, ready to go."""

    stall_ms: float
    compute_ms: float = 0.0
    overflow: bool = False
    inevitable: bool = False


class Playback(ABC):
    """One run through a recording. A subclass says what becomes of the context between calls."""

    prompt: Prompt
    """The context, as the cache sees it."""
    counts_uses = True

    def __init__(self, recording: Recording, setup: Setup, scored: bool = True) -> None:
        self.recording, self.setup = recording, setup
        self.clock = VirtualLoop()
        self.journal = Journal(self.clock)
        self.books = Books(setup.model_for, next(iter(recording.models), None), self.journal)
        self.retention = Retention(recording, self.journal.emit, setup.watch) if scored else None
        self.calls = 0
        self._own_events = 0
        """How many events there were after the last call that this recording is billed for."""

    def play(self, agent: Iterable[Step]) -> list[Event]:
        if asyncio._get_running_loop():  # a notebook's, which leaves no room for ours in this thread
            return in_thread(self.play, agent).result()
        return self.clock.run(self.run(agent))

    async def run(self, agent: Iterable[Step]) -> list[Event]:
        for step in agent:
            if step.call:
                await self._call(step, step.call)
            if self.retention:
                self.retention.arrive(step.message, step.position)
            await self.arrive(step)
        for side in self.recording.side_calls:
            if (usage := side.call.usage) and not side.call.inherited:
                account = self.books.account_of(side.call.model)
                cost = account.as_logged(usage, side.call.hour_cache_write).cost
                self.journal.emit(
                    OtherUsage(source=side.purpose, usage=usage, cost=cost, model=account.model.name)
                )
        self.finish()
        return list(self.journal.events)  # what is cancelled after this is no part of the run

    @abstractmethod
    async def request(self, step: Step, call: RecordedCall) -> AgentRequest | None:
        """Bring the context to what the call is sent with. None if nothing tells the call's size."""

    @abstractmethod
    def settle(self, step: Step, call: RecordedCall, modelled: Bill) -> Bill:
        """The call's bill, given what the cache rules make of it."""

    @abstractmethod
    async def lacks(self, pages: list[Page]) -> None:
        """The reply needs what has left the context, and what these hold."""

    @abstractmethod
    async def arrive(self, step: Step) -> None:
        """Let the step's time pass, and add its message to the context."""

    @abstractmethod
    def finish(self) -> None: ...

    async def _call(self, step: Step, call: RecordedCall) -> None:
        for position in step.left_out:
            self.calls += 1
            if not ((logged := self.recording.calls.get(position)) and logged.inherited):
                self.journal.emit(CallLeftOut(call=self.calls))
        self.calls += 1
        self.books.use(call.model)
        if request := await self.request(step, call):
            self._account_for(step, call, request)
        else:
            self.journal.emit(CallWithoutUsage(call=self.calls))
        if call.inherited:  # the history up to here is a fork's too, and its bill is the parent's alone
            self.journal.discard_since(self._own_events)
            return
        if self.retention and self.counts_uses and (pages := self.retention.reply(step.position, self.calls)):
            await self.lacks(pages)
        self._own_events = len(self.journal.events)

    def _account_for(self, step: Step, call: RecordedCall, request: AgentRequest) -> None:
        books, output = self.books, call.usage.output if call.usage else step.message.tokens
        bill = self.settle(step, call, books.send(self.prompt, self.clock.now, output, step.seconds))
        bill = books.account.with_unlogged_output(bill, call.stubbed_tokens(step.message))
        books.enter("agent", self.calls, books.account.model.name, bill, **request._asdict())
