"""Every call of a replay passes through here: it is logged, and what must end the run does end it."""

from collections import Counter
from collections.abc import Callable
from typing import Literal

from harness.errors import HarnessError
from harness.events import Event
from harness.providers.base import Provider, Reply, Request
from harness.providers.events import FailedAttempt, Purpose, ReportedCall

_MAX_UNANSWERED_IN_A_ROW = 3


class Halt(BaseException):
    """Unwinds a strategy, past any `except Exception`. `Monitor.error` says why."""


class Monitor:
    def __init__(self, provider: Provider, emit: Callable[[Event], None]) -> None:
        self.error: HarnessError | None = None
        self._provider, self._emit = provider, emit
        self._calls: Counter[Purpose] = Counter()
        self._unanswered: list[str] = []
        """The last fault of each summary call since one was answered."""

    @property
    def name(self) -> Literal["simulated", "openai"]:
        return self._provider.name

    def complete(self, request: Request) -> Reply:
        self.check()
        try:
            reply = self._provider.complete(request)
        except HarnessError as error:
            self.error = error
            raise Halt from None
        self._log(request.purpose, reply)
        if request.purpose == "summary":
            self._unanswered = [*self._unanswered, reply.gave_up] if reply.gave_up else []
            if len(self._unanswered) == _MAX_UNANSWERED_IN_A_ROW:
                self._give_up()
        return reply

    def check(self) -> None:
        if self.error:
            raise Halt

    def finish(self) -> None:
        """A run that never got a summary has measured the outage, not the strategy."""
        self.check()
        if 0 < len(self._unanswered) == self._calls["summary"]:
            self._give_up()

    def _give_up(self) -> None:
        faults = ", ".join(self._unanswered)
        self.error = HarnessError(f"the provider left summary calls unanswered after every retry: {faults}")
        raise Halt

    def _log(self, purpose: Purpose, reply: Reply) -> None:
        self._calls[purpose] += 1
        call = self._calls[purpose]
        for attempt in reply.attempts:
            self._emit(
                FailedAttempt(
                    purpose=purpose,
                    call=call,
                    fault=attempt.fault,
                    latency_ms=attempt.seconds * 1000,
                    wait_ms=None if attempt.wait is None else attempt.wait * 1000,
                )
            )
        if reply.reported:
            self._emit(ReportedCall(purpose=purpose, call=call, **vars(reply.reported)))
