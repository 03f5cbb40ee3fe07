"""Find names and quoted lines in a message.

An item is UTF-8 bytes, which split faster than `str`. A name is ASCII without blanks, and no line is.
"""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from string import ascii_letters, digits

from harness.messages import Message

Item = bytes

SHORTEST_LINE, LONGEST_LINE = 20, 1000

_WORD = (ascii_letters + digits + "_").encode()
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
    text = _ESCAPE.sub(_unescape, "\n".join([message.text, *values]))
    return _BLANKS.sub(b" ", text.encode(errors="replace").translate(_TO_BLANKS))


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
    """The runs of characters that names and paths are made of."""
    return set(text.translate(_TO_TOKENS).split())


def names_in(segment: bytes) -> list[Item]:
    """The file name, version, ids and identifiers in a token or in one segment of a path."""
    if _FILE_OR_VERSION.fullmatch(segment):
        return [segment]
    names = []
    for part in segment.split(b"."):
        if len(part) >= 4 and _ID.search(part):
            names.append(part.strip(b"-"))
        else:
            names += [word for word in part.split(b"-") if len(word) >= 4 and _IDENTIFIER.search(word)]
    return names


def _segments(token: bytes) -> list[bytes]:
    return [segment for part in token.split(b"/") if (segment := part.rstrip(b".-"))]


def shown_names(token: bytes) -> list[Item]:
    """Every name that a reader of this token learns. A path also shows the folders above it."""
    segments = _segments(token)
    pairs = map(b"/".join, pairwise(segments))
    return [*pairs, *chain.from_iterable(map(names_in, segments))]


def written_names(token: bytes) -> tuple[Item | None, list[Item]]:
    """What the writer of this token had to know: a path's last two segments, or else the names that follow.

    Two segments tell most files apart, and are the same in a relative and an absolute path.
    """
    segments = _segments(token)
    if len(segments) > 1 and (token.count(b"/") > 1 or _FILE_OR_VERSION.fullmatch(segments[-1])):
        return b"/".join(segments[-2:]), names_in(segments[-1])
    return None, list(chain.from_iterable(map(names_in, segments)))


def written_lines(text: bytes) -> set[Item]:
    """The lines long enough to be quotations, without indentation, diff sign or bullet."""
    lines = {line.rstrip() for line in _WRITTEN_LINE.findall(b"\n" + text)}
    return {
        line
        for line in lines
        if SHORTEST_LINE <= len(line) <= LONGEST_LINE and is_line(line) and _LETTERS.search(line.decode())
    }


class LineFinder:
    """Finds known lines by their ends, so that any line number, bullet or label may stand before them."""

    def __init__(self, lines: Iterable[Item]) -> None:
        self._lines = set(lines)
        self._lengths: dict[bytes, set[int]] = {}
        for line in self._lines:
            self._lengths.setdefault(line[-SHORTEST_LINE:], set()).add(len(line))

    def find(self, text: bytes) -> Iterator[Item]:
        """The known lines that end a line of the text, or a span in backticks or quotes."""
        for piece in chain(map(bytes.rstrip, text.split(b"\n")), text.split(b"`"), text.split(b'"')):
            for length in self._lengths.get(piece[-SHORTEST_LINE:], ()):
                line = piece[-length:]
                if line in self._lines and not _inside_word(piece, len(piece) - len(line)):
                    yield line


def _inside_word(text: bytes, at: int) -> bool:
    return at > 0 and text[at - 1] in _WORD and text[at] in _WORD
