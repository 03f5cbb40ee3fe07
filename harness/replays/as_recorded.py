"""A recording played as its log says that it went: its own usage, compactions and stalls."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise
from weakref import WeakKeyDictionary

from harness.billing.account import Bill
from harness.core.messages import Message, head_length
from harness.events import CallWasted, CompactionEnd, CompactionStart, Event, Prune, PruneStart, RunEnd, Usage
from harness.recordings.recording import (
    TYPICAL_SUMMARY_TOKENS,
    RecordedCall,
    RecordedChange,
    Recording,
    is_cut,
)
from harness.replays.agent import Step, recorded_agent
from harness.replays.inheritance import COLD, Surprise
from harness.replays.logged_bill import LoggedBill
from harness.replays.logged_prompt import LoggedPrompt
from harness.replays.loop import AgentRequest, Playback
from harness.replays.setup import Setup
from harness.retention.tracker import Page

_SURPRISES: WeakKeyDictionary[Recording, dict[int, Surprise]] = WeakKeyDictionary()


@dataclass(frozen=True)
class AsRecorded:
    """Stands where a strategy would, for the arm that is read from the log."""

    def audit(self, recording: Recording, setup: Setup) -> tuple[list[Event], list[str]]:
        """The events, and notes on what the log does not tell."""
        audit = _Audit(recording, setup, scored=_shows_every_context(recording))
        return audit.play(recorded_agent(recording)), audit.notes


def surprises_in(recording: Recording, setup: Setup) -> dict[int, Surprise]:
    """By the position of the reply. They are held against the recorded models' own rules, and found once."""
    if recording not in _SURPRISES:
        audit = _Audit(recording, replace(setup, model_for=setup.recorded_model), scored=False)
        audit.play(recorded_agent(recording) if recording.calls else ())
        _SURPRISES[recording] = audit.surprises
    return _SURPRISES[recording]


