"""When `adaptive` rewrites the history, and what it puts there."""

import asyncio
from dataclasses import dataclass
from typing import NamedTuple

from harness.core.context import Context
from harness.core.limits import Count, Limits, Share

from .. import cues
from ..checkpoint import checkpoint_of
from ..cut import cut_by_count, cut_under_tokens
from ..trigger import AtThreshold, under_pressure
from .agenda import Agenda
from .draft import Draft
from .memory import Memory
from .narrative import Narrative
from .prices import Prices, Rent
from .reuse import Reuse

_SENDING_SECONDS = 0.002  # a live agent gets its request back first
_SHORT_HISTORY = 40_000  # under this there is too little to save
_MAX_KEPT = 0.45  # of the room under the threshold
_WORTH_REWRITING = 1.25  # times the size to keep; under this, too little would be freed
_MIN_EXCERPT_SHARE = 0.6  # one huge result in the tail must not cost all that came before it
_READ_FROM = 0.75  # of the size at which it may have to act
_NARRATE_CALLS_AHEAD = 4


class Offer(NamedTuple):
    """What a rewrite would keep, and what the rest is expected to cost when it is missed."""

    tokens: float = _SHORT_HISTORY / 4
    risk: float = 0.0


@dataclass(kw_only=True)
class Adaptive(AtThreshold):
    forgetting: Share = 0.125
    tail_ratio: Share = 0.1
    statement_tokens: Count = 4000
    narrative_tokens: Count = 0
    favour_files: bool = True
    compact_early: bool = True
    compact_when_cold: bool = True

    def __post_init__(self) -> None:
        self._memory, self._agenda, self._rent, self._offer = Memory(), Agenda(), Rent(), Offer()
        self._narrative: Narrative | None = None
        self._context: Context | None = None
        self._positions: list[int] = []
        """In the memory's tokens, of each message in the context that it has taken in."""
        self._fixed = self._sent = self._calls = self._grown = 0
        """The last three are of the history: what follows the fixed prefix."""

    @property
    def needs_model(self) -> bool:
        return bool(self.narrative_tokens)

    def acts_from(self, limits: Limits) -> int:
        return 0 if self.narrative_tokens else self._earliest(limits)

    def idle_below(self, limits: Limits) -> int:
        """The rent that the next call adds is known already, so most calls are known not to pay."""
        if (context := self._context) and not self._narrative:
            next_rent = max(0.0, self._sent - self._offer.tokens) * _carrying_price(context)
            if self._rent.above(self._offer.tokens) + next_rent <= self._price(context):
                return limits.threshold
        return self._earliest(limits)

    async def before_call(self, context: Context) -> None:
        if not context.overflow:
            self._book(context)
        if self.auto and not context.overflow and not under_pressure(context):
            self._act_if_it_pays(context)
        else:
            await super().before_call(context)
        self._sent = context.pressure - self._fixed
        if context.pressure >= _READ_FROM * self._earliest(context.limits):
            # New messages are read while the model answers, when the agent has nothing else to do.
            loop = asyncio.get_running_loop()
            loop.call_later(_SENDING_SECONDS, self._prepare, context, len(context.messages))

    async def relieve(self, context: Context) -> None:
        self._rewrite(context, self._draft(context, self._most(context)), self.tail_ratio)

    async def recover(self, context: Context) -> None:
        newest = context.measure(context.messages[cut_by_count(context, 0) :])
        spare = context.limits.window - self._fixed - newest
        self._rewrite(context, self._draft(context, min(self._most(context), spare / 2)), 0)

    def _book(self, context: Context) -> None:
        if not self._context:
            self._context = context
            self._fixed = context.pressure - context.measure(context.messages[context.head :])
        self._calls += 1
        self._grown += max(0, context.pressure - self._fixed - self._sent)
        self._rent.add(self._sent, _carrying_price(context))

    def _act_if_it_pays(self, context: Context) -> None:
        is_allowed = self.compact_early if context.cache_is_warm else self.compact_when_cold
        if not is_allowed or context.pressure < self._earliest(context.limits):
            return
        if self._narrative:  # the rewrite was put off for it
            if not (self._narrative.is_running and context.cache_is_warm):
                self._rewrite(context, self._draft(context, self._most(context)), self.tail_ratio)
        elif self._pays(context):  # by the last offer, since a draft takes time
            draft = self._draft(context, self._most(context))
            if not self._pays(context):
                return
            if self.narrative_tokens and context.cache_is_warm:
                self._narrative = Narrative(context, self.narrative_tokens)
            else:
                self._rewrite(context, draft, self.tail_ratio)

    def _pays(self, context: Context) -> bool:
        """Once the rent for what it would drop equals the price of dropping it, as in renting or buying."""
        frees_enough = context.pressure - self._fixed > _WORTH_REWRITING * self._offer.tokens
        return frees_enough and self._rent.above(self._offer.tokens) > self._price(context)

    def _price(self, context: Context) -> float:
        """On a cold cache, what is kept would have been written anyway."""
        return (
            self._offer.tokens * (context.write_to_read_price - _carrying_price(context)) + self._offer.risk
        )

    def _earliest(self, limits: Limits) -> int:
        is_eager = self.forgetting and (self.compact_early or self.compact_when_cold)
        return min(limits.threshold, self._fixed + _SHORT_HISTORY) if is_eager else limits.threshold

    @property
    def _growth(self) -> float:
        return max(1.0, self._grown / self._calls)

    def _most(self, context: Context) -> float:
        return _MAX_KEPT * max(0, context.limits.threshold - self._fixed)

    def _draft(self, context: Context, most: float) -> Draft:
        """Also brings the offer up to date."""
        messages, cut = context.messages, cut_by_count(context, 0)
        self._take_in(context, cut)
        newest = context.measure(messages[cut:])
        room = max(most - max(newest, self.tail_ratio * most), _MIN_EXCERPT_SHARE * most)
        reuse = Reuse(self._memory, any(map(cues.is_typed, messages[cut:])), self.favour_files)
        draft = Draft(self._memory, self._agenda, reuse, self._position_of(cut), room)
        write, history = context.write_to_read_price, context.limits.threshold - self._fixed
        prices = Prices(write, self._growth, context.pressure, history, self.forgetting)
        risk = draft.fill(self.statement_tokens, prices)
        self._offer = Offer(draft.tokens + max(newest, self.tail_ratio * draft.tokens), risk)
        return draft

    def _rewrite(self, context: Context, draft: Draft, tail_ratio: float) -> None:
        narrative, self._narrative = self._narrative, None
        cut = cut_under_tokens(context, tail_ratio * self._offer.tokens)
        before, span = self._position_of(cut), context.messages[context.head : cut]
        checkpoint = checkpoint_of(draft.text(before, narrative.text if narrative else None))
        frees_enough = context.measure(span) > _WORTH_REWRITING * context.measure([checkpoint])
        if done := frees_enough and context.replace(context.head, cut, [checkpoint]):
            self._positions[context.head : cut] = [0]
            draft.commit(before)
        self._rent = Rent()
        if narrative:
            narrative.end("hit" if done and narrative.text else "cancelled")

    def _prepare(self, context: Context, end: int) -> None:
        self._take_in(context, end)
        is_near = context.pressure + _NARRATE_CALLS_AHEAD * self._growth >= context.limits.threshold
        if self.auto and self.narrative_tokens and is_near and not self._narrative:
            self._narrative = Narrative(context, self.narrative_tokens)

    def _take_in(self, context: Context, end: int) -> None:
        for message in context.messages[len(self._positions) : end]:
            self._positions.append(self._memory.position)
            if len(self._positions) > context.head and not message.injected:
                self._memory.add(message)
                self._agenda.add(message)

    def _position_of(self, cut: int) -> int:
        return self._positions[cut] if cut < len(self._positions) else self._memory.position


def _carrying_price(context: Context) -> float:
    return 1 if context.cache_is_warm else context.write_to_read_price
