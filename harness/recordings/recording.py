"""A conversation to replay, and what its log says really happened."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile
from typing import Any, Literal, NamedTuple

from msgspec import Struct, structs

from harness.core.limits import SharedKeys
from harness.core.messages import Message, head_length
from harness.core.terms import Habits, RecordedAgent
from harness.events import SidePurpose, Usage
from harness.formats.intent import typed_text
from harness.tokens import Tokenizer

TYPICAL_SUMMARY_TOKENS, TYPICAL_SPAN_TOKENS = 3100, 120_000
"""The mean of Claude Code's summaries and of what they stand for, for a log that does not tell its own."""
_UNATTENDED = ("swe-agent", "mini-swe-agent")
"""These agents send a command's output as the user's turn."""


def is_cut(before: int, after: int) -> bool:
    """A prompt that loses 30% and 10,000 tokens was compacted, whatever its log says."""
    return before - after > max(10_000, 0.3 * before)


class Fact(Struct, frozen=True, omit_defaults=True):
    """An entry of the answer key."""

    subject: str
    value: str
    kind: str = "constant"
    question: str | None = None
    supersedes: tuple[str, ...] = ()
    """Earlier values, which are now wrong."""
    asked: bool = False
    """The task itself asks for this fact, so it is also shown apart."""

    @property
    def wording(self) -> str:
        return f"{self.subject}: {self.value}"


class Planted(Struct, frozen=True, forbid_unknown_fields=True):
    """What was added to a log after its agent ran."""

    facts: int
    """So many at the end of the answer key."""
    texts: dict[int, tuple[str, ...]]
    """By the position of the message that they were put in."""


@dataclass(frozen=True)
class RecordedCall:
    """What a log says about the call that produced one assistant message."""

    usage: Usage | None = None
    """The log's own numbers. None if it has none, or only zeros. Some logs stub the output count."""
    model: str | None = None
    hour_cache_write: int = 0
    """The part of `usage.cache_write` that was kept for an hour, at Anthropic's higher price."""
    reasoning: int | None = None
    """The part of `usage.output` that was thinking, where the log says."""

    id: str | None = None
    """The same in every file that holds this call."""
    inherited: bool = False
    """Another recording is billed for it, as a fork's parent is."""

    def stubbed_tokens(self, reply: Message) -> int:
        """The output that the log's count leaves out, if that is under half of the reply's own text."""
        is_stub = self.usage and 2 * self.usage.output < reply.tokens - reply.hidden_tokens
        return reply.tokens - self.usage.output if self.usage and is_stub else 0


@dataclass(frozen=True)
class SideCall:
    """A billed call whose reply is no message of the conversation."""

    purpose: SidePurpose
    call: RecordedCall


@dataclass(frozen=True)
class RecordedChange:
    """A compaction or pruning pass of the recorded agent. Replay leaves it out; `audit` reports it."""

    kind: Literal["compaction", "pruning"]
    position: int
    """How many of the recording's messages came before it."""
    context: tuple[int | Message, ...] | None = None
    """The whole context just after it: positions of kept messages, and new messages. None if unknown."""
    stall_seconds: float | None = None
    stall_estimated: bool = False
    """The log has no start time, so the stall is the gap since the message before."""
    call: RecordedCall = RecordedCall()
    """The summary call, whose usage most logs leave out."""
    committed: bool = True
    """False if the agent waited and the compaction failed, or was undone."""
    manual: bool = False
    """The user asked for it."""
    ended: float | None = None
    """Seconds since the epoch."""
    replies: int = 1
    """How many replies the summary was put together from."""

    @property
    def summary_tokens(self) -> int | None:
        """The summary call's output, or the size of the summary's text if the log lacks or stubs that."""
        logged = self.call.usage.output if self.call.usage else 0
        summaries = [item for item in self.context or () if not isinstance(item, int) and item.checkpoint]
        written = summaries[0].tokens if summaries and self.kind == "compaction" and self.committed else 0
        return (written if 2 * logged < written else logged) or None


