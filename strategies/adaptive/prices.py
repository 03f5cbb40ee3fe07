"""What carrying, rewriting and losing text cost. Every amount is in reads of one cached token."""

import math
from dataclasses import dataclass

from .reuse import HORIZON_TOKENS

# As in replays of real logs: one more call for about five lost lines or names, and the page that it brings.
_CALLS_A_LOSS = 0.2
_FETCHED_TOKENS = 1400
_MAX_HORIZON_CALLS = 100


@dataclass(frozen=True)
class Prices:
    write: float
    """Of a token that is not cached."""
    growth: float
    """The tokens that a call adds."""
    context: int
    """The tokens of the next request. Half of that is taken for a later one."""
    room: int
    """The most that the history can hold."""
    forgetting: float

    @property
    def keeping(self) -> float:
        """A token written now, and carried for as long as its chance of use is reckoned."""
        rewrites = max(1.0, self._calls * self.growth / max(1, self.room))  # a small window forces more
        return self._calls + rewrites * self.write

    @property
    def loss(self) -> float:
        """A line or name that is needed and gone: fetching it, times the user's dislike of that."""
        fetching = _CALLS_A_LOSS * (self.context / 2 + _FETCHED_TOKENS * (self.write + self._calls))
        return fetching / self.forgetting if self.forgetting else math.inf

    @property
    def _calls(self) -> float:
        return min(_MAX_HORIZON_CALLS, HORIZON_TOKENS / self.growth)


class Rent:
    """What each call since the last rewrite has paid to send the history once more."""

    def __init__(self) -> None:
        self._calls: list[tuple[int, float]] = []
        self._paid = 0.0, 0.0
        """The size that was last asked about, and the rent above it."""

    def add(self, tokens: int, price: float) -> None:
        self._calls.append((tokens, price))
        kept, paid = self._paid
        self._paid = kept, paid + max(0.0, tokens - kept) * price

    def above(self, kept: float) -> float:
        """The part that a history of this size would not have paid."""
        if kept != self._paid[0]:
            self._paid = kept, sum(max(0.0, tokens - kept) * price for tokens, price in self._calls)
        return self._paid[1]
