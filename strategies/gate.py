"""Pause speculation when too little of it is used."""

from collections import deque


class Gate:
    def __init__(self, window: int, min_hit_rate: float, cooldown_seconds: float) -> None:
        self._outcomes: deque[bool] = deque(maxlen=window)
        self._min_hit_rate = min_hit_rate
        self._cooldown_seconds = cooldown_seconds
        self.closed_until: float | None = None

    def record(self, hit: bool, now: float) -> bool:
        """True if this outcome closes the gate."""
        outcomes = self._outcomes
        outcomes.append(hit)
        if len(outcomes) != outcomes.maxlen or sum(outcomes) >= self._min_hit_rate * len(outcomes):
            return False
        self.closed_until = now + self._cooldown_seconds
        outcomes.clear()  # after the pause, speculation gets a whole new window to prove itself
        return True

    def reopen_if_due(self, now: float) -> bool:
        """True if this opens the gate."""
        if self.closed_until is None or now < self.closed_until:
            return False
        self.closed_until = None
        return True
