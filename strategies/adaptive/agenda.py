"""What no tool can fetch again: the user's requests, and the agent's own list of tasks."""

import re
from collections import deque
from typing import Any

from harness.core.messages import LEAD_IN, Message
from harness.formats import tool_calls

from .. import cues

_ASKED, _TASKS = "The user asked", "The agent's task list"
_PLANNING_TOOL = re.compile(r"todo|plan$|task_?(?:create|update)", re.IGNORECASE)
_ENTRIES, _ENTRY_CHARS = 60, 160
_REQUESTS = 20
_WHOLE_CHARS, _OPENING_CHARS = 6000, 500

Sections = dict[str, list[str]]


class Agenda:
    def __init__(self) -> None:
        self._requests: list[str] = []
        """The first, and the latest."""
        self._entries: deque[str] = deque(maxlen=_ENTRIES)
        """Of a list that is written whole, or else the calls that change one, with their answers."""
        self._unanswered: dict[str | None, str] = {}

    def add(self, message: Message) -> None:
        if message.checkpoint:  # the conversation was resumed. Another's summary stands for the requests.
            self._requests += _listed(_ASKED, message.text) or [message.text.removeprefix(LEAD_IN)]
            self._entries += _listed(_TASKS, message.text)
        elif cues.is_typed(message) and (text := message.text.strip()):
            self._requests.append(text)
        del self._requests[1:-_REQUESTS]
        for call in message.tool_calls:
            if _PLANNING_TOOL.search(call.name):
                given = tool_calls.arguments(call)
                tasks = [one for value in given.values() if isinstance(value, list) for one in value]
                if any(isinstance(task, dict) for task in tasks) or [*given.values()] == [[]]:
                    self._entries = deque(map(_entry, tasks), maxlen=_ENTRIES)
                elif given:
                    self._unanswered[call.id] = f"{call.name} {_entry(given)}"
        if change := self._unanswered.pop(message.tool_call_id, None):
            self._entries.append(f"{change} → {cues.one_line(message.text, _ENTRY_CHARS // 4)}")

    def sections(self, chars: float) -> Sections:
        """In about this many characters. The first and the latest request may be long; the rest are cut."""
        tasks = _newest([*self._entries], chars / 3)
        whole, last = int(min(_WHOLE_CHARS, chars / 4)), len(self._requests) - 1
        asked = [
            _start(text, whole if at in (0, last) else min(_OPENING_CHARS, whole))
            for at, text in enumerate(self._requests)
        ]
        asked[1:] = _newest(asked[1:], chars - sum(map(len, [*tasks, *asked[:1]])))
        return {_ASKED: list(map(_bullet, asked)), _TASKS: list(map(_bullet, tasks))}


def _entry(task: Any) -> str:
    values = task.values() if isinstance(task, dict) else [task]
    # Short values, such as an id or a status, go first so that a long description cannot push them out.
    shown = sorted(map(str, values), key=lambda value: len(value) > _ENTRY_CHARS // 12)
    return cues.one_line(" | ".join(shown), _ENTRY_CHARS)


def _start(text: str, chars: int) -> str:
    return text if len(text) <= chars else text[:chars] + "…"


def _newest(texts: list[str], chars: float) -> list[str]:
    start = len(texts)
    while start and (chars := chars - len(texts[start - 1])) >= 0:
        start -= 1
    return texts[start:]


def _bullet(text: str) -> str:
    return "- " + text.replace("\n", "\n  ")


def _listed(title: str, checkpoint: str) -> list[str]:
    section = checkpoint.partition(f"\n== {title} ==")[2].partition("\n== ")[0]
    return [bullet.replace("\n  ", "\n") for bullet in section.split("\n- ")[1:]]
