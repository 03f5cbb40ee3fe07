"""A model's short account of the work in hand, written while the agent goes on."""

from harness.core.context import Context
from harness.core.messages import Message

_INSTRUCTION = """\
Pause the task and call no tool. Excerpts will soon replace the messages above. They keep the user's words, \
the task list and the code, but not your train of thought. In at most {words} words, and in the language \
used above, say what you are working on, what you have found or ruled out, and what you will do next."""


class Narrative:
    def __init__(self, context: Context, tokens: int) -> None:
        request = [*context.messages, Message("user", _INSTRUCTION.format(words=tokens // 3))]
        self._work = context.speculate(lambda: context.ask(context.fit(request), tokens))

    @property
    def is_running(self) -> bool:
        return self._work.result is None and not self._work.ended

    @property
    def text(self) -> str | None:
        return self._work.result

    def end(self, reason: str) -> None:
        self._work.end(reason)
