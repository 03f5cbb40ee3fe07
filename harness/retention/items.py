"""Find names and quoted lines in a message.

An item is UTF-8 bytes, which split faster than `str`. A name is ASCII without blanks, and no line is.
"""

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, pairwise
from string import ascii_letters, ascii_lowercase, digits
from typing import NamedTuple

from harness.core.messages import Message

Item = bytes

SHORTEST_LINE, LONGEST_LINE = 20, 1000

_WORD = (ascii_letters + digits + "_").encode()
_LOWER_CASE = ascii_lowercase.encode()
_TO_TOKENS = bytes(
    byte if byte in _WORD + b"./-" else ord("/" if byte == ord("\\") else " ") for byte in range(256)
)
_TO_BLANKS = bytes.maketrans(b"\t\r", b"  ")
_BLANKS = re.compile(rb"  +")
# Any run of backslashes, so that text reads the same however often it was escaped.
_ESCAPE = re.compile(r'\\\\*+(?:([nrt"])|u([0-9a-fA-F]{4}))?')
_ESCAPED = {"n": "\n", "r": " ", "t": " ", '"': '"', None: "\\"}
_WRITTEN_LINE = re.compile(rb"\n[ *>+-]*+(?:\d++[.)] )?+([^\n]{%d,}+)" % SHORTEST_LINE)
_LETTERS = re.compile(r"[^\W\d_]{2}")

_EXTENSIONS = (
    b"c cc cfg com conf cpp cs css csv dart db dev docx env ex go gradle h hpp html ini io ipynb java jpg "
    b"js json jsonl jsx kt lock lua md mdx mjs mod net org pdf php png proto py pyi rb rs rst scala scss sh "
    b"sql sum svg swift tf toml ts tsv tsx txt vue xlsx xml yaml yml zip"
)
_FILE_OR_VERSION = re.compile(rb".+\.(?:%s)|v?\d++(?:\.\d++){2,}" % _EXTENSIONS.replace(b" ", b"|"))
_IDENTIFIER = re.compile(rb"[A-Za-z\d]_|_[A-Za-z]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}")
_ID = re.compile(rb"[A-Za-z]-?\d{3}|\d[A-Za-z]++\d|[A-Za-z]\d\d++[A-Za-z]|\d{3}(?!000)\d{3}|\d{4}-\d")


def is_line(item: Item) -> bool:
    return b" " in item or not item.isascii()


def plain_text(message: Message) -> bytes:
    """The text and the values of call arguments, with escapes undone and runs of blanks made one."""
    values = chain.from_iterable(_values(call.arguments) for call in message.tool_calls)
    text = _ESCAPE.sub(_unescape, "\n".join(["", message.text, *values, ""]))
    return _BLANKS.sub(b" ", text.encode(errors="replace").translate(_TO_BLANKS)).replace(b" \n", b"\n")


def _unescape(escape: re.Match[str]) -> str:
    return chr(int(escape[2], 16)) if escape[2] else _ESCAPED[escape[1]]


def _values(arguments: str) -> Iterator[str]:
    try:
        pending = [json.loads(arguments)]
    except (ValueError, RecursionError):
        pending = [arguments]
    while pending:
        value = pending.pop()
        if isinstance(value, dict | list):
            pending.extend(value.values() if isinstance(value, dict) else value)
        else:
            yield str(value)


def tokens(text: bytes) -> set[bytes]:
    """The distinct tokens that are more than a lower-case word."""
    return {token for token in set(text.translate(_TO_TOKENS).split()) if token.strip(_LOWER_CASE)}


def _names_in(segment: bytes) -> tuple[Item, ...]:
    """The file name, version, ids and identifiers in one segment of a token."""
    if b"." in segment:
        if _FILE_OR_VERSION.fullmatch(segment):
            return (segment,)
        return tuple(chain.from_iterable(map(_names_in, segment.split(b"."))))
    if len(segment) < 4:
        return ()
    if not segment.isalpha() and _ID.search(segment):
        return (segment.strip(b"-"),)
    return tuple(filter(_IDENTIFIER.search, segment.split(b"-")))


class Token(NamedTuple):
    """The names in a run of the characters that names and paths are made of."""

    shows: tuple[Item, ...]
    """All that a reader learns. A path also shows the folders above it."""
    path: Item | None
    """A path's last two segments, which tell most files apart and are the same if written relative."""
    names: tuple[Item, ...]
    """What its writer had to know, if not `path`."""


@lru_cache(1 << 17)  # the logs of one project share most of their names
def read_token(token: bytes) -> Token:
    if b"/" not in token:
        names = _names_in(token.rstrip(b".-"))
        return Token(names, None, names)
    segments = [segment for part in token.split(b"/") if (segment := part.rstrip(b".-"))]
    names = tuple(chain.from_iterable(map(_names_in, segments)))
    if len(segments) < 2:
        return Token(names, None, names)
    pairs = tuple(map(b"/".join, pairwise(segments)))
    if token.count(b"/") > 1 or _FILE_OR_VERSION.fullmatch(segments[-1]):
        return Token(pairs + names, pairs[-1], _names_in(segments[-1]))
    return Token(pairs + names, None, names)  # as likely "and/or" as a path


def written_lines(text: bytes) -> set[Item]:
    """The lines long enough to be quotations, without indentation, diff sign or bullet."""
    return {
        line
        for line in _WRITTEN_LINE.findall(text)
        if len(line) <= LONGEST_LINE and is_line(line) and _LETTERS.search(line.decode())
    }


class LineFinder:
    """Finds known lines by their ends, so that any line number, bullet or label may stand before them."""

    def __init__(self, lines: Iterable[Item]) -> None:
        self._lines = set(lines)
        self._lengths: dict[bytes, set[int]] = {}
        for line in self._lines:
            self._lengths.setdefault(line[-SHORTEST_LINE:], set()).add(len(line))

    def find(self, text: bytes) -> set[Item]:
        """The known lines that end a line of the text, or a span in backticks or quotes."""
        pieces = text.split(b"\n")
        for quote in b"`", b'"':
            pieces += text.split(quote)[:-1]
        return {
            line
            for piece in pieces
            if (end := piece[-SHORTEST_LINE:]) in self._lengths
            for length in self._lengths[end]
            if (line := piece[-length:]) in self._lines
            and (line == piece or piece[-length - 1] not in _WORD or line[0] not in _WORD)
        }
