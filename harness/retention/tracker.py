"""Score one replay: what each pass took from the context, and which later step missed it."""

import hashlib
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, takewhile
from typing import NamedTuple, TypeVar

from harness.core.messages import Message
from harness.events import (
    Event,
    FactTally,
    RetentionChange,
    RetentionMiss,
    RetentionTotal,
    UseTally,
)
from harness.formats.intent import typed_text
from harness.recordings.recording import Recording
from harness.retention.facts import FactState
from harness.retention.hindsight import NO_SOURCE, Use
from harness.retention.indexes import indexes
from harness.retention.items import Item, is_line
from harness.retention.places import Position, moved, ranges_of
from harness.retention.planted import FactFollower

Key = TypeVar("Key")
Watch = Callable[[RetentionChange, list[Message]], None]
"""Is shown each pass, with the messages that it wrote."""


class Page(NamedTuple):
    """A part of an earlier message of the recording."""

    position: int
    message: Message


class _Culprit(NamedTuple):
    before_call: int
    compaction_id: int | None


class Retention:
    def __init__(
        self, recording: Recording, emit: Callable[[Event], None], watch: Watch | None = None
    ) -> None:
        self._emit, self._watch = emit, watch
        self._indexes = indexes(recording)
        self._key = self._indexes.key
        self._facts = FactFollower(self._key)
        self._context: list[Message] = []
        self._arrived: list[Message] = []
        """They follow `_context`, and are looked at only when it matters."""
        self._positions: list[Position] = []
        """Of both."""
        self._arrived_tokens = self._context_tokens = 0
        """Without system messages."""
        self._passed = 0
        """The position in the recording at which the latest pass came."""
        self._compactions: list[int] = []
        """The position at which each came."""
        self._held: dict[bytes, tuple[Item, ...]] = {}
        self._holders: Counter[Item] = Counter()
        """How many messages of `_context` hold each item."""
        self._dropped_by: dict[Item, _Culprit] = {}
        self._fetched: set[bytes] = set()
        self._reread_tokens = 0
        self._names_curve, self._lines_curve = [UseTally()], [UseTally()]
        self._names_at_risk = self._lines_at_risk = 0
        self._requests, self._todos, self._facts_at_risk = UseTally(), UseTally(), UseTally()

    def arrive(self, message: Message, position: Position = None) -> None:
        self._positions.append(position)
        self._arrived.append(message)
        if message.role != "system":
            self._arrived_tokens += message.tokens
            self._context_tokens += message.tokens
        if self._key.facts:
            self._facts.follow([message], [], [])

    def fetched(self, messages: Sequence[Message]) -> None:
        """The agent has read these again."""
        for message in messages:
            self.arrive(message)
            self._fetched.add(message.digest)
        self._reread_tokens += sum(message.tokens for message in messages)
        self._catch_up()

    def changed(
        self,
        messages: Sequence[Message],
        position: int,
        before_call: int,
        compaction_id: int | None,
        start: int = 0,
        inherited: bool = False,
    ) -> None:
        """A pass left `messages` as the context, when `position` messages of the recording had arrived.

        It touched nothing ahead of `start`. An `inherited` one is scored in another recording.
        """
        self._catch_up()
        removed, added = self._context[start:], messages[start:]
        self._context[start:], self._passed = added, position
        were = self._positions[start:]
        are = self._positions[start:] = moved(removed, were, added)
        self._context_tokens += _tokens(added) - _tokens(removed)
        self._holders.update(self._items(added))
        leaving = Counter(self._items(removed))
        self._holders.subtract(leaving)
        last_use = self._indexes.hindsight.last_use
        dropped = [i for i in leaving if not self._holders[i] and last_use[i] >= position]
        self._dropped_by.update(dict.fromkeys(dropped, _Culprit(before_call, compaction_id)))
        forgotten = self._facts.follow([], removed, added)
        if compaction_id is not None:
            self._compactions.append(position)
            self._facts.compacted()
            self._names_curve.append(UseTally())
            self._lines_curve.append(UseTally())
        if inherited:
            return

        lines, old = sum(map(is_line, dropped)), set(removed)
        written = [message for message in added if message not in old]
        change = RetentionChange(
            before_call=before_call,
            compaction_id=compaction_id,
            facts=self._facts.tally(),
            facts_dropped=len(forgotten),
            names_dropped=len(dropped) - lines,
            lines_dropped=lines,
            losses=tuple(map(self._key.place_of, forgotten)),
            removed=ranges_of(set(were).difference(are)),
            written=hashlib.sha256(b"".join(message.digest for message in written)).hexdigest()[:8],
            kept=None if compaction_id is None else ranges_of(self._positions),
        )
        freed = max(0.0, 1 - self._context_tokens / max(1, self._arrived_tokens))
        self._facts_at_risk.needed += round(freed * change.facts.total)
        self._facts_at_risk.lost += change.facts.total - change.facts.kept
        if compaction_id is not None or any(map(typed_text, old.difference(added))):
            self._score_intent(change, position)
        self._emit(change)
        if self._watch:
            self._watch(change, written)

    def reply(self, position: int, call: int) -> list[Page]:
        """Log what the reply at `position` needed and lacked. Return what would supply it."""
        names, lines = self._indexes.hindsight.steps[position]
        names, lines = self._at_risk(names, self._names_curve), self._at_risk(lines, self._lines_curve)
        self._names_at_risk += len(names)
        self._lines_at_risk += len(lines)
        blamed: dict[_Culprit, list[Use]] = defaultdict(list)
        for use in (*lines, *names):
            if not self._holders[use.item]:
                blamed[self._dropped_by[use.item]].append(use)
        supplied: set[Item] = set()
        return [
            at for culprit, uses in blamed.items() for at in self._log_miss(call, culprit, uses, supplied)
        ]

    def finish(self, messages: Sequence[Message], uses_counted: bool = True) -> None:
        facts, states = self._key.facts, self._key.judge(messages)
        self._emit(
            RetentionTotal(
                facts=_tally(range(len(facts)), states),
                asked=_tally((index for index, fact in enumerate(facts) if fact.asked), states),
                evicted=_tally(self._key.evicted(messages, self._fetched), states),
                facts_by_kind=_tally_by((fact.kind for fact in facts), states),
                facts_by_source=_tally_by(map(self._key.source, range(len(facts))), states),
                facts_curve=self._facts.curve,
                names=_sum(self._names_curve),
                lines=_sum(self._lines_curve),
                names_curve=self._names_curve,
                lines_curve=self._lines_curve,
                reread_tokens=self._reread_tokens,
                requests=self._requests,
                todos=self._todos,
                names_at_risk=self._names_at_risk,
                lines_at_risk=self._lines_at_risk,
                facts_at_risk=self._facts_at_risk,
                uses_counted=uses_counted,
            )
        )

    def _catch_up(self) -> None:
        self._holders.update(self._items(self._arrived))
        self._context += self._arrived
        self._arrived = []

    def _score_intent(self, change: RetentionChange, position: int) -> None:
        intent = self._indexes.intent
        requests, todos = intent.requests(position, self._context), intent.todos(position, self._context)
        change.requests, change.todos = (UseTally(held.total, len(held.lost)) for held in (requests, todos))
        self._requests, self._todos = (
            _sum([self._requests, change.requests]),
            _sum([self._todos, change.todos]),
        )
        change.losses = (*(one.place for one in (*requests.lost, *todos.lost)), *change.losses)

    def _items(self, messages: Iterable[Message]) -> Iterator[Item]:
        return chain.from_iterable(map(self._held_by, messages))

    def _held_by(self, message: Message) -> tuple[Item, ...]:
        if (held := self._held.get(message.digest)) is None:
            held = self._held[message.digest] = self._indexes.hindsight.held_by(message)
        return held

    def _compactions_since(self, position: int) -> int:
        return len(self._compactions) - bisect_right(self._compactions, position)

    def _at_risk(self, uses: list[Use], curve: list[UseTally]) -> list[Use]:
        """Those that were last shown before the latest pass. All are entered in the curve."""
        at_risk = list(takewhile(lambda use: use.seen < self._passed, uses))
        for use in at_risk:
            tally = curve[self._compactions_since(use.seen)]
            tally.needed += 1
            tally.lost += not self._holders[use.item]
        curve[0].needed += len(uses) - len(at_risk)
        return at_risk

    def _log_miss(self, call: int, culprit: _Culprit, uses: list[Use], supplied: set[Item]) -> list[Page]:
        pages = []
        for use in sorted(uses, key=lambda use: (not is_line(use.item), -use.source)):
            if use.source != NO_SOURCE and use.item not in supplied:
                pages.append(page := Page(use.source, self._indexes.hindsight.page_for(use)))
                supplied.update(self._items([page.message]))
        tokens = sum(page.message.tokens for page in pages)
        lines = sum(is_line(use.item) for use in uses)
        self._emit(
            RetentionMiss(
                call=call,
                compaction_id=culprit.compaction_id,
                dropped_before_call=culprit.before_call,
                names=len(uses) - lines,
                lines=lines,
                reread_tokens=tokens,
                losses=tuple(map(self._indexes.hindsight.place_of, uses)),
            )
        )
        return pages


def _tokens(messages: Iterable[Message]) -> int:
    return sum(message.tokens for message in messages if message.role != "system")


def _tally(facts: Iterable[int], states: dict[int, FactState]) -> FactTally:
    found = Counter(map(states.get, facts))
    return FactTally(found.total(), found["kept"], found["stale"])


def _tally_by(keys: Iterable[Key], states: dict[int, FactState]) -> dict[Key, FactTally]:
    """`keys` has one entry for each fact."""
    groups: dict[Key, list[int]] = defaultdict(list)
    for fact, key in enumerate(keys):
        groups[key].append(fact)
    return {key: _tally(facts, states) for key, facts in groups.items()}


def _sum(curve: list[UseTally]) -> UseTally:
    return UseTally(sum(tally.needed for tally in curve), sum(tally.lost for tally in curve))
