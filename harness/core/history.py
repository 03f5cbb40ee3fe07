"""The messages now in the context, with running totals so that a step costs only what changed."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec import structs

from harness.core.messages import Message
from harness.core.meters import Meter
from harness.core.prompt import Prefix, Prompt
from harness.errors import HarnessError
from harness.tokens import Tokenizer


class History:
    def __init__(self, prefix: Prefix, head: int, tokenizer: Tokenizer, meter: Meter) -> None:
        self.prefix, self.head, self.tokenizer = prefix, head, tokenizer
        self.prompt = Prompt(prefix.tokens, head)
        self.messages = self.prompt.messages
        self._meter = meter
        self._estimate = meter.prefix(prefix, tokenizer)
        self._correction = 0
        self.uncounted = 0
        """What a live provider has reported beyond our count, such as tools that we were not shown."""
        self._thinking = self._earlier_thinking = 0
        """Reported since the last rewrite: in all, and before the user's latest message."""
        self._known: dict[Message, tuple[Message, int]] = {}

    @property
    def tokens(self) -> int:
        return self.prompt.tokens + self.uncounted

    @property
    def pressure(self) -> int:
        return self._estimate + self._correction + self.uncounted

    def append(self, message: Message) -> None:
        """Add a message that the harness has sized."""
        size = self._meter.size(message)
        self._known[message] = message, size
        self._estimate += size
        self.prompt.append(message)
        if message.role == "user" and not message.injected:
            self._earlier_thinking = self._thinking

    def holds(self, message: Message) -> bool:
        return any(held.digest == message.digest for held in self.messages)

    def observe(self, reported_tokens: int, thinking_tokens: int = 0) -> None:
        self._thinking += thinking_tokens
        reported_tokens += round(self._meter.earlier_thinking * self._earlier_thinking)
        self._correction = self._meter.correction(self._estimate, reported_tokens)

    def rewrite(self, start: int, messages: Sequence[Message]) -> None:
        """Put sized `messages` in place of everything from `start` on."""
        self._estimate -= sum(map(self.measure, self.messages[start:]))
        self._correction = self._meter.after_rewrite(self._correction)
        self._thinking = self._earlier_thinking = 0
        before = self.prompt.tokens
        self.prompt.truncate(start)
        for message in messages:
            self.append(message)
        if self.prompt.tokens < before:  # a share of it was in what has gone
            self.uncounted = self.uncounted * self.prompt.tokens // before

    def sized(self, message: Message) -> Message:
        """The message with the harness's own count, whatever count it came with."""
        return self._lookup(message)[0]

    def measure(self, message: Message) -> int:
        return self._lookup(message)[1]

    def _lookup(self, message: Message) -> tuple[Message, int]:
        if not isinstance(message, Message):
            raise HarnessError(f"a strategy must hand over Message objects, not {type(message).__name__}")
        if (known := self._known.get(message)) is None:
            size = _size_again if len(message.text) <= _REMEMBERED_CHARS else _size_new
            sized = size(self.tokenizer, message)
            known = self._known[message] = self._known[sized] = sized, self._meter.size(sized)
        return known


def _size_new(tokenizer: Tokenizer, message: Message) -> Message:
    return structs.replace(message, time=None, hidden_tokens=0, origin="strategy").sized(tokenizer)


# The jobs of a sweep prune the same results and write the same summaries.
_size_again = lru_cache(maxsize=4096)(_size_new)
_REMEMBERED_CHARS = 32_000
