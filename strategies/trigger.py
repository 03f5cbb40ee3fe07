"""When to act: at the threshold, and after an overflow."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from harness.core.context import Context
from harness.core.limits import MAX_OVERFLOW_RETRIES, Limits
from harness.core.strategy import Strategy


@dataclass(kw_only=True)
class AtThreshold(Strategy):
    auto: bool = True
    max_overflow_retries: Annotated[int, Meta(ge=0, le=MAX_OVERFLOW_RETRIES)] = 1

    async def before_call(self, context: Context) -> None:
        if context.overflow:
            if context.overflow <= self.max_overflow_retries:
                await self.recover(context)
        elif self.auto and under_pressure(context):
            await self.relieve(context)

    def acts_from(self, limits: Limits) -> int:
        return limits.threshold if type(self).before_call is AtThreshold.before_call else 0

    @abstractmethod
    async def relieve(self, context: Context) -> None:
        """The context has reached the threshold."""

    async def recover(self, context: Context) -> None:
        """The next request would not fit the window."""
        await self.relieve(context)


def under_pressure(context: Context) -> bool:
    return context.pressure >= context.limits.threshold