class SummaryPace(NamedTuple):
    """How the recorded agent's summaries went, on average. None where its log does not tell."""

    tokens: int | None = None
    tokens_per_second: float | None = None
    span_tokens: int | None = None
    """If set, `tokens` is for a span of this size or more, and a smaller one gets a shorter summary."""


@dataclass(frozen=True)
class Provenance:
    """Where a log comes from, and how it is related to others."""

    agent: str | None = None
    version: str | None = None
    project: str | None = None
    """The name of the folder that the agent worked in."""
    started: float | None = None
    """Seconds since the epoch."""
    session: str | None = None
    """The log's own id."""
    parent: str | None = None
    """Of a subagent: the recording that started it, or that one's id if it is not among the logs."""
    subagents: tuple[str, ...] = ()
    """The ids of those that it is known to have started."""
    is_secondhand: bool = False
    """It is a fork or an excerpt, so a call that another log holds too is that one's."""
    family: str | None = None
    """If set, the ids of its calls are unique only among this session and its forks."""
    base: tuple[str, int] | None = None
    """The session, and how many of its records, that this one goes on from without repeating them."""
    is_summary_call: bool = False
    """It holds only the call that wrote a summary for its parent."""


@dataclass(frozen=True, eq=False)  # hashed by identity, so that indexes can be cached for it
class Recording:
    """The history as it would have been without compaction. Each assistant message is one call.

    A workload yields it prepared: every message sized, and timed in seconds that never step back. A call
    starts when the message before it is complete.
    """

    name: str
    messages: tuple[Message, ...]
    tools: tuple[dict[str, Any], ...] = ()
    """Tool definitions, in OpenAI form."""
    facts: tuple[Fact, ...] = ()
    planted: Planted | None = None
    reinject: Message | None = None
    """Prompt text that the host adds again after each compaction."""
    defaults: SharedKeys = field(default_factory=SharedKeys)
    """The window and ratios that go with this recording, unless the user sets others."""
    calls: dict[int, RecordedCall] = field(default_factory=dict)
    """By the position of the assistant message."""
    changes: tuple[RecordedChange, ...] = ()
    side_calls: tuple[SideCall, ...] = ()
    total_usage: Usage | None = None
    """For a log that gives only the totals of the whole run."""
    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    """Sized the messages, and sizes every text that a strategy adds."""
    prefix_tokens: int = 0
    """What every prompt carries ahead of the messages: tools, and a system prompt that the log omits."""
    provenance: Provenance = Provenance()
    habits: Habits = field(default_factory=Habits)
    timed: bool = True
    """False if the log has no times, so that those of the messages are at a set pace."""
    notes: tuple[str, ...] = ()
    """What a reader of the results should know. Never text from the conversation.

    What differs from one recording to the next, such as a count, stands at the end in square brackets.
    """

    @cached_property
    def digest(self) -> str:
        """Of the conversation, by which runs of it are paired and its stored replies are found."""
        parts = [(message.digest, message.time) for message in self.messages]
        settings = (self.prefix_tokens, self.tokenizer, self.facts, self.reinject and self.reinject.digest)
        return hashlib.sha256(repr((parts, settings)).encode()).hexdigest()

    @cached_property
    def fingerprint(self) -> str:
        """Of all that a result depends on."""
        marks = [(m.tokens, m.is_error, m.injected, m.checkpoint, len(m.thinking)) for m in self.messages]
        return hashlib.sha256(ascii((self.digest, marks, replace(self, messages=()))).encode()).hexdigest()

    @property
    def billed_calls(self) -> list[RecordedCall]:
        """Of every kind, and whoever is billed for them."""
        return [*self.calls.values(), *(one.call for one in self.side_calls), *(c.call for c in self.changes)]

    def with_calls(self, change: Callable[[RecordedCall], RecordedCall]) -> "Recording":
        """With each of `billed_calls` passed through `change`."""
        return replace(
            self,
            calls={position: change(call) for position, call in self.calls.items()},
            side_calls=tuple(replace(one, call=change(one.call)) for one in self.side_calls),
            changes=tuple(replace(one, call=change(one.call)) for one in self.changes),
        )

    def with_inserted(self, position: int, messages: Sequence[Message]) -> "Recording":
        """With further messages, none of them a reply, ahead of the one at `position`."""

        def moved(at: int) -> int:
            return at + len(messages) if at >= position else at

        def shifted(change: RecordedChange) -> RecordedChange:
            kept = change.context and tuple(
                moved(item) if isinstance(item, int) else item for item in change.context
            )
            return replace(change, position=moved(change.position), context=kept)

        return replace(
            self,
            messages=(*self.messages[:position], *messages, *self.messages[position:]),
            calls={moved(at): call for at, call in self.calls.items()},
            changes=tuple(map(shifted, self.changes)),
        )

    def unplanted(self) -> "Recording":
        """As its agent saw it."""
        if not self.planted:
            return self
        messages = list(self.messages)
        for at, texts in self.planted.texts.items():
            for text in reversed(texts):
                messages[at] = structs.replace(messages[at], text=messages[at].text.replace(text, "", 1))
            messages[at] = messages[at].sized(self.tokenizer)
        facts = self.facts[: len(self.facts) - self.planted.facts]
        return replace(self, messages=tuple(messages), facts=facts, planted=None)

    @cached_property
    def summary_pace(self) -> SummaryPace:
        """The speed is over the whole stall, so that a summary of that length takes as long as it did."""
        made = [change for change in self.changes if change.kind == "compaction" and change.committed]
        sizes = [change.summary_tokens or TYPICAL_SUMMARY_TOKENS for change in made]
        timed = [
            (size, one.stall_seconds)
            for size, one in zip(sizes, made, strict=True)
            if (one.stall_seconds or 0) >= 1
        ]
        seconds = sum(stall or 0 for _, stall in timed)
        speed = sum(size for size, _ in timed) / seconds if timed else None
        return SummaryPace(round(sum(sizes) / sum(one.replies for one in made)) if made else None, speed)

    @cached_property
    def requests(self) -> dict[int, str]:
        """What the user typed, by position."""
        messages: Iterable[Message] = self.unplanted().messages
        if self.provenance.agent in _UNATTENDED:
            messages = takewhile(lambda message: message.role != "assistant", messages)
        return {at: text for at, message in enumerate(messages) if (text := typed_text(message))}

    @property
    def manual_compactions(self) -> list[int]:
        """The positions at which the user asked for one, in order."""
        return sorted(change.position for change in self.changes if change.manual and change.committed)

    @property
    def recorded_agent(self) -> RecordedAgent:
        known, model = self.provenance, next(iter(self.models), None)
        return RecordedAgent(
            known.agent, known.version, model, bool(known.parent), self.defaults, self.habits
        )

    @property
    def fixed_tokens(self) -> int:
        """What every prompt opens with: the tools and the system prompt."""
        return self.prefix_tokens + sum(m.tokens for m in self.messages[: head_length(self.messages)])

    @cached_property
    def total_tokens(self) -> int:
        """Of a prompt that holds all of it."""
        return self.prefix_tokens + sum(message.tokens for message in self.messages)

    @cached_property
    def largest_step(self) -> int:
        """The most tokens of a reply and all that came before the next."""
        largest = step = 0
        for message in self.messages[head_length(self.messages) :]:
            if message.role == "assistant":
                largest, step = max(largest, step), 0
            step += message.tokens
        return largest

    @cached_property
    def models(self) -> list[str]:
        """The models that the log names, in the order of their first calls."""
        return list(dict.fromkeys(call.model for call in self.calls.values() if call.model))
