"""What a provider is asked, and what it answers."""

from dataclasses import dataclass
from typing import Any, Literal, Protocol

from harness.billing.models import Speed
from harness.messages import Message
from harness.tokens import Tokenizer


@dataclass(frozen=True)
class Request:
    messages: tuple[Message, ...]
    tools: tuple[dict[str, Any], ...]
    max_tokens: int
    tokenizer: Tokenizer
    speed: Speed
    uncached_tokens: int
    """By the cache model."""


@dataclass(frozen=True)
class Reply:
    text: str
    finish: Literal["stop", "length", "error"]
    output_tokens: int
    seconds: float


class Provider(Protocol):
    @property
    def name(self) -> Literal["simulated", "openai"]: ...

    def complete(self, request: Request) -> Reply:
        """Answer at once or block; either way the harness plays `Reply.seconds` on the virtual clock."""
        ...
