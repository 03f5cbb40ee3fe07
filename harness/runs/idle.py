"""Most runs on real logs never reach their threshold. They are all the same, so one stands for the rest."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

from harness.events import Event
from harness.recordings.recording import Recording

_IDLE: WeakKeyDictionary[Recording, dict[str, list[Event]]] = WeakKeyDictionary()


def unless_idle(
    recording: Recording, accounting: str, acts_from: int, replay: Callable[[], list[Event]]
) -> list[Event]:
    """`accounting` stands for all that such a run depends on, and `acts_from` is the strategy's."""
    if recording.total_tokens >= acts_from:
        return replay()
    known = _IDLE.setdefault(recording, {})
    if accounting not in known:
        known[accounting] = replay()
    return known[accounting]
