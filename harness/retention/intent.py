"""Score what a summary is for: are the latest requests and the open to-dos still held?"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from harness.core.messages import Message
from harness.events import Loss
from harness.formats.intent import Todos, typed_text
from harness.recordings.recording import Recording
from harness.retention.phrases import Phrase, Run, runs, words

LATEST_REQUESTS = 10
_SHORTEST_REQUEST = 4
"""In words. A shorter one, such as "yes, go on", means nothing without what it answers."""


class Wanted(NamedTuple):
    text: str
    phrase: Phrase
    place: Loss


class Held(NamedTuple):
    total: int
    lost: list[Wanted]


class Intent:
    """What was wanted at each point of a recording. Built once for each recording."""

    def __init__(self, recording: Recording) -> None:
        self._positions: list[int] = []
        self._requests: list[Wanted] = []
        self._lists: dict[int, list[Wanted]] = {-1: []}
        """The open to-dos, by the position of the message that changed them."""
        self._found: dict[bytes, frozenset[Run]] = {}
        todos, listed = Todos(), list[str]()
        for position, message in enumerate(recording.messages):
            if (text := recording.requests.get(position)) and len(
                (phrase := Phrase.of(text, 3)).words
            ) >= _SHORTEST_REQUEST:
                self._positions.append(position)
                self._requests.append(Wanted(text, phrase, Loss("request", position)))
            todos.take(message)
            if todos.open != listed:
                listed = todos.open
                self._lists[position] = [
                    Wanted(task, phrase, Loss("to-do", position, at))
                    for at, task in enumerate(listed)
                    if (phrase := Phrase.of(task, 2)).runs
                ]
        self._listed_at = list(self._lists)
        every = [*self._requests, *(todo for some in self._lists.values() for todo in some)]
        self._sought = frozenset(run for one in every for n in (2, 3) for run in runs([*one.phrase.words], n))

    def requests(self, position: int, context: Sequence[Message]) -> Held:
        """Of the latest before `position`, whether or not an earlier compaction lost them."""
        end = bisect_left(self._positions, position)
        return self._held(self._requests[max(0, end - LATEST_REQUESTS) : end], context)

    def todos(self, position: int, context: Sequence[Message]) -> Held:
        return self._held(self._lists[self._listed_at[bisect_left(self._listed_at, position) - 1]], context)

    def _held(self, wanted: list[Wanted], context: Sequence[Message]) -> Held:
        if not wanted:
            return Held(0, [])
        uses = Counter(run for phrase in {one.phrase for one in wanted} for run in set(phrase.runs))
        shared = {run for run, count in uses.items() if count > 1}
        # A file or a search result that happens to have the words is not the user speaking.
        spoken = [m for m in context if m.role != "tool" or m.origin == "strategy"]
        lost = wanted
        for message in sorted(spoken, key=lambda message: message.role != "user"):  # the likeliest first
            if lost and (found := self._runs_in(message)):
                lost = [one for one in lost if not one.phrase.is_in(found, shared)]
        return Held(len(wanted), lost)

    def _runs_in(self, message: Message) -> frozenset[Run]:
        if message.digest not in self._found:
            row = words(f"{typed_text(message)}\n{message.full_text}")
            pairs = self._sought.intersection(runs(row, 2))
            self._found[message.digest] = pairs | self._sought.intersection(runs(row, 3) if pairs else ())
        return self._found[message.digest]
