"""An offline provider whose latency follows from the request."""

import math
import random
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, Literal, get_args

from msgspec import Meta

from harness.core.limits import Positive, Share
from harness.providers.base import Reply, Request
from harness.providers.retries import Fault, Retries, with_retries
from harness.providers.stand_in import material, summary

Injected = Literal["rate-limit", "server-error", "timeout", "dropped", "blank", "cut-off", "error"]

_RETRY_AFTER_SECONDS = 20.0
_TIMEOUT_SECONDS = 600.0


@dataclass
class Simulated:
    summary_tokens: Positive | None = None
    jitter: Share = 0.0
    seed: int = 0
    fault_rate: Share = 0.0
    faults: Annotated[tuple[Injected, ...], Meta(min_length=1)] = get_args(Injected)
    max_retries: Retries = 4

    name: ClassVar[Literal["simulated"]] = "simulated"

    def __post_init__(self) -> None:
        self._dice = random.Random(self.seed)

    def complete(self, request: Request) -> Reply:
        return with_retries(self._attempt, request, self.max_retries, sleep=lambda _: None)

    def _attempt(self, request: Request) -> Reply:
        reply = self._summary(request)
        if self._dice.random() >= self.fault_rate:
            return reply
        refusal = request.speed.base_seconds
        match kind := self._dice.choice(self.faults):
            case "blank" | "error":
                return Reply("", "stop" if kind == "blank" else "error", 0, refusal)
            case "cut-off":
                half = reply.text[: len(reply.text) // 2]
                return replace(reply, text=half, finish="length", output_tokens=request.tokenizer.count(half))
            case "rate-limit":
                raise Fault("rate-limit", refusal, _RETRY_AFTER_SECONDS)
            case "server-error":
                raise Fault("server-error", refusal)
            case "timeout":
                raise Fault("timeout", _TIMEOUT_SECONDS)
            case "dropped":
                raise Fault("dropped", reply.seconds / 2)

    def _summary(self, request: Request) -> Reply:
        span = material(request.messages)
        wanted = self.summary_tokens or usual_length(
            sum(message.tokens for message in span), request.usual_tokens, request.usual_span
        )
        text = summary(tuple(span), min(wanted, request.max_tokens), request.tokenizer)
        output = request.tokenizer.count(text)
        speed = request.speed
        seconds = speed.first_token_seconds(request.uncached_tokens) + output / speed.output_tokens_per_second
        # Seeded by the request, so that strategies which send the same one wait equally long.
        luck = random.Random(f"{self.seed}{[message.digest for message in span[-2:]]}{len(span)}")
        return Reply(text, "stop", output, seconds * luck.uniform(1 - self.jitter, 1 + self.jitter))


def usual_length(span_tokens: int, recorded: int | None, full_span: int | None) -> int:
    """The log's own, or else 650 for a span of 30,000, growing with its root. Never over half the span."""
    length = recorded or 650 * math.sqrt(span_tokens / 30_000)
    if full_span:
        length *= math.sqrt(min(1, span_tokens / full_span))
    return min(round(length), span_tokens // 2)
