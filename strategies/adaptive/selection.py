"""Choose the passages that are worth more than they cost to keep, and set them out under their sources."""

import heapq
import math
from collections.abc import Callable, Iterable
from functools import cache

from .memory import Memory, Passage
from .reuse import Reuse

_NAME = 0.5
"""A lost name, in lost lines. One search brings it back, with less text."""
_PASSAGE_OVERHEAD = 4
_RULE_SHARE, _STATEMENT_SHARE = 0.15, 0.7


class Selection:
    """A greedy cover: a name or line counts once, for the first passage that brings it."""

    def __init__(self, memory: Memory, reuse: Reuse, before: int, most: float, shown: str) -> None:
        """Of what lies `before` this position, it takes at `most` so many tokens.

        `shown` has those of the user's words that stay anyway.
        """
        self._memory, self._most = memory, most
        self.tokens = 0.0
        self._chosen: dict[Passage, None] = {}
        self._sources: set[str] = set()
        self._covered = set(memory.replaced_lines)
        self._candidates = []
        for passage in memory.passages.values():
            is_shown = passage.piece.kind == "user" and passage.piece.text in shown
            if passage.seen.at < before and not is_shown:
                self._candidates.append(passage)
            else:  # it stays as it is
                self._covered.update(passage.names, passage.lines)
        self._of_line, self._of_name = cache(reuse.of_line), cache(reuse.of_name)
        self._salience = cache(memory.salience)

    def take_statements(self, tokens: float) -> None:
        """The user's rules, then values and decisions. They have no price, since few can be fetched."""
        rules = [passage for passage in self._candidates if passage.is_rule]
        self._take_salient(rules, _RULE_SHARE * self._most)
        self._take_salient(self._candidates, min(tokens, _STATEMENT_SHARE * self._most))

    def take_likely(self, least: float) -> None:
        """Each passage that saves at `least` this many losses for each of its tokens."""
        self._take(self._candidates, self._most, self._losses, self._losses, least)

    @property
    def left_out(self) -> list[Passage]:
        return [passage for passage in self._candidates if passage not in self._chosen]

    def expected_losses(self) -> float:
        left_out, covered = self.left_out, self._covered
        names = set().union(*(passage.names for passage in left_out)) - covered
        lines = math.fsum(self._of_line(passage) * len(passage.lines - covered) for passage in left_out)
        return lines + _NAME * math.fsum(map(self._of_name, names))

    def sections(self, before: int) -> dict[str, list[str]]:
        """The lines under each heading."""
        sections: dict[str, list[str]] = {}
        replaced, previous = self._memory.replaced_lines, None
        for passage in sorted(self._chosen, key=lambda passage: passage.order):
            if passage.seen.at < before:
                piece = passage.piece
                lines = sections.setdefault(piece.source, [])
                if lines and piece.is_file and "\n" in piece.text and previous != passage.order - 1:
                    lines.append("…")
                lines += (line for line in piece.text.splitlines() if line.strip() not in replaced)
                previous = passage.order
        return sections

    def _take_salient(self, passages: list[Passage], tokens: float) -> None:
        stated = (passage for passage in passages if passage.salience)
        self._take(stated, tokens, lambda passage: passage.salience, self._salience, 0.0)

    def _take(
        self,
        passages: Iterable[Passage],
        tokens: float,
        bound: Callable[[Passage], float],
        worth: Callable[[Passage], float],
        least: float,
    ) -> None:
        """Worth only falls from its `bound`, so only the best candidate is ever scored again."""

        def rank(passage: Passage, value: float) -> tuple[float, int, Passage]:
            return -value / (passage.tokens + _PASSAGE_OVERHEAD), -passage.order, passage

        heap = [rank(passage, bound(passage)) for passage in passages if passage not in self._chosen]
        heapq.heapify(heap)
        stop = min(self._most, self.tokens + tokens)
        while heap and self.tokens < stop and -heap[0][0] >= least:
            passage = heapq.heappop(heap)[-1]
            again = rank(passage, worth(passage))
            if heap and again[0] > 0.9 * heap[0][0] and again > heap[0]:
                heapq.heappush(heap, again)
            else:
                self._add(passage)

    def _add(self, passage: Passage) -> None:
        source = passage.piece.source
        self.tokens += passage.tokens + (0 if source in self._sources else len(source) / 3 + 3)
        self._chosen[passage] = None
        self._sources.add(source)
        self._covered.update(passage.names, passage.lines)

    def _losses(self, passage: Passage) -> float:
        lines = self._of_line(passage) * len(passage.lines - self._covered)
        return lines + _NAME * math.fsum(map(self._of_name, passage.names - self._covered))
