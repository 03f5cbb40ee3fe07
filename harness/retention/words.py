"""Text as a row of comparable words, whatever its case, inflection, markup or script."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

DONE, PENDING = "<done>", "<pending>"

_HAN = "\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\W\d_{_HAN}]"
_ALNUM = rf"[^\W_{_HAN}]"
_FINISHED = r"(?:done|completed?|finished|resolved|closed)"
_PIECE = re.compile(
    rf"""
      (?P<pending>\[\ \]|[☐⏳]|(?:未|没有?|待)(?:完成|做完|解决|处理|办|开始)|(?:进行|处理)中
        | (?i:(?<!{_ALNUM})(?:{_FINISHED}"?:\ ?false|(?:not|n't)(?:\ yet|\ been)*\ (?:{_FINISHED}|started)
            |pending|to-?dos?|still\ to\ do|in[ _-]progress|outstanding|remaining|unfinished|incomplete
            |unresolved|open|next\ steps)(?!\w)))
    | (?P<done>\[[xX]\]|[✓✔✅☑]|(?:已经?)?(?:完成|做完|办结|处理完)|已经?(?:解决|处理)
        | (?i:(?<!{_ALNUM}){_FINISHED}(?!\w)))
    | (?P<change>->|=>|→)
    | (?P<stop>[。;]|[.!?](?=\s|$|[{_HAN}]))
    | (?P<pause>[,|、()]|\s[-–—]\s|—|(?i:\b(?:and|but|while|whereas)\b)|但|而)
    | (?P<label>[:=])
    | (?P<number>(?:(?<![\w)])-)?(?:\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+)(?:[.:]\d+)*(?!{_LETTER}*\d))
    | (?P<word>{_ALNUM}+(?:['’](?:t|s|ve|ll|re|d|m)\b)?|[{_HAN}])
    """,
    re.VERBOSE,
)
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|(?<=at)ions?|(?<!s)s)$")
_WORD_END = re.compile(r"(?<=[a-z]{2})(?:([a-z])\1|([a-z])e)$")
_UNSPOKEN = frozenset(["a", "an", "the", "的"])


@lru_cache(maxsize=1 << 16)
def _stem(word: str) -> str:
    word = word.casefold().replace("’", "'")
    if word == "not" or word.endswith("n't"):
        return "<not>"  # apart from the stem of "note"
    return _WORD_END.sub(r"\1\2", _ENDING.sub("", word.partition("'")[0]))


def stems(words: str) -> frozenset[str]:
    return frozenset(map(_stem, words.split()))


CONNECTIVES = stems(
    """a an the of for to in on at by with from as is are was were be been has have had will it its this that
    we i they you now then still also so use set 是 为 在 了 和 与 已 把 将 被"""
)
"""Words that a subject can do without."""
NEUTRAL = CONNECTIVES | stems(
    """value name key status state content setting current new old default final latest previous
    originally later update change correct fix decision result note answer item task subject description
    title id text true 现 前 目 当 改 更 新 正 原 来 后 状 态 值 成"""
)
"""Words that do not name anything of their own."""
DENIALS = stems("not instead rather 不 非")


class Word(NamedTuple):
    text: str
    shape: str
    """What could stand in its place: "status", "number", "code" (letters and digits), "name" or "word"."""
    clause: int
    sentence: int
    joined: bool
    """It continues the identifier before it, as in snake_case, camelCase or ORD-12."""
    after: str
    """What came just before it: "label" for a colon or equals sign, "change" for an arrow, or ""."""


def read_words(line: str) -> list[Word]:
    line = unicodedata.normalize("NFKC", line)
    words: list[Word] = []
    after, end, clause, sentence = "", -2, 0, 0
    for piece in _PIECE.finditer(line):
        kind, text = piece.lastgroup, piece[0]
        if kind in ("stop", "pause"):
            clause += 1
            sentence += kind == "stop"
        elif kind in ("label", "change"):
            after = kind
        elif text not in _UNSPOKEN and text.lower() != "the":
            joined = piece.start() == end + 1 and line[end] in "_-"
            for stem, shape in _parts(kind, text):
                words.append(Word(stem, shape, clause, sentence, joined, after))
                joined, after = True, ""
            end = piece.end()
    return words


@lru_cache(maxsize=1 << 16)
def _parts(kind: str, text: str) -> tuple[tuple[str, str], ...]:
    if kind in ("done", "pending"):
        return ((DONE if kind == "done" else PENDING, "status"),)
    if kind == "number":
        return ((re.sub(r"^(-?\d+)\.00?$", r"\1", text.replace(",", "")), "number"),)
    if any(map(str.isdigit, text)):
        return ((text.casefold(), "code"),)
    return tuple((_stem(part), "name" if part[:2].istitle() else "word") for part in _HUMP.split(text))
