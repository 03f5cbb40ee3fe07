"""Whether a value in a passage belongs to a subject in it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .words import CONNECTIVES, DENIALS, NEUTRAL, Word, stems

REACH = 24
"""The most words between a value and the nearest word of its subject."""
_LINKS = CONNECTIVES | {"than"}
_FORMERLY = stems("from was previously formerly 从 由 原")
_TOWARDS = stems("to 改 为 成 到")


@dataclass(frozen=True)
class Mention:
    """A value at `words[start:end]`. The words before `line` are headings."""

    words: Sequence[Word]
    line: int
    start: int
    end: int

    @property
    def value(self) -> Word:
        return self.words[self.start]

    def is_asserted(self) -> bool:
        """It is not a piece of a longer identifier, nor denied, nor shown being replaced."""
        before = [word for word in self.words[max(0, self.start - 2) : self.start] if self._in_clause(word)]
        if before and before[-1].text in _LINKS:
            before.pop()
        denied = bool(before) and before[-1].text in DENIALS
        return not (denied or self._continues(self.start) or self._continues(self.end) or self._is_former())

    def locate(self, subject: frozenset[str]) -> list[int] | None:
        """Where the subject's words stand nearest to the value, in order. None if one is missing."""
        found: dict[str, int] = {}
        for at, word in enumerate(self.words):
            usable = word.text in subject and not self.start <= at < self.end
            if usable and (word.text not in found or self._distance(at) < self._distance(found[word.text])):
                found[word.text] = at
        return sorted(found.values()) if len(found) == len(subject) else None

    def belongs_to(self, subject: list[int], history: frozenset[str]) -> bool:
        """`history` has the words of all the fact's values, which may stand between the two."""
        nearest = min(subject, key=lambda at: abs(at - self.start))
        between = range(self.end, nearest) if nearest > self.start else range(nearest + 1, self.start)
        return (
            len(between) <= REACH
            and not self._is_part_of_identifier(subject)
            and not any(self._competes(at, subject, history) for at in between)
            and not self._has_other_owner(subject)
            and self._looks_back(subject[0])
            and (subject[-1] < self.start or self._looks_ahead(subject, history))
        )

    def prefers(self, rival: list[int], subject: list[int]) -> bool:
        """The rival's name is the fuller one, or stands nearer to the value."""
        theirs, ours = set(rival) - set(subject), set(subject) - set(rival)
        if not theirs or not ours:
            return (
                bool(theirs) and max(map(self._distance, theirs))[0] <= max(map(self._distance, subject))[0]
            )
        if self.value.shape == "status" and len(ours) == len(subject):  # one status may cover a whole list
            return False
        return min(map(self._distance, theirs)) < min(map(self._distance, ours))

    def _distance(self, at: int) -> tuple[int, bool, int]:
        """The value's own clause is nearest, then what came before it."""
        word, ahead = self.words[at], at > self.start
        return (0 if self._in_clause(word) else 1 + ahead, ahead, abs(at - self.start))

    def _in_clause(self, word: Word) -> bool:
        return self.value.clause <= word.clause <= self.words[self.end - 1].clause

    def _continues(self, at: int) -> bool:
        return at < len(self.words) and self.words[at].joined

    def _is_foreign(self, at: int, subject: list[int]) -> bool:
        return at not in subject and not self.start <= at < self.end and self.words[at].text not in NEUTRAL

    def _is_part_of_identifier(self, subject: list[int]) -> bool:
        """MAX_RETRY is not named by MAX_RETRY_DELAY."""
        joined = [at - 1 for at in subject if at and self._continues(at)]
        joined += [at + 1 for at in subject if self._continues(at + 1)]
        return any(self._is_foreign(at, subject) for at in joined)

    def _is_former(self) -> bool:
        """The 5 of "from 5 to 7", "5 -> 7" and "7 (was 5)"."""
        before, after = self.words[max(0, self.start - 2) : self.start], self.words[self.end : self.end + 3]
        if after and after[0].after == "change" and after[0].shape == self.value.shape != "word":
            return True
        if not before or before[-1].text not in _FORMERLY:
            return False
        in_aside = not self._in_clause(before[0]) and before[0].shape == self.value.shape == "number"
        return in_aside or (len(after) > 1 and after[0].text in _TOWARDS and before[-1].text != "was")

    def _competes(self, at: int, subject: list[int], history: frozenset[str]) -> bool:
        """Another value of the same sort, other than the start of a change or a number in an aside."""
        word = self.words[at]
        if word.shape != self.value.shape or word.shape in ("word", "name") or at in subject:
            return False
        if word.joined or self._continues(at + 1):
            return False
        if at > self.start:
            return True
        if self.value.after == "change" or self.words[at - 1].text in _FORMERLY:
            return False
        own_clauses = {self.value.clause, *(self.words[place].clause for place in subject)}
        labelled = self.words[at - 1].clause == word.clause and self._is_foreign(at - 1, subject)
        in_aside = word.shape == "number" and labelled and word.clause not in own_clauses
        later = (place for place in range(at, self.start) if self.words[place].clause != word.clause)
        return not (in_aside or word.text in history) or any(
            self._is_foreign(place, subject) for place in later
        )

    def _has_other_owner(self, subject: list[int]) -> bool:
        """Something else is named on the way from the subject to the value."""
        words, first = self.words, subject[0]
        if self._in_clause(words[first]) or first > self.start:
            return self._names_another(range(first + 1, subject[-1]), subject)
        own = [at for at in range(first, self.start) if self._in_clause(words[at])]
        foreign = [at for at in own if self._is_foreign(at, subject)]
        here = {words[at].text for at in subject if self._in_clause(words[at])}
        if here:  # "Orion limit 5, vega limit 7" repeats the subject's end under another start
            taken = any(word.text in here for word in words[max(first, self.line) : self.start - len(own)])
        else:  # the value comes under a label of its own, or in a sentence about something else
            new_sentence = subject[-1] >= self.line and words[subject[-1]].sentence != self.value.sentence
            taken = self.value.after == "label" or new_sentence
        shared_status = self.value.shape == "status" and not here and not taken
        route = [at for at in range(self.line + 1, self.start) if words[at].clause > words[first].clause]
        if (
            own and own[0] in subject and words[own[0]].shape == "name"
        ):  # capitals mark labels here, not names
            route = [at for at in route if at in own or words[at].shape != "name"]
        return bool(foreign and taken) or (not shared_status and self._names_another(route, subject))

    def _names_another(self, places: Iterable[int], subject: list[int]) -> bool:
        """A name or id that could take the place of the subject's own."""
        shapes = {self._identity(at) for at in subject} - {"word"}
        return any(self._is_foreign(at, subject) and self._identity(at) in shapes for at in places)

    def _identity(self, at: int) -> str:
        word = self.words[at]
        return "id" if word.shape == "number" and word.joined else word.shape

    def _looks_back(self, first: int) -> bool:
        """A status that labels what follows ("done: B") says nothing of what came before."""
        labels = self.end < len(self.words) and self.words[self.end].after == "label"
        return not (self.value.shape == "status" and labels and first < self.start) or self._in_clause(
            self.words[first]
        )

    def _looks_ahead(self, subject: list[int], history: frozenset[str]) -> bool:
        """A value may come first, if it is not spoken for and the subject is not given one of its own."""
        words, last = self.words, subject[-1]
        clause = [at for at in range(last + 1, len(words)) if words[at].clause == words[last].clause]
        if (
            self.value.shape == "status" and self.start < self.line
        ):  # a heading yields to the line's own status
            return all(word.shape != "status" for word in words[self.line :])
        if any(self._competes(at, subject, history) for at in clause):
            return False
        if self._in_clause(words[last]):
            return True
        if subject[0] < self.start or (
            self.start >= self.line and words[last].sentence != self.value.sentence
        ):
            return False
        own = [at for at, word in enumerate(words) if self._in_clause(word) and self._is_foreign(at, subject)]
        if self.value.shape == "status":
            return all(at > self.start for at in own)
        return not own and words[last].clause <= words[self.end - 1].clause + 2
