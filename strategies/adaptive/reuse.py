"""How likely the agent is to write a line or a name again, by weights that are fitted to real logs."""

import math
from functools import cache, lru_cache
from importlib.resources import files

import msgspec

from .memory import Memory, Passage, Sighting
from .passages import FILE_KINDS, Kind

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
        self._by_origin: dict[tuple[Kind, str, Sighting], float] = {}

    def of_line(self, passage: Passage) -> float:
        """For each line of the passage."""
        if (origin := (passage.piece.kind, passage.piece.source, passage.seen)) not in self._by_origin:
            self._by_origin[origin] = _chance("line", self._origin_signs(*origin))
        return self._by_origin[origin] * _text_chance(*self._text(passage))

    def of_name(self, name: str) -> float:
        return _name_chance(*self._name(name))

    def line_signs(self, passage: Passage) -> Signs:
        origin = self._origin_signs(passage.piece.kind, passage.piece.source, passage.seen)
        return origin | _text_signs(*self._text(passage))

    def name_signs(self, name: str) -> Signs:
        return _name_signs(*self._name(name))

    def _text(self, passage: Passage) -> tuple[bool, int]:
        return passage.is_sentence, len(self._memory.name_said_at.keys() & passage.names)

    def _name(self, name: str) -> tuple[int, int, bool]:
        memory = self._memory
        age = memory.position - memory.name_seen_at[name]
        return age, memory.name_counts[name], name in memory.name_said_at

    def _origin_signs(self, kind: Kind, source: str, seen: Sighting) -> Signs:
        memory, is_file = self._memory, kind in FILE_KINDS
        signs = {
            "base": 1,
            "age": _aged(memory.position - seen.at),
            "earlier task": seen.turn < memory.turn,
            "task begins": self._at_request,
            "nothing written yet": not memory.file_written_at,
        }
        if kind == "output" or (is_file and not self._favour_files):
            return signs
        if is_file:
            written = memory.file_written_at.get(source, 0)
            signs |= {
                "file idle": _aged(memory.position - max(written, memory.file_read_at.get(source, 0))),
                "file written since": written > seen.at,
                "file named since": memory.name_said_at.get(source.rpartition("/")[2], 0) > seen.at,
                "file is prose": source.endswith(_PROSE_FILES),
            }
        return signs | {kind: 1}


def _name_signs(age: int, messages: int, was_said: bool) -> Signs:
    return {"base": 1, "age": _aged(age), "messages": math.log(messages), "said": was_said}


def _text_signs(is_sentence: bool, names_said: int) -> Signs:
    return {"sentence": is_sentence, "names said": math.log1p(names_said)}


def _aged(tokens: int) -> float:
    return math.log1p(tokens / _AGE_UNIT_TOKENS)


@lru_cache(4096)
def _name_chance(age: int, messages: int, was_said: bool) -> float:
    return _chance("name", _name_signs(age, messages, was_said))


@cache
def _text_chance(is_sentence: bool, names_said: int) -> float:
    return _chance("line", _text_signs(is_sentence, names_said))


def _chance(item: str, signs: Signs) -> float:
    weights = _weights()[item]
    return math.exp(sum(weights[sign] * value for sign, value in signs.items()))


@cache
def _weights() -> dict[str, Signs]:
    return msgspec.yaml.decode((files(__package__) / "weights.yaml").read_bytes(), type=dict[str, Signs])