class _Audit(Playback):
    prompt: LoggedPrompt

    def __init__(self, recording: Recording, setup: Setup, scored: bool) -> None:
        super().__init__(recording, setup, scored)
        self.counts_uses = bool(recording.changes)
        self.surprises: dict[int, Surprise] = {}
        self._sent = 0
        """The size of the last request."""
        self._changed = self._shrank = False
        """Since then: the log has a compaction or pruning pass; the prompt has shrunk without one."""
        self.prompt = LoggedPrompt(recording)
        self.notes: list[str] = []
        self._bill = LoggedBill(recording, self.books, self.notes)
        self._changes: dict[int, list[RecordedChange]] = defaultdict(list)
        for change in recording.changes:  # one on an abandoned branch may lie past the end
            self._changes[min(change.position, len(recording.messages))].append(change)
        self._account = self.books.account
        self._compactions = self._summary_calls = 0
        self._time = self._stalled = self._stalled_before = 0.0

    async def run(self, agent: Iterable[Step]) -> list[Event]:
        self._make_changes(0)
        return await super().run(agent)

    async def request(self, step: Step, call: RecordedCall) -> AgentRequest | None:
        stall_ms, self._stalled_before = (self._stalled - self._stalled_before) * 1000, self._stalled
        if self.books.account is not self._account:
            self._account = self.books.account
            self.prompt.forget_size()
        if not call.usage:
            return None
        self._shrank = self.prompt.send(call.usage.prompt, self._account.model.cache.drops_thinking)
        return AgentRequest(stall_ms)

    def settle(self, step: Step, call: RecordedCall, modelled: Bill) -> Bill:
        usage, expected = call.usage or Usage(), modelled.usage.cache_read
        if modelled.miss in COLD and usage.cache_read > expected:
            self.surprises[step.position] = Surprise("warm", usage.cache_read, self._sent)
        elif not self._changed and (self._shrank or usage.cache_read != expected):
            is_loss = self._shrank or usage.cache_read < expected
            self.surprises[step.position] = Surprise(
                "lost" if is_loss else "kept", usage.cache_read, self._sent
            )
        if self._shrank and modelled.miss not in COLD:
            modelled = modelled._replace(miss="unexplained")
        self._sent, self._changed = usage.prompt, False
        return self._bill.settle(self._account, call, modelled, call.stubbed_tokens(step.message))

    async def lacks(self, pages: list[Page]) -> None:
        """What the recorded agent did about it is in the log."""

    async def arrive(self, step: Step) -> None:
        self._time = step.message.time or 0.0
        self._stall(0.0)
        self.prompt.append(step.message)
        if step.call and (usage := step.call.usage):
            self.prompt.resize(usage.prompt + usage.output)
            self.books.account.replied(self.prompt, self.clock.now)
        self._make_changes(step.position + 1)

    def finish(self) -> None:
        recording, emit = self.recording, self.journal.emit
        for event in self._bill.closing_events(self.calls):
            emit(event)
        if not self.retention:
            self.notes.append("The log lacks the text of a summary, so its retention is unknown.")
        else:
            self.retention.finish(self.prompt.messages, self.counts_uses)
        if not recording.timed:
            self.notes.append("The log has no times, so its duration is empty.")
        is_sized = any(call.usage for call in recording.calls.values())
        emit(RunEnd(status="ok", final_tokens=self.prompt.tokens if is_sized else None))

    def _stall(self, seconds: float) -> None:
        """The log's own time is the recording's, with the stalls put back."""
        self._stalled += seconds
        self.clock.now = self._time + self._stalled

    def _make_changes(self, position: int) -> None:
        for change in self._changes.get(position, ()):
            context, logged = self._context(change), len(self.journal.events)
            if change.kind == "compaction":
                self._compact(change, context, position)
            else:
                self._prune(change, context, position)
            if self.retention and change.committed and context is not None:
                compaction_id = self._compactions if change.kind == "compaction" else None
                self.retention.changed(
                    context, position, self.calls + 1, compaction_id, inherited=change.call.inherited
                )
            if change.call.inherited:
                self.journal.discard_since(logged)

    def _prune(self, change: RecordedChange, context: list[Message] | None, position: int) -> None:
        emit, call, before = self.journal.emit, self.calls + 1, self.prompt.tokens
        emit(PruneStart(before_call=call, tokens=before))
        rewritten = self._rewrite(change, context, position)
        emit(Prune(before_call=call, messages=rewritten, tokens_before=before, tokens=self.prompt.tokens))

    def _compact(self, change: RecordedChange, context: list[Message] | None, position: int) -> None:
        number = self._compactions = self._compactions + 1
        emit, summary_tokens = self.journal.emit, change.summary_tokens
        emit(CompactionStart(compaction_id=number, before_call=self.calls + 1, tokens=self.prompt.tokens))
        if change.call.usage:
            self._summary_call(change.call, change.call.usage, change.committed, summary_tokens or 0)
        elif not change.call.inherited and any(call.usage for call in self.recording.calls.values()):
            is_warm = self.books.account.cache.is_warm(self.clock.now)
            emit(
                self._bill.unlogged_summary_call(
                    self.prompt.tokens, summary_tokens or TYPICAL_SUMMARY_TOKENS, is_warm
                )
            )
        self._stall(change.stall_seconds or 0.0)
        if change.committed:
            self._rewrite(change, context, position)
        emit(
            CompactionEnd(
                compaction_id=number,
                tokens=self.prompt.tokens,
                committed=change.committed,
                estimated=change.stall_estimated,
                timed=change.stall_seconds is not None,
                summary_tokens=summary_tokens,
            )
        )

    def _summary_call(self, call: RecordedCall, usage: Usage, committed: bool, summary_tokens: int) -> None:
        books, number = self.books, self._summary_calls + 1
        account = books.account_of(call.model) if call.model else books.account
        modelled = account.send(self.prompt.summary_request(usage.prompt), self.clock.now, usage.output)
        stubbed = summary_tokens - usage.output
        bill = account.with_unlogged_output(self._bill.settle(account, call, modelled, stubbed), stubbed)
        books.enter("summary", number, account.model.name, bill)
        self._summary_calls = number
        if not committed:
            self.journal.emit(CallWasted(call=number, reason="the compaction failed"))

    def _rewrite(self, change: RecordedChange, context: list[Message] | None, position: int) -> int:
        calls = (self.recording.calls.get(at) for at in range(position, len(self.recording.messages)))
        self.books.rewritten(change.kind)
        self._changed = True
        return self.prompt.rewrite(context, next((c.usage.prompt for c in calls if c and c.usage), 0))

    def _context(self, change: RecordedChange) -> list[Message] | None:
        """What the change left, led by the system messages whether or not the log repeats them."""
        if change.context is None:
            return None
        messages = self.recording.messages
        context = [messages[item] if isinstance(item, int) else item for item in change.context]
        return [*messages[: self.prompt.head], *context[head_length(context) :]]


def _shows_every_context(recording: Recording) -> bool:
    """Whether the log has the text of all that each call was sent, so that its retention can be scored."""
    changes = [change for change in recording.changes if change.committed]
    billed = [(at, call.model, call.usage.prompt) for at, call in recording.calls.items() if call.usage]
    return all(change.context is not None for change in changes) and not any(
        is_cut(before, after) and model == later_model and not any(at < c.position <= later for c in changes)
        for (at, model, before), (later, later_model, after) in pairwise(billed)
    )
