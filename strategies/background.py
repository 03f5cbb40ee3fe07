"""Native, with the summary made ahead of time, as in dsh-plugin-background-compaction."""

import asyncio
import os
import sys
from dataclasses import dataclass, field

from harness.core.context import Context
from harness.core.limits import Amount, Count, Limits, Positive, Ratio, Share, share_of
from harness.core.strategy import Summarizer, part

from .cut import cut_by_tokens
from .gate import Gate
from .pinned import PinnedSummary
from .summarizers import asks_model, summarizer_for
from .summarizing import Summarizing
from .trigger import AtThreshold, under_pressure


@dataclass(kw_only=True)
class Background(AtThreshold):
    enabled: bool = True
    precompute_at_ratio: Ratio = 0.72
    debounce_ms: Amount = 1500
    held_ttl_ms: Amount = 300_000
    min_shadow_tokens: Count = 2000
    gate_enabled: bool = True
    gate_window: Positive = 6
    gate_min_hit_rate: Share = 0.5
    gate_cooldown_ms: Amount = 300_000
    trace: bool = False
    summarizer: str | Summarizer = "model"
    summarizing: Summarizing = part(Summarizing)

    _pinned: PinnedSummary | None = field(default=None, init=False, repr=False)
    _debounce: asyncio.TimerHandle | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        self._write = summarizer_for(self.summarizer)
        self._gate = Gate(self.gate_window, self.gate_min_hit_rate, self.gate_cooldown_ms / 1000)

    @property
    def needs_model(self) -> bool:
        return asks_model(self._write)

    def acts_from(self, limits: Limits) -> int:
        if type(self).before_call is not Background.before_call:
            return 0
        return limits.threshold if (watermark := self.watermark(limits)) is None else watermark

    def idle_below(self, limits: Limits) -> int:
        return limits.threshold

    def watermark(self, limits: Limits) -> int | None:
        return share_of(limits.threshold, self.precompute_at_ratio) if self.enabled and self.auto else None

    async def before_call(self, context: Context) -> None:
        if self._debounce:
            self._debounce.cancel()
        self._drop_if_dead(context)
        await super().before_call(context)
        if (watermark := self.watermark(context.limits)) is not None and not self._pinned:
            loop = asyncio.get_running_loop()
            self._debounce = loop.call_later(self.debounce_ms / 1000, self._speculate, context, watermark)

    async def relieve(self, context: Context) -> None:
        self.summarizing.pruning.run(context)
        # Only a finished summary is checked: a running call goes on, even over a span that was just pruned.
        if self._pinned and self._pinned.work.result and self._pinned.has_drifted(context):
            self._settle(context, "drifted")
        elif self.enabled and under_pressure(context):
            self._commit(context)
        await self.summarizing.while_pressed(context, self._write)

    async def recover(self, context: Context) -> None:
        self._settle(context, "overflow")
        await self.summarizing.recover(context, self._write)

    def _speculate(self, context: Context, watermark: int) -> None:
        if context.pressure < watermark:  # measured only now, since the host may add text after the hook
            return
        if self._gate.reopen_if_due(context.now):
            self._decide(context, "gate opened")
        if under_pressure(context) or self._gate.closed_until is not None:
            return
        cut = cut_by_tokens(context, context.limits.retain)
        if context.measure(context.messages[context.head : cut]) >= max(1, self.min_shadow_tokens):
            self._pinned = PinnedSummary(context, cut, self._write, context.limits.max_tokens)
            self._decide(context, "speculating")

    def _drop_if_dead(self, context: Context) -> None:
        if self._pinned:
            work = self._pinned.work
            if work.ended:
                self._settle(context, work.ended)
            elif work.ready_at is not None and (context.now - work.ready_at) * 1000 > self.held_ttl_ms:
                self._settle(context, "expired")

    def _commit(self, context: Context) -> None:
        if not self._pinned:
            self._decide(context, "nothing held")
        elif not (checkpoint := self._pinned.work.result):
            self._settle(context, "cancelled")
        else:
            committed = context.replace(context.head, self._pinned.cut, [checkpoint])
            self._settle(context, "hit" if committed else "refused")

    def _settle(self, context: Context, outcome: str) -> None:
        if self._pinned:
            self._pinned.work.end(outcome)
            self._pinned = None
            self._decide(context, outcome)
            if self.gate_enabled and self._gate.record(outcome == "hit", context.now):
                self._decide(context, "gate closed")

    def _decide(self, context: Context, decision: str) -> None:
        context.note(decision, pressure=context.pressure)
        if self.trace or os.environ.get("DBG_BGC") == "1":
            print(f"[bgc] {context.now:.1f} s, {context.pressure:,} tokens: {decision}", file=sys.stderr)
