"""What the recorded future shows the agent to have needed: an index built once for each recording."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from harness.core.messages import Message
from harness.events import Loss
from harness.recordings.recording import Recording
from harness.retention import items
from harness.retention.items import Item, LineFinder, Token

_WRITTEN_REMEMBERED = 256
_PAGE_TOKENS = 1400
"""The mean size of what real agents read again after a compaction."""
_LINE_END = re.compile(r"(?<=\n)|(?<=\\n)")
_content = attrgetter("text", "tool_calls")  # a page that is read again has another call id
_shows = attrgetter("shows")
NO_SOURCE = -1
"""Only the user has said it."""


class Use(NamedTuple):
    """The agent wrote an item that first came from a user or a tool."""

    seen: int
    """The position of the newest earlier message that holds it."""
    source: int
    """The position of the newest earlier message that can be fetched again for it, or NO_SOURCE."""
    item: Item


class Step(NamedTuple):
    """The uses in one reply, longest unseen first."""

    names: list[Use]
    lines: list[Use]


class _Written(NamedTuple):
    """What one reply writes."""

    tokens: tuple[Token, ...]
    lines: tuple[Item, ...]


class Hindsight:
    def __init__(self, recording: Recording) -> None:
        self.steps: dict[int, Step] = {}
        """By the position of the reply."""
        self.last_use: dict[Item, int] = {}
        self._told: dict[Item, int] = {}
        """Where the user first said what has NO_SOURCE."""
        self._plain_text = lru_cache(16)(items.plain_text)

        self._held_lately: dict[object, tuple[Item, ...]] = {}
        """By what strategies wrote, which the next arm often writes too."""
        self._pages: dict[int, list[Message]] = {}
        self._tokenizer, self._messages = recording.tokenizer, recording.messages

        messages = recording.messages
        written = {at: self._written(m) for at, m in enumerate(messages) if m.role == "assistant"}
        lines = set(chain.from_iterable(reply.lines for reply in written.values()))
        tokens = set(chain.from_iterable(reply.tokens for reply in written.values()))
        self._lines = LineFinder(lines)
        self._sought = lines | {name for _, path, names in tokens for name in (path, *names) if name}
        """Only what the agent writes can be a use, so nothing else is indexed."""
        shown = self._index(recording, written)
        self._sought = set(self.last_use)  # and of that, only what proved to be one
        self._held = {content: tuple(self._sought.intersection(held)) for content, held in shown.items()}

    def held_by(self, message: Message) -> tuple[Item, ...]:
        """The items in a message that the agent needs at some point."""
        content = _content(message)
        if (held := self._held.get(content, self._held_lately.get(content))) is None:
            if len(self._held_lately) == _WRITTEN_REMEMBERED:
                self._held_lately.clear()
            held = self._held_lately[content] = tuple(self._shown(message))
        return held

    def place_of(self, use: Use) -> Loss:
        """In the message that the agent had it from."""
        position = self._told[use.item] if use.source == NO_SOURCE else use.source
        text, is_line = self._plain_text(self._messages[position]), items.is_line(use.item)
        start = (text if is_line else text.replace(b"\\", b"/")).find(use.item)
        return Loss("line" if is_line else "name", position, max(0, start), len(use.item) * (start >= 0))

    def page_for(self, use: Use) -> Message:
        """The part of its source that an agent would read to get it back."""
        source = self._messages[use.source]
        if use.source not in self._pages:
            self._pages[use.source] = list(map(source.with_text, _pages_of(source)))
        for at, page in enumerate(pages := self._pages[use.source]):
            self._held[_content(page)] = held = self.held_by(page)
            if use.item in held:
                pages[at] = page if page.digest else page.sized(self._tokenizer)
                return pages[at]
        return source

    def _written(self, reply: Message) -> _Written:
        text = items.plain_text(reply)
        return _Written(tuple(map(items.read_token, items.tokens(text))), tuple(items.written_lines(text)))

    def _shown(self, message: Message) -> set[Item]:
        text = items.plain_text(message)
        names = chain.from_iterable(map(_shows, map(items.read_token, items.tokens(text))))
        return self._sought.intersection(chain(names, self._lines.find(text)))

    def _index(self, recording: Recording, written: dict[int, _Written]) -> dict[object, tuple[Item, ...]]:
        """Note each reply's uses, and return the items that each message shows."""
        # The agent had these before anyone told it.
        own = self._shown(Message("system", json.dumps(recording.tools)))
        seen: dict[Item, int] = {}
        sources: dict[Item, int] = {}
        shown: dict[object, tuple[Item, ...]] = {}
        for position, message in enumerate(recording.messages):
            if reply := written.get(position):
                used = _names_used(reply.tokens, sources), sources.keys() & reply.lines
                self.steps[position] = Step(*(sorted(Use(seen[i], sources[i], i) for i in of) for of in used))
                self.last_use.update(dict.fromkeys(chain(*used), position))
            held = self._shown(message)
            shown[_content(message)] = tuple(held)
            if position in recording.requests or message.checkpoint:
                told = (held - own).difference(sources)
                sources.update(dict.fromkeys(told, NO_SOURCE))
                self._told.update(dict.fromkeys(told, position))
            elif message.role in ("user", "tool"):
                sources.update(dict.fromkeys(held - own, position))
            else:
                own |= held.difference(sources)
            seen.update(dict.fromkeys(held, position))
        return shown


def _pages_of(message: Message) -> Iterator[str]:
    page, size = "", len(message.text) * _PAGE_TOKENS / max(1, message.tokens - message.hidden_tokens)
    for line in _LINE_END.split(message.text):
        if page and len(page) + len(line) > size:
            yield page
            page = ""
        page += line
    yield page


def _names_used(tokens: tuple[Token, ...], sources: dict[Item, int]) -> set[Item]:
    used: set[Item] = set()
    for _, path, names in tokens:
        if path in sources:
            used.add(path)
        else:
            used.update(names)
    return sources.keys() & used
