"""What the recorded future shows the agent to have needed: an index built once for each recording."""

import json
from functools import cache
from itertools import chain
from typing import NamedTuple

from harness.messages import Message
from harness.recording import Recording
from harness.retention import items
from harness.retention.items import Item, LineFinder, Token


class Use(NamedTuple):
    """The agent wrote an item that first came from a user or a tool."""

    seen: int
    """The position of the newest earlier message that holds it."""
    source: int
    """The position of the newest earlier user or tool message that holds it."""
    item: Item


class Step(NamedTuple):
    """The uses in one reply, longest unseen first."""

    names: list[Use]
    lines: list[Use]


class Hindsight:
    def __init__(self, recording: Recording) -> None:
        self.steps: dict[int, Step] = {}
        """By the position of the reply."""
        self.last_use: dict[Item, int] = {}
        self._read = cache(items.read_token)

        messages = recording.messages
        texts = [items.plain_text(message) for message in messages]
        written = {
            position: items.written_lines(texts[position])
            for position, message in enumerate(messages)
            if message.role == "assistant"
        }
        self._lines = LineFinder(chain.from_iterable(written.values()))
        shown = self._index(recording, texts, written)
        self._needed = frozenset(self.last_use)
        self._held = {
            message.digest: self._needed & held for message, held in zip(messages, shown, strict=True)
        }

    def held_by(self, message: Message) -> frozenset[Item]:
        """The items in a message that the agent needs at some point."""
        if (held := self._held.get(message.digest)) is not None:
            return held
        text = items.plain_text(message)
        return self._needed.intersection(self._shown(text, self._tokens(text)))

    def _tokens(self, text: bytes) -> list[Token]:
        return list(map(self._read, items.tokens(text)))

    def _shown(self, text: bytes, tokens: list[Token]) -> set[Item]:
        return self._lines.find(text).union([name for token in tokens for name in token.shows])

    def _index(
        self, recording: Recording, texts: list[bytes], written: dict[int, set[Item]]
    ) -> list[set[Item]]:
        """Note each reply's uses, and return the items that each message shows."""
        schemas = items.plain_text(Message("system", json.dumps(recording.tools)))
        own = self._shown(schemas, self._tokens(schemas))  # the agent had these before anyone told it
        seen: dict[Item, int] = {}
        sources: dict[Item, int] = {}
        shown = []
        for position, (message, text) in enumerate(zip(recording.messages, texts, strict=True)):
            tokens = self._tokens(text)
            if message.role == "assistant":
                used = _names_used(tokens, sources), written[position] & sources.keys()
                self.steps[position] = Step(*(sorted(Use(seen[i], sources[i], i) for i in of) for of in used))
                self.last_use.update(dict.fromkeys(chain(*used), position))
            held = self._shown(text, tokens)
            shown.append(held)
            if message.role in ("user", "tool"):
                sources.update(dict.fromkeys(held - own, position))
            else:
                own |= held.difference(sources)
            seen.update(dict.fromkeys(held, position))
        return shown


def _names_used(tokens: list[Token], sources: dict[Item, int]) -> set[Item]:
    used: set[Item] = set()
    for _, path, names in tokens:
        if path in sources:
            used.add(path)
        else:
            used.update(names)
    return sources.keys() & used
