"""How likely the agent is to write a line or a name again, by weights that are fitted to real logs."""

import math
from functools import cache
from importlib.resources import files

import msgspec

from .memory import Memory, Passage, Sighting
from .passages import Kind

HORIZON_TOKENS = 80_000
"""A chance is that of a use before the conversation has grown by this much."""
_AGE_UNIT_TOKENS = 8000
_PROSE_FILES = (".md", ".txt", ".rst")

Signs = dict[str, float]
"""What a chance is worked out from: it is e to the sum of each sign times its weight."""


class Reuse:
    """As seen at one point of a conversation."""

    def __init__(self, memory: Memory, at_request: bool, favour_files: bool = True) -> None:
        self._memory, self._at_request, self._favour_files = memory, at_request, favour_files
        self._of_origin = cache(lambda *origin: _chance("line", self._origin_signs(*origin)))
        self._of_text = cache(lambda *text: _chance("line", _text_signs(*text)))
        self._of_name = cache(lambda *name: _chance("name", self._name_signs(*name)))

    def of_line(self, passage: Passage) -> float:
        """For each line of the passage."""
        return self._of_origin(*_origin(passage)) * self._of_text(*self._text(passage))

    def of_name(self, name: str) -> float:
        return self._of_name(*self._name(name))

    def line_signs(self, passage: Passage) -> Signs:
        return self._origin_signs(*_origin(passage)) | _text_signs(*self._text(passage))

    def name_signs(self, name: str) -> Signs:
        return self._name_signs(*self._name(name))

    def _text(self, passage: Passage) -> tuple[bool, int]:
        return passage.is_sentence, len(self._memory.name_said_at.keys() & passage.names)

    def _name(self, name: str) -> tuple[int, int, bool]:
        memory = self._memory
        return memory.name_seen_at[name], memory.name_counts[name], name in memory.name_said_at

    def _origin_signs(self, kind: Kind, source: str, seen: Sighting) -> Signs:
        memory, is_file = self._memory, kind in ("read", "written")
        signs = {
            "base": 1,
            "age": self._age(seen.at),
            "earlier task": seen.turn < memory.turn,
            "task begins": self._at_request,
            "nothing written yet": not memory.file_written_at,
        }
        if kind == "output" or (is_file and not self._favour_files):
            return signs
        if is_file:
            written = memory.file_written_at.get(source, 0)
            signs |= {
                "file idle": self._age(max(written, memory.file_read_at.get(source, 0))),
                "file written since": written > seen.at,
                "file named since": memory.name_said_at.get(source.rpartition("/")[2], 0) > seen.at,
                "file is prose": source.endswith(_PROSE_FILES),
            }
        return signs | {kind: 1}

    def _name_signs(self, seen_at: int, messages: int, was_said: bool) -> Signs:
        return {"base": 1, "age": self._age(seen_at), "messages": math.log(messages), "said": was_said}

    def _age(self, at: int) -> float:
        return math.log1p((self._memory.position - at) / _AGE_UNIT_TOKENS)


def _origin(passage: Passage) -> tuple[Kind, str, Sighting]:
    return passage.piece.kind, passage.piece.source, passage.seen


def _text_signs(is_sentence: bool, names_said: int) -> Signs:
    return {"sentence": is_sentence, "names said": math.log1p(names_said)}


def _chance(item: str, signs: Signs) -> float:
    weights = _weights()[item]
    return math.exp(sum(weights[sign] * value for sign, value in signs.items()))


@cache
def _weights() -> dict[str, Signs]:
    return msgspec.yaml.decode((files(__package__) / "weights.yaml").read_bytes(), type=dict[str, Signs])
