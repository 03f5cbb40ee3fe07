"""The events of one conversation, each stamped with its time."""

from collections.abc import Iterator
from contextlib import contextmanager

from harness.core.protocols import Clock
from harness.events import Event

_STEPS_A_MS = 256


class Journal:
    def __init__(self, clock: Clock) -> None:
        self.events: list[Event] = []
        self._clock = clock
        self._computed = 0.0
        self._computing_since: float | None = None

    @property
    def computed_ms(self) -> float:
        """The strategy's measured computing so far, which delays all that follows."""
        running = 0.0 if self._computing_since is None else self._clock.computed() - self._computing_since
        # Further digits are noise, and would fill a compressed log. A power of two keeps differences exact.
        return round((self._computed + running) * 1000 * _STEPS_A_MS) / _STEPS_A_MS

    @property
    def time_ms(self) -> float:
        return self._clock.now * 1000 + self.computed_ms

    def emit(self, event: Event) -> None:
        event.time = self.time_ms
        self.events.append(event)

    def discard_since(self, length: int) -> None:
        del self.events[length:]

    @contextmanager
    def computing(self) -> Iterator[None]:
        """Around the strategy's work while the agent waits."""
        self._computing_since = self._clock.computed()
        try:
            yield
        finally:
            self._computed, self._computing_since = self.computed_ms / 1000, None
