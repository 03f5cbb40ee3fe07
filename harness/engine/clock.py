"""Virtual time for ordinary asyncio code, and a stopwatch for the computing that is real."""

import asyncio
import selectors
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import Any

from harness.errors import HarnessError

_PATIENCE_SECONDS = 600


class VirtualLoop(asyncio.SelectorEventLoop):
    """An event loop that jumps to its next timer instead of waiting for it.

    A plug-in's threads and sockets are waited for in real time, which the virtual clock does not see.
    """

    _ready: Any
    _scheduled: Any

    def __init__(self) -> None:
        self.now = 0.0
        self.threads = 0
        self.skipping = False
        super().__init__(_JumpingSelector(self))
        self._clock_resolution = 1e-6  # stays above a float's step for thirty years of conversation

    def time(self) -> float:
        return self.now

    def block(self, seconds: float) -> None:
        """Pass time as a blocking call does: timers that fall due meanwhile fire late."""
        self.now += seconds

    async def skip(self, seconds: float) -> None:
        """Sleep, without a turn of the loop when nothing else could run."""
        if not (self._ready or self._scheduled or self.threads):
            self.now += seconds
            return
        self.skipping = True
        try:
            await asyncio.sleep(seconds)
        finally:
            self.skipping = False

    def run_in_executor(self, *args: Any) -> "asyncio.Future[Any]":  # type: ignore[override]
        future = super().run_in_executor(*args)
        self.threads += 1
        future.add_done_callback(self._thread_done)
        return future

    def _thread_done(self, _: object) -> None:
        self.threads -= 1


class _JumpingSelector(selectors.DefaultSelector):
    def __init__(self, loop: VirtualLoop) -> None:
        super().__init__()
        self._loop = loop

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        loop = self._loop
        if timeout is None or (timeout and loop.threads):
            if events := super().select(_PATIENCE_SECONDS):
                return events
            raise HarnessError(f"the strategy waited {_PATIENCE_SECONDS} s for something that never came")
        awaits_socket = len(self.get_map()) > 1 and not loop.skipping  # the loop has one socket of its own
        events = super().select(timeout if awaits_socket else 0)
        if not events:
            loop.now += timeout
        return events


class Stopwatch:
    """Real seconds, less those that the harness spent on its own work."""

    def __init__(self) -> None:
        self._excluded = 0.0

    def read(self) -> float:
        return perf_counter() - self._excluded

    @contextmanager
    def paused(self) -> Iterator[None]:
        reading = self.read()
        try:
            yield
        finally:
            self._excluded = perf_counter() - reading
