"""A strategy's own model calls: each is billed, and is wasted unless its text reaches the history."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass

from harness.core.fitting import fit
from harness.core.history import History
from harness.core.journal import Journal
from harness.core.messages import Message
from harness.core.prompt import Prompt
from harness.core.protocols import Answer, SummaryRequest
from harness.errors import ModelError
from harness.events import CallWasted

_TELLING_CHARS = 24  # a shorter line, such as a heading, may be anyone's
_FAULTS = {"error": "the call failed", "length": "the reply was cut off"}


@dataclass(eq=False)
class SummaryCall:
    request: SummaryRequest
    text: str = ""
    """Empty until the reply is delivered."""
    fault: str | None = None

    def deliver(self, answer: Answer) -> str:
        self.text = answer.text
        self.fault = _FAULTS.get(answer.finish) or (None if answer.text.strip() else "the reply was blank")
        if self.fault:
            raise ModelError(self.fault, answer.text)
        return answer.text


class SummaryCalls:
    def __init__(self, history: History, window: int, journal: Journal) -> None:
        self._history, self._window, self._journal = history, window, journal
        self._count = 0
        self._uncommitted: list[SummaryCall] = []

    def fit(self, messages: Sequence[Message], max_tokens: int) -> list[Message]:
        prefix = self._history.prefix.tokens if self._opens_as_context(messages) else 0
        # A cap larger than the window itself must not leave the request without room.
        room = self._window - min(max_tokens, self._window // 4) - prefix - max(0, self._history.uncounted)
        return fit(messages, room, self._history.sized)

    def open(
        self, messages: Sequence[Message], max_tokens: int, speculation_id: int | None, cached: bool = True
    ) -> SummaryCall:
        """A request that opens as the context does goes with the agent's tools, and so can read its cache."""
        history, sent = self._history, self.fit(messages, max_tokens)
        if self._opens_as_context(messages):
            prompt, tools = Prompt(history.prefix.tokens, history.head, sent), history.prefix.tools
        else:
            prompt, tools = Prompt(0, 0, sent), ()
        cap = max(1, min(max_tokens, self._window - prompt.tokens))
        trimmed = sum(history.sized(m).tokens for m in messages) - sum(m.tokens for m in sent)
        self._count += 1
        call = SummaryCall(SummaryRequest(self._count, prompt, tools, cap, trimmed, speculation_id, cached))
        self._uncommitted.append(call)
        return call

    def has_read(self, message: Message) -> bool:
        """Whether a good reply, not used yet, was written from this message or from it cut to fit."""
        good = (call for call in self._uncommitted if call.text and not call.fault)
        return any(
            sent == message or (sent.origin == "strategy" and sent.tool_call_id == message.tool_call_id)
            for call in good
            for sent in call.request.prompt.messages
            if sent.role == message.role
        )

    def committed(self, written: Sequence[Message], kept: Container[Message]) -> None:
        """Credit each reply of which a line reached the history, directly or through a later call.

        What is `kept` was there before. It earns only a reply that was waited for and repeats it whole.
        """
        if not (waiting := [call for call in reversed(self._uncommitted) if call.text]):
            return
        added = [message for message in written if message not in kept]
        earlier = _unwrapped(message.full_text for message in written if message in kept)
        text = _unwrapped(message.full_text for message in added if message.role != "tool")
        results = _unwrapped(message.text for message in added if message.role == "tool")
        for call in waiting:
            whole = _unwrapped([call.text])
            parts = [whole] if whole in text else [_unwrapped([line]) for line in call.text.splitlines()]
            found = [part for part in parts if len(part) >= min(len(whole), _TELLING_CHARS) and part in text]
            repeats = call.request.speculation_id is None and whole in earlier
            # A pruned result may hold the lines that a summary quotes, so there only the whole reply counts.
            if whole and (found or repeats or whole in results):
                self._uncommitted.remove(call)
                for part in found:  # an older reply with the same words earns nothing from them
                    text = text.replace(part, "")
                text += _unwrapped(m.text for m in call.request.prompt.messages if m.origin == "strategy")

    def write_off(self, reason: str, speculation_id: int | None = None) -> None:
        """Log as wasted what is still uncommitted: of one speculation, or else everything."""
        for call in [c for c in self._uncommitted if speculation_id in (None, c.request.speculation_id)]:
            self._uncommitted.remove(call)
            self._journal.emit(CallWasted(call=call.request.number, reason=call.fault or reason))

    def _opens_as_context(self, messages: Sequence[Message]) -> bool:
        return bool(messages) and [self._history.sized(messages[0])] == self._history.messages[:1]


def _unwrapped(texts: Iterable[str]) -> str:
    return " ".join(" ".join(texts).split())
