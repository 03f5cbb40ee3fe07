"""A provider's prompt cache. It sees whole messages: a rewritten one misses from its first token."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from harness.events import MissCause
from harness.limits import Amount, Count, Positive
from harness.messages import Message

_MAX_BRANCHES = 8


@dataclass(frozen=True)
class CacheRules:
    hits: Literal["prefix", "breakpoint", "none"] = "prefix"
    block_tokens: Positive = 1
    min_tokens: Count = 0
    ttl_seconds: Amount | None = None
    lookback: Positive | None = None
    bills_writes: bool = False
    caches_output: bool = False
    write_delay_seconds: Amount = 0.0


class Prompt:
    """A request as a cache sees it: a hash and a size for each prefix, starting with that of no message."""

    def __init__(self, prefix_tokens: int, head: int, messages: Iterable[Message] = ()) -> None:
        self.keys = [prefix_tokens]
        self.totals = [prefix_tokens]
        self.head = head
        for message in messages:
            self.append(message)

    @property
    def tokens(self) -> int:
        return self.totals[-1]

    def append(self, message: Message) -> None:
        self.keys.append(hash((self.keys[-1], message.digest)))
        self.totals.append(self.totals[-1] + message.tokens)

    def truncate(self, messages: int) -> None:
        del self.keys[messages + 1 :], self.totals[messages + 1 :]


@dataclass
class _Branch:
    """Requests that extended one another. Using any of it renews all that comes before."""

    keys: list[int]
    ends: list[int]
    """The lengths at which entries were written."""
    readable_at: list[float]
    used_at: float

    def shared(self, keys: list[int]) -> int:
        length = min(len(keys), len(self.keys))
        if keys[length - 1] == self.keys[length - 1]:
            return length
        return bisect_left(range(length), True, key=lambda i: keys[i] != self.keys[i])


class Cache:
    def __init__(self, rules: CacheRules) -> None:
        self.rules = rules
        self._branches: list[_Branch] = []

    def read(self, prompt: Prompt, now: float) -> tuple[int, MissCause | None]:
        """The tokens that hit, and the cache's own reason if it has seen more of the prompt than that."""
        if self.rules.hits == "none":
            return 0, None
        hit = seen = 0
        cause: MissCause | None = None
        for branch in reversed(self._branches):
            shared = branch.shared(prompt.keys)
            length, reason = self._reach(branch, shared, prompt, now)
            hit = max(hit, length)
            if shared > seen:
                seen, cause = shared, reason
            if hit == len(branch.keys):  # the usual step: it extends the latest request
                break
        tokens = prompt.totals[hit - 1] if hit else 0
        if 0 < tokens < self.rules.min_tokens:
            return 0, "under the minimum"
        return tokens - tokens % self.rules.block_tokens, cause if hit < seen else None

    def write(self, prompt: Prompt, now: float, begins_at: float) -> None:
        """Store a prompt whose response begins at `begins_at`."""
        keys, readable_at = prompt.keys, begins_at + self.rules.write_delay_seconds
        branch = self._branch_for(prompt, now, readable_at)
        branch.keys += keys[len(branch.keys) :]
        if branch.ends[-1] < len(keys):
            branch.ends.append(len(keys))
            branch.readable_at.append(readable_at)
        branch.used_at = now
        self._branches = [*self._branches[1 - _MAX_BRANCHES :], branch]

    def is_warm(self, now: float) -> bool:
        return self.rules.hits != "none" and bool(self._branches) and self._alive(self._branches[-1], now)

    def _alive(self, branch: _Branch, now: float) -> bool:
        return self.rules.ttl_seconds is None or now - branch.used_at <= self.rules.ttl_seconds

    def _reach(self, branch: _Branch, shared: int, prompt: Prompt, now: float) -> tuple[int, MissCause]:
        """How much of the shared part can be read, and what would keep it from being all."""
        if not self._alive(branch, now):
            return 0, "expiry"
        entries = len(branch.ends)
        while entries and branch.readable_at[entries - 1] > now:
            entries -= 1
        reach = min(shared, branch.ends[entries - 1]) if entries else 0
        if self.rules.hits == "prefix" or not reach:
            return reach, "not yet readable"
        entry = bisect_right(branch.ends, reach)
        if self.rules.lookback and entry and len(prompt.keys) - branch.ends[entry - 1] >= self.rules.lookback:
            entry = 1  # too far back; the head has a breakpoint of its own
        return branch.ends[
            entry - 1
        ] if entry else 0, "not yet readable" if reach < shared else "no breakpoint"

    def _branch_for(self, prompt: Prompt, now: float, readable_at: float) -> _Branch:
        """Take out the branch that the prompt extends, or else fork the one that it shares most with."""
        head = min(prompt.head + 1, len(prompt.keys))
        best, most = _Branch([], [head], [readable_at], now), head - 1
        for position in reversed(range(len(self._branches))):
            branch = self._branches[position]
            if self._alive(branch, now) and (shared := branch.shared(prompt.keys)) > most:
                if shared == len(branch.keys):
                    return self._branches.pop(position)
                entries = max(1, bisect_right(branch.ends, shared))
                best, most = _Branch([], branch.ends[:entries], branch.readable_at[:entries], now), shared
        return best
