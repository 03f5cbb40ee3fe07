"""The hook that a compaction strategy implements."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import field
from typing import Protocol, TypeVar

from harness.core.context import Context
from harness.core.limits import Limits, SharedKeys
from harness.core.messages import Message
from harness.core.terms import RecordedAgent, Terms

T = TypeVar("T")
PART = "part"


class Strategy(ABC):
    """Manages the context of one conversation. Each conversation gets an instance of its own."""

    @abstractmethod
    async def before_call(self, context: Context) -> None:
        """Runs before each of the agent's calls, which waits for it. All the time it takes is stall."""

    @property
    def label(self) -> str | None:
        """A name for results, where that of the config says too little."""
        return None

    @property
    def needs_model(self) -> bool:
        """Whether it calls `Context.ask`, so that live use is refused at once if there is no model."""
        return False

    def preferred_keys(self) -> SharedKeys:
        """Shared keys that a preset would choose. The user's own win, and a comparison ignores these."""
        return SharedKeys()

    def own_terms(self, asked: SharedKeys, agent: RecordedAgent) -> Terms | None:
        """Limits and a meter in place of the shared ones, also in a comparison. `asked` is the user's keys.

        Called before a replay's first call, so the strategy may also adapt itself to the agent.
        """
        return None

    def acts_from(self, limits: Limits) -> int:
        """Under this pressure it does nothing at all, so a conversation that stays there needs no replay."""
        return 0

    def idle_below(self, limits: Limits) -> int:
        """Under this pressure, `before_call` will neither change nor wait, so a live agent does not wait."""
        return self.acts_from(limits)

    def watermark(self, limits: Limits) -> int | None:
        """The size at which work ahead of the threshold begins, for charts."""
        return None


class Summarizer(Protocol):
    async def __call__(self, span: Sequence[Message], budget: int, context: Context) -> str:
        """Text to stand for `span`, in at most `budget` tokens."""
        ...


def part(kind: type[T]) -> T:
    """A dataclass field for a part that a strategy is composed of. The part's keys are the strategy's."""
    return field(default_factory=kind, metadata={PART: kind})
