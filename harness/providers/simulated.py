"""An offline provider whose latency follows from the request."""

import math
import random
from dataclasses import dataclass
from typing import ClassVar, Literal

from harness.limits import Positive, Share
from harness.providers.base import Reply, Request
from harness.providers.stand_in import extract, material


@dataclass
class Simulated:
    summary_tokens: Positive | None = None
    jitter: Share = 0.0
    seed: int = 0

    name: ClassVar[Literal["simulated"]] = "simulated"

    def complete(self, request: Request) -> Reply:
        span = material(request.messages)
        wanted = self.summary_tokens or _usual_length(sum(message.tokens for message in span))
        text = extract(span, min(wanted, request.max_tokens), request.tokenizer)
        output = request.tokenizer.count(text)
        speed = request.speed
        seconds = speed.first_token_seconds(request.uncached_tokens) + output / speed.output_tokens_per_second
        # Seeded by the request, so that strategies which send the same one wait equally long.
        luck = random.Random(f"{self.seed}{[message.digest for message in span[-2:]]}{len(span)}")
        return Reply(text, "stop", output, seconds * luck.uniform(1 - self.jitter, 1 + self.jitter))


def _usual_length(span_tokens: int) -> int:
    """650 tokens for a span of 30,000, growing with its square root; never more than half of the span."""
    return min(round(650 * math.sqrt(span_tokens / 30_000)), span_tokens // 2)
