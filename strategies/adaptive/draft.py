"""The checkpoint that would replace the history now, and what that is expected to cost."""

from .agenda import Agenda, Sections
from .memory import Memory
from .prices import Prices
from .reuse import Reuse
from .selection import Selection

_PREFACE = (
    "Word-for-word excerpts, by source and oldest first, so a later line overrides an earlier one. "
    "Earlier requests may be done. Files are shown in part: read one again before you rewrite it.\n"
)
_NOTE, _OPENED = "The agent's note to itself, a few steps ago", "Other files that the agent opened"
_AGENDA_SHARE, _CHARS_A_TOKEN = 0.4, 3
_MAX_POINTERS, _ROOM_A_POINTER = 30, 400


class Draft:
    def __init__(self, memory: Memory, agenda: Agenda, reuse: Reuse, before: int, room: float) -> None:
        """Of what lies `before` this position in the memory, in no more than `room` tokens."""
        self._memory, self._room = memory, room
        self._agenda = agenda.sections(_AGENDA_SHARE * room * _CHARS_A_TOKEN)
        shown = "\n".join(line for lines in self._agenda.values() for line in lines).replace("\n  ", "\n")
        self._agenda_tokens = len(shown) / _CHARS_A_TOKEN
        self._selection = Selection(memory, reuse, before, room - self._agenda_tokens, shown)

    @property
    def tokens(self) -> float:
        return self._agenda_tokens + self._selection.tokens

    def fill(self, statement_tokens: int, prices: Prices) -> float:
        """Returns the expected price of missing what is left out."""
        self._selection.take_statements(statement_tokens)
        self._selection.take_likely(prices.keeping / prices.loss)
        return prices.loss * self._selection.expected_losses()

    def text(self, before: int, note: str | None) -> str:
        """From `before` on, the messages themselves stay."""
        excerpts = self._selection.sections(before)
        sections: Sections = {_OPENED: self._pointers(excerpts, before), _NOTE: [note] if note else []}
        sections = self._agenda | excerpts | sections
        parts = (f"== {title} ==\n" + "\n".join(lines) for title, lines in sections.items() if lines)
        return _PREFACE + "\n".join(parts)

    def commit(self, before: int) -> None:
        self._memory.forget([one for one in self._selection.left_out if one.seen.at < before])

    def _pointers(self, excerpts: Sections, before: int) -> list[str]:
        touched = self._memory.file_read_at | self._memory.file_written_at
        gone = [path for path, at in touched.items() if at < before and path not in excerpts]
        gone.sort(key=touched.__getitem__, reverse=True)
        return gone[: min(_MAX_POINTERS, int(self._room / _ROOM_A_POINTER))]
