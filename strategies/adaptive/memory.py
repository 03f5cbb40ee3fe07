"""What has been said so far, passage by passage, and how each name, word and file has been used."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from harness.core.messages import Message, ToolCall

from .. import cues
from .passages import Piece, read

_TERM = re.compile(r"[A-Za-z0-9_]+(?:[./-][A-Za-z0-9_]+)*|[^\W\x00-\x7f]")
_PARTS = re.compile("[./]")
_ORDINARY = re.compile(r"[A-Za-z]?[a-z]*|[A-Z]+|\d{1,3}|[^\x00-\x7f]")
_NUMBERED = re.compile(r"(?<![\w./-])[a-zA-Z_./-]*+\d[\w./-]*+", re.ASCII)
_BLANK_OUT_SIGNS = bytes(ord(" ") if re.match(rb"[^\w./\x80-\xff-]", bytes([n])) else n for n in range(256))
_NOTHING = frozenset[str]()
_QUOTABLE_CHARS = 16
_OPENING_BYTES = 14
_NOT_A_SENTENCE = 0.3
_SUPERSEDED = 0.5


@dataclass(frozen=True, slots=True, eq=False)
class Sighting:
    """The message in which a passage was last seen."""

    at: int
    """In tokens from the start of the conversation."""
    tokens: int
    turn: int
    """How many requests the user had typed."""


@dataclass(slots=True, eq=False)
class Passage:
    piece: Piece
    seen: Sighting
    tokens: float
    lines: frozenset[str]
    names: frozenset[str]
    words: frozenset[str]
    opening: bytes
    """Its start with the numbers masked, which lines from one template share."""
    is_sentence: bool
    is_rule: bool
    order: int = 0
    salience: float = 0.0
    """As last worked out. It only falls, so this is an upper bound."""


class Memory:
    def __init__(self) -> None:
        self.position = self.turn = 0
        self.passages: dict[str, Passage] = {}
        self.name_seen_at: dict[str, int] = {}
        self.name_counts: Counter[str] = Counter()
        self.name_said_at: dict[str, int] = {}
        """By the agent or the user, and not only shown by a tool."""
        self.file_read_at: dict[str, int] = {}
        self.file_written_at: dict[str, int] = {}
        self.replaced_lines: set[str] = set()
        self._open_calls: dict[str | None, ToolCall] = {}
        self._word_counts: Counter[str] = Counter()
        self._opening_counts: Counter[bytes] = Counter()
        self._last_stated: dict[str, int] = {}
        self._order = 0

    def add(self, message: Message) -> None:
        self._open_calls.update((call.id, call) for call in message.tool_calls)
        pieces, replaced = read(message, self._open_calls.pop(message.tool_call_id, None))
        self.replaced_lines.update(map(str.strip, replaced))
        self.turn += cues.is_typed(message)
        seen = Sighting(self.position, message.tokens, self.turn)
        tokens_per_char = (message.tokens - message.hidden_tokens) / max(1, len(message.full_text))
        passages = [self._note(piece, seen, tokens_per_char) for piece in pieces]
        names = dict.fromkeys(chain.from_iterable(passage.names for passage in passages), self.position)
        self.name_seen_at |= names
        self.name_counts.update(names.keys())
        if message.role != "tool":
            self.name_said_at |= names
        for kind, files in ("read", self.file_read_at), ("written", self.file_written_at):
            files |= {piece.source: self.position for piece in pieces if piece.kind == kind}
        self.position += message.tokens

    def forget(self, passages: list[Passage]) -> None:
        for passage in passages:
            del self.passages[passage.piece.text]

    def salience(self, passage: Passage) -> float:
        """How much a passage looks like a statement to hold on to: two rare terms in a form seldom seen."""
        if len(passage.words) < 2:
            return 0.0
        counts, stated = self._word_counts, self._last_stated
        order = passage.order
        rarities = [
            counts[word] ** -0.5
            * (0.5 if word.isalpha() else 1)
            * (_SUPERSEDED if stated.get(word, 0) > order else 1)
            for word in passage.words
        ]
        rarities.sort()
        form = self._opening_counts[passage.opening] ** -0.5
        manner = (1 if passage.is_sentence else _NOT_A_SENTENCE) * (
            _NOT_A_SENTENCE if passage.piece.is_file else 1
        )
        return float((rarities[-1] + 2 * rarities[-2]) * form * manner)

    def _note(self, piece: Piece, seen: Sighting, tokens_per_char: float) -> Passage:
        self._order += 1
        passage = self.passages.pop(piece.text, None) or _analysed(piece, seen, tokens_per_char)
        self.passages[piece.text] = passage
        passage.seen, passage.order = seen, self._order
        if piece.is_file:
            passage.piece = piece
        self.replaced_lines -= passage.lines
        if passage.words:
            if "\n" not in piece.text:
                self._last_stated.update(dict.fromkeys(passage.words, self._order))
            self._word_counts.update(passage.words)
            self._opening_counts[passage.opening] += 1
            passage.salience = self.salience(passage)
        return passage


def _analysed(piece: Piece, seen: Sighting, tokens_per_char: float) -> Passage:
    text, is_sentence = piece.text, piece.is_sentence
    chunks = set(text.encode(errors="replace").translate(_BLANK_OUT_SIGNS).split())
    may_state = not (piece.is_file and "\n" in text)  # a block of a file is no statement
    return Passage(
        piece,
        seen,
        tokens=len(text) * tokens_per_char + 1,
        lines=frozenset([line for line in map(str.strip, text.splitlines()) if len(line) >= _QUOTABLE_CHARS]),
        names=_NOTHING.union(*map(_names_in, chunks)),
        words=_NOTHING.union(*map(_words_in, chunks)) if may_state else _NOTHING,
        opening=_NUMBERED.sub("0", text[:60]).encode(errors="replace")[:_OPENING_BYTES] if may_state else b"",
        is_sentence=is_sentence,
        is_rule=piece.kind == "user" and is_sentence and bool(cues.KEYWORD.search(text.lower())),
    )


@lru_cache(maxsize=1 << 17)
def _names_in(chunk: bytes) -> tuple[str, ...]:
    """Of terms such as `src/app.py` or `self.retry_limit`."""
    names = []
    for term in _TERM.findall(chunk.decode()):
        names += [part for part in _PARTS.split(term) if not _ORDINARY.fullmatch(part)]
        *folders, last = term.split("/")
        if folders:
            names.append(f"{folders[-1]}/{last}")
        if "." in last[-5:]:
            names.append(last)
    return tuple(names)


@lru_cache(maxsize=1 << 17)
def _words_in(chunk: bytes) -> tuple[str, ...]:
    parts = (part for term in _TERM.findall(chunk.decode()) for part in _PARTS.split(term.lower()))
    return tuple(part for part in parts if len(part) > 2 or not part.isalpha() or not part.isascii())
