"""Whether a text quotes a request or a to-do: by runs of its words, which a list of words does not have."""

import re
import unicodedata
from collections.abc import Iterator, Set
from typing import NamedTuple

Run = tuple[str, ...]

_HAN = "\u3040-\u30ff\u3400-\u9fff"  # written without blanks, so each character is a word
_WORD = re.compile(rf"[{_HAN}]|[^\W{_HAN}]+(?:'t\b)?")
_DECISIVE = re.compile(r".*(?:[\d_]|n't)|(?:not|never|no|不|别|勿)$")
_OPENING_WORDS = 40


def words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", text).replace("’", "'").replace("\\n", " ").casefold()
    return _WORD.findall(plain)


def runs(row: list[str], length: int) -> Iterator[Run]:
    return zip(*(row[start:] for start in range(length)), strict=False)


class Phrase(NamedTuple):
    """The opening words of a text."""

    words: tuple[str, ...]
    runs: tuple[Run, ...]

    @classmethod
    def of(cls, text: str, length: int) -> "Phrase":
        opening = words(text[: 100 * _OPENING_WORDS])[:_OPENING_WORDS]
        return cls(tuple(opening), tuple(runs(opening, length)))

    def is_in(self, found: Set[Run], shared: Set[Run]) -> bool:
        """`found` has a text's runs of two and of three words. The `shared` ones are another phrase's too.

        Half of its own runs must be there, and within them no number, identifier or negation may differ.
        """
        own = [run for run in self.runs if run not in shared] or self.runs
        if 2 * sum(run in found for run in own) < len(own):
            return False
        hits = [at for at, run in enumerate(self.runs) if run in found]
        row = self.words[max(0, hits[0] - 1) : hits[-1] + len(self.runs[0]) + 1]
        return all(
            row[at - 1 : at + 1] in found or row[at : at + 2] in found
            for at, word in enumerate(row)
            if _DECISIVE.match(word)
        )
