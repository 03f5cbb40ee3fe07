"""Stand for a span with as many chosen pieces as the summary budget holds."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from harness.core.context import Context
from harness.core.messages import Message
from harness.core.strategy import part
from harness.replays.control import Control

from ..summarizing import Summarizing
from ..trigger import AtThreshold

_LONGEST_PIECE = 10_000  # characters; a blob would be counted again at each step of the search
_MOST_CHARS_A_TOKEN = 12
_FULL = 0.995


@dataclass(kw_only=True)
class Excerpt(AtThreshold, Control):
    summarizing: Summarizing = part(Summarizing)

    async def relieve(self, context: Context) -> None:
        await self.summarizing.relieve(context, self._write)

    async def recover(self, context: Context) -> None:
        await self.summarizing.recover(context, self._write)

    @abstractmethod
    def pieces(self, span: Sequence[Message], context: Context) -> Iterable[str]:
        """What to keep, most wanted first."""

    def arrange(self, pieces: list[str]) -> str:
        return "\n".join(pieces)

    async def _write(self, span: Sequence[Message], budget: int, context: Context) -> str:
        budget = min(budget, context.measure(span) // 2)  # a short span must still shrink
        short = (piece for piece in self.pieces(span, context) if len(piece) <= _LONGEST_PIECE)
        pieces, chars = [], 0
        for piece in islice(short, budget):  # each takes a token at least
            pieces.append(piece)
            if (chars := chars + len(piece)) > _MOST_CHARS_A_TOKEN * budget:
                break
        fitting = _most_within(budget, len(pieces), lambda count: context.count(self.arrange(pieces[:count])))
        return self.arrange(pieces[:fitting]).strip() or "(nothing)"


def _most_within(budget: int, pieces: int, size_of: Callable[[int], int]) -> int:
    """By interpolation, since each size takes a count of the whole text."""
    low, low_size, high, high_size = 0, 0, pieces, size_of(pieces)
    if high_size <= budget:
        return high
    while high - low > 1 and low_size < _FULL * budget:
        guess = max(low + 1, low + (high - low) * (budget - low_size) // (high_size - low_size))
        if (size := size_of(guess)) <= budget:
            low, low_size = guess, size
        else:
            high, high_size = guess, size
    return low
