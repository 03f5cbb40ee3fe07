"""What the log says about a provider: its faults, its own token counts, and its answers to questions."""

from typing import Literal

from harness.events import Cost, Event
from harness.usage import Usage

Purpose = Literal["agent", "summary", "probe"]
FaultKind = Literal["rate-limit", "server-error", "timeout", "dropped", "unreachable", "overflow"]


class FailedAttempt(Event, kw_only=True, tag="provider/fault"):
    """A request that brought no reply. Its time is part of the call's latency."""

    purpose: Purpose
    call: int
    fault: FaultKind
    latency_ms: float
    wait_ms: float | None
    """Before the next attempt. None if there was none."""


class ReportedCall(Event, kw_only=True, tag="provider/reported"):
    """The endpoint's own counts for a call. The bill is in `model/call`."""

    purpose: Purpose
    call: int
    model: str
    usage: Usage
    cache_known: bool
    """False if the endpoint did not say how much it read from its cache."""
    cost: Cost | None


class Probe(Event, kw_only=True, tag="probe/answer"):
    """One planted fact's question, asked after the conversation. Not part of the bill."""

    fact: int
    context: Literal["compacted", "full"]
    correct: bool | None
    """None if the question could not be put: the call failed, or the context did not fit."""
    cost: Cost | None
