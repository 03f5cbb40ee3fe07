"""Never compact: the reference for retention, and for what the whole history costs."""

from harness.core.context import Context
from harness.core.limits import Limits
from harness.replays.control import Control


class NoCompaction(Control):
    def acts_from(self, limits: Limits) -> int:
        return limits.window

    async def before_call(self, context: Context) -> None:
        return
