"""Follow the planted facts through one replay."""

from bisect import bisect_left
from collections.abc import Sequence

from harness.messages import Message
from harness.recording import Recording
from harness.retention.events import Source
from harness.retention.facts import FactSheet, FactState


class AnswerKey:
    """A recording's facts, and where it states their current values. Built once for each recording."""

    def __init__(self, recording: Recording) -> None:
        self.facts = recording.facts
        self._messages = recording.messages
        self._sheet = FactSheet(recording.facts)
        self._stated: dict[int, list[int]] = {}
        for position, message in enumerate(recording.messages if self.facts else ()):
            for fact, current in sorted(self._sheet.statements(message)):
                if current:
                    self._stated.setdefault(fact, []).append(position)

    def judge(self, messages: Sequence[Message]) -> dict[int, FactState]:
        return self._sheet.judge(messages) if self.facts else {}

    def last_stated(self, before: int) -> dict[int, int]:
        """For each fact whose current value has arrived, the position of its newest statement."""
        return {
            fact: positions[bisect_left(positions, before) - 1]
            for fact, positions in self._stated.items()
            if positions[0] < before
        }

    def source(self, fact: int) -> Source:
        return self._messages[self._stated[fact][0]].role if fact in self._stated else "unstated"

    def evicted(self, messages: Sequence[Message]) -> list[int]:
        """The facts of which the context holds no original statement."""
        present = {message.digest for message in messages}
        return [
            fact
            for fact, positions in self._stated.items()
            if present.isdisjoint(self._messages[position].digest for position in positions)
        ]

    def wording(self, fact: int) -> str:
        return f"{self.facts[fact].subject}: {self.facts[fact].value}"
