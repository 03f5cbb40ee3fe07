"""Split a message into passages that make sense on their own: sentences of prose, blocks of code."""

import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from harness.core.messages import Message, ToolCall
from harness.formats import tool_calls

from .. import cues

Kind = Literal["user", "agent", "command", "output", "read", "written"]
FILE_KINDS = ("read", "written")

_RAN = "The agent ran"
_BLOCK_LINES = 8
_LONG_LINE = 400
_LINE_NUMBER = re.compile(r"\n *+\d++(?:\t|→|: ?| \| )")
_THREE_WORDS = re.compile(r" (?<=[^\W\d_]{2} )[^\W\d_]++ [^\W\d_]++ ")
_FOUR_CHARACTERS = re.compile(r"[\u3040-\u9fff]{4}")
_CODE_STARTS = (" ", "\t", "//", "#", "*", "import ", "from ")
_SHOWS_A_FILE = re.compile(r"\b(?:cat|sed|nl|head|tail)\b[^|;&<>]*?([\w./-]+\.[a-z]\w{0,4})(?=[\s\"']|$)")
_PATCH_PART = re.compile(r"^\*\*\* \w+ File: (.+)\n", re.MULTILINE)
_REPLACED = re.compile(r"^old", re.IGNORECASE)


class Piece(NamedTuple):
    kind: Kind
    source: str
    """The heading that it belongs under, which for a file is its path."""
    text: str

    @property
    def is_file(self) -> bool:
        return self.kind in FILE_KINDS

    @property
    def is_sentence(self) -> bool:
        """Not a comment or a block of code that happens to end like one."""
        return (
            self.text[-1] in ".!?。！？" and "\n" not in self.text and not self.text.startswith(_CODE_STARTS)
        )


class Reading(NamedTuple):
    pieces: list[Piece]
    replaced: list[str]
    """Lines that an edit took out of a file."""


def read(message: Message, call: ToolCall | None) -> Reading:
    """`call` is the one that a tool result answers."""
    if message.role == "tool":
        if path := viewed_file(call) if call else None:
            return Reading(_pieces("read", path, _LINE_NUMBER.sub("\n", f"\n{message.text}")), [])
        label = f"Output of {cues.one_line(call.name, 40)}" if call else "Output"
        return Reading(_pieces("output", label, message.text), [])
    if message.role != "assistant":
        return Reading(_pieces("user", "The user said", message.text), [])
    reading = Reading(_pieces("agent", "The agent said", message.text), [])
    for made in message.tool_calls:
        _read_call(made, reading)
    return reading


def viewed_file(call: ToolCall) -> str | None:
    if named := tool_calls.paths(call):
        return None if tool_calls.writes(call) else named[0]
    shown = _SHOWS_A_FILE.search((tool_calls.command(call) or "")[:_LONG_LINE])
    return shown and shown[1]


def _read_call(call: ToolCall, reading: Reading) -> None:
    given = tool_calls.arguments(call)
    _, *patches = _PATCH_PART.split(str(given.get("input") or call.arguments))
    for path, patch in zip(patches[::2], patches[1::2], strict=True):
        lines = patch.splitlines()
        reading.replaced.extend(line[1:] for line in lines if line.startswith("-"))
        after = "\n".join(line[1:] if line[:1] in "+ " else "" for line in lines if not line.startswith("-"))
        reading.pieces.extend(_pieces("written", path, after))
    if patches:
        return
    path = next(iter(tool_calls.paths(call)), None)
    if not (path and tool_calls.writes(call)):
        text = tool_calls.command(call) or f"{call.name} {call.arguments}"
        reading.pieces.extend(_pieces("command", _RAN, text))
        return
    reading.pieces.append(Piece("command", _RAN, f"{call.name} {path}"))
    for key, text in _texts(given):
        if _REPLACED.match(key):
            reading.replaced.extend(text.splitlines())
        elif text != path:
            reading.pieces.extend(_pieces("written", path, text))


def _texts(given: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for key, value in given.items():
        if isinstance(value, str):
            yield key, value
        elif isinstance(value, list):  # several edits in one call
            yield from (pair for edit in value if isinstance(edit, dict) for pair in _texts(edit))


def _pieces(kind: Kind, source: str, text: str) -> list[Piece]:
    return [Piece(kind, source, part) for part in _split(text)]


def _split(text: str) -> Iterator[str]:
    block: list[str] = []
    for line in map(str.rstrip, text.splitlines()):
        stands_alone = len(line) > _LONG_LINE or (
            line and not line.startswith(_CODE_STARTS) and _is_prose(line)
        )
        if block and (stands_alone or not line or len(block) == _BLOCK_LINES):
            yield "\n".join(block)
            block = []
        if stands_alone:
            yield from (sentence[:_LONG_LINE] for sentence in cues.sentences(line))
        elif line:
            block.append(line)
    if block:
        yield "\n".join(block)


def _is_prose(line: str) -> bool:
    if line[-1] in "{(;,:" or " = " in line or " := " in line:
        return False
    return bool(_THREE_WORDS.search(line) or (not line.isascii() and _FOUR_CHARACTERS.search(line)))
