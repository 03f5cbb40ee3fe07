"""What is worked out once for a recording, and freed with it."""

import weakref
from functools import cached_property

from harness.recordings.recording import Recording
from harness.retention.hindsight import Hindsight
from harness.retention.intent import Intent
from harness.retention.planted import AnswerKey


class Indexes:
    """Built on first use, and shared by every replay of a recording."""

    def __init__(self, recording: Recording) -> None:
        self._recording = weakref.proxy(recording)
        self.key = AnswerKey(recording)

    @cached_property
    def hindsight(self) -> Hindsight:
        return Hindsight(self._recording)

    @cached_property
    def intent(self) -> Intent:
        return Intent(self._recording)


_INDEXES: weakref.WeakKeyDictionary[Recording, Indexes] = weakref.WeakKeyDictionary()


def indexes(recording: Recording) -> Indexes:
    if recording not in _INDEXES:
        _INDEXES[recording] = Indexes(recording)
    return _INDEXES[recording]
