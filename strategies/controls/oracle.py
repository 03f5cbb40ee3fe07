"""Keep what the answer key and the future ask for: how much the budget could hold."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from harness.core.context import Context
from harness.core.limits import Limits
from harness.core.messages import Message
from harness.recordings.recording import Recording
from harness.retention.indexes import indexes

from .excerpt import Excerpt


class _Need(NamedTuple):
    position: int
    is_line: int
    seen: int
    source: int
    item: bytes


class Oracle(Excerpt):
    def foresee(self, recording: Recording) -> None:
        self._hindsight, self._key = indexes(recording).hindsight, indexes(recording).key
        self._replies = list(self._hindsight.steps)
        self._call = -1
        self._pending: list[_Need] = []
        """Shown before the latest compaction, and used after it."""

    @cached_property
    def _unseen(self) -> list[_Need]:
        """Those that are not pending yet, the soonest last."""
        steps = self._hindsight.steps.items()
        needs = (
            _Need(position, is_line, use.seen, use.source, use.item)
            for position, step in steps
            for is_line, uses in enumerate(step)
            for use in uses
        )
        return sorted(needs, key=lambda need: -need.seen)

    def acts_from(self, limits: Limits) -> int:
        return limits.threshold

    async def before_call(self, context: Context) -> None:
        if not context.overflow:
            self._call += 1
        await super().before_call(context)

    def pieces(self, span: Sequence[Message], context: Context) -> Iterator[str]:
        """Facts, then names and lines by next use. It draws on all the past, also what it dropped before."""
        messages, now = context.messages, self._replies[self._call]
        staying = messages[: context.head] + messages[context.head + len(span) :]
        states = self._key.judge(staying)
        yield from (
            self._key.wording(fact) for fact in self._key.stated_before(now) if states.get(fact) != "kept"
        )

        held = frozenset().union(*map(self._hindsight.held_by, staying))
        while self._unseen and self._unseen[-1].seen < now:
            self._pending.append(self._unseen.pop())
        self._pending = sorted(need for need in self._pending if need.position >= now)
        yield from (need.item.decode() for need in self._pending if need.item not in held)
