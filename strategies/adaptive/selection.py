"""Choose the passages that are worth most for their size, and set them out under their sources."""

import heapq
import math
from collections.abc import Callable, Iterable
from functools import cache

from .memory import Memory, Passage

# Worth is in expected future uses, up to a common factor. Uses fall off with age as a power law.
_AGE_SCALE_TOKENS = 16_000
_FADE_POWER = 1.6
_RECENT, _RECENT_TOKENS = 3.0, 24_000  # code just read is often rewritten whole
_FILE_LINE = 8.0
_PROSE_LINE = 0.1
_NAME = 0.6
_NAME_USED_BEFORE = 4.0
_SALIENCE = 3.0
_PASSAGE_OVERHEAD = 4
_PINNED_SHARE, _STATEMENT_SHARE = 0.25, 0.7


class Selection:
    """A greedy cover: a name or line counts once, for the first passage that brings it."""

    def __init__(self, memory: Memory, before: int, budget: float, favour_files: bool) -> None:
        self._memory, self._left, self._favour_files = memory, budget, favour_files
        self._chosen: dict[Passage, None] = {}
        self._sources: set[str] = set()
        self._covered: set[str] = set()
        self._fresh: set[Passage] = set()
        self._candidates = []
        for passage in memory.passages.values():
            if passage.at < before:
                self._candidates.append(passage)
            else:  # it stays in the tail
                self._covered.update(passage.names, passage.lines)
        self._fade = cache(self._fade_since)
        self._name_worth = cache(self._worth_of_name)

    def choose(self, statement_tokens: int) -> list[Passage]:
        """The user's requests and rules, then statements, then code and names. Returns the rest."""
        memory, budget = self._memory, self._left
        requests = set().union(*memory.requests)
        pinned = [passage for passage in self._candidates if passage.is_rule or passage in requests]
        self._take(pinned, _PINNED_SHARE * budget, lambda p: math.inf if p in requests else p.salience)
        statements = min(statement_tokens, _STATEMENT_SHARE * budget)
        self._take(self._candidates, statements, lambda passage: passage.salience, self._refresh)
        return self._take(self._candidates, self._left, self._worth, self._refresh)

    def text(self) -> str:
        sections: dict[str, list[str]] = {}
        previous = None
        for passage in sorted(self._chosen, key=lambda passage: passage.order):
            piece = passage.piece
            lines = sections.setdefault(piece.source, [])
            if lines and piece.is_file and "\n" in piece.text and previous != passage.order - 1:
                lines.append("…")
            lines += (
                line for line in piece.text.splitlines() if line.strip() not in self._memory.replaced_lines
            )
            previous = passage.order
        return "\n".join(f"== {source} ==\n" + "\n".join(lines) for source, lines in sections.items())

    def _take(
        self,
        passages: Iterable[Passage],
        tokens: float,
        worth: Callable[[Passage], float],
        refresh: Callable[[Passage], None] | None = None,
    ) -> list[Passage]:
        """Worth only falls as others are chosen, so only the best candidate is ever scored again."""

        def rank(passage: Passage) -> tuple[float, int, Passage]:
            return -worth(passage) / (passage.tokens + _PASSAGE_OVERHEAD), -passage.order, passage

        heap = [rank(passage) for passage in passages if passage not in self._chosen]
        heapq.heapify(heap)
        stop = self._left - tokens
        while heap and self._left > stop:
            passage = heapq.heappop(heap)[-1]
            if refresh:
                refresh(passage)
            if heap and (again := rank(passage))[0] > 0.9 * heap[0][0] and again > heap[0]:
                heapq.heappush(heap, again)
            else:
                self._add(passage)
        return [passage for _, _, passage in heap]

    def _add(self, passage: Passage) -> None:
        source = passage.piece.source
        self._left -= passage.tokens + (0 if source in self._sources else len(source) / 3 + 3)
        self._chosen[passage] = None
        self._sources.add(source)
        self._covered.update(passage.names, passage.lines)

    def _refresh(self, passage: Passage) -> None:
        if passage not in self._fresh:
            self._fresh.add(passage)
            passage.salience = self._memory.salience(passage)

    def _worth(self, passage: Passage) -> float:
        piece, line = passage.piece, self._fade(passage.at)
        if piece.is_sentence:
            line *= _PROSE_LINE
        elif piece.is_file and self._favour_files:
            line = _FILE_LINE * (line + 2 * self._fade(self._memory.file_touched_at[piece.source])) / 3
        if not piece.is_sentence and self._memory.position - passage.at < _RECENT_TOKENS:
            line *= _RECENT
        lines = len(passage.lines - self._covered - self._memory.replaced_lines)
        names = math.fsum(map(self._name_worth, passage.names - self._covered))
        return line * lines + names + _SALIENCE * passage.salience

    def _fade_since(self, at: int) -> float:
        return math.pow(1 + (self._memory.position - at) / _AGE_SCALE_TOKENS, -_FADE_POWER)

    def _worth_of_name(self, name: str) -> float:
        used = _NAME_USED_BEFORE if name in self._memory.names_used else 1
        return _NAME * used * math.sqrt(self._fade(self._memory.name_seen_at[name]))
