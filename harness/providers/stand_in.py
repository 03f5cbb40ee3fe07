"""The offline stand-in for a model's summary, made from the request and from nothing else.

It keeps requests, to-dos and files about as often as real summaries do, and fills up with sentences.
"""

import math
import re
import zlib
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import TypeVar

from harness.core.messages import Message, head_length
from harness.formats.intent import Todos, typed_text
from harness.formats.tool_calls import paths
from harness.tokens import Tokenizer

T = TypeVar("T")

# Fitted to real summaries: see docs/retention.md.
_ODDS_IF_SHORT, _ODDS_IF_LONG, _LONG_WORDS = 0.91, 0.56, 30
_FILES = 20
_ANY_WORD = r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]++"
_OPENING = re.compile(rf"(?:\W*+(?:{_ANY_WORD})){{1,40}}[^\w\s]*")
_REQUEST = "The user said: "
_LISTS = (_REQUEST, "To do: ", "File: ")

_CANDIDATES = 400  # bounds the work, however long the span
_REMEMBERED = 1 << 13
_SENTENCE_CHARS = 240
_ROLE_WEIGHT = {"user": 3.0, "system": 2.0, "assistant": 1.5, "tool": 1.0}
_SENTENCE_END = re.compile(r"[.!?。！？](?:(?<=[.!?])\s+|(?<![.!?]))")
_WORD = re.compile(r"\w+")


def material(request: Sequence[Message]) -> Sequence[Message]:
    """What is to be summarised: neither the system prompt nor a closing instruction."""
    body = request[head_length(request) :] or request
    return body[:-1] if len(body) > 1 and body[-1].role == "user" else body


@lru_cache(32)  # settings that differ only in their bill ask for the same summaries
def summary(span: tuple[Message, ...], tokens: int, tokenizer: Tokenizer) -> str:
    """Within `tokens`, of which the lists take at most half."""
    todos, room, listed = Todos(), tokens // 2, list[str]()
    for message in span:
        todos.take(message)
    files = dict.fromkeys(path for m in reversed(span) for call in m.tool_calls for path in paths(call))
    for label, entries in (
        (_REQUEST, [opening for m in reversed(span) if (opening := _quoted(m))]),
        ("To do: ", todos.open),
        ("File: ", list(files)[:_FILES]),
    ):
        lines = []
        for line in (label + " ".join(entry.split()) for entry in entries):
            if (size := _size(line, tokenizer)) <= room:
                lines.append(line)
                room -= size
        listed += reversed(lines) if label == _REQUEST else lines
    rest = _extract(span, tokens - (tokens // 2 - room), tokenizer)
    return "\n".join([*rest, *listed])


def _parted(request: str) -> tuple[str, str]:
    """Its opening, and the rest."""
    end = opening.end() if (opening := _OPENING.match(request)) else 0
    return request[:end], request[end:]


def _quoted(message: Message) -> str:
    """The opening of a request, or nothing. The draw is the same for every strategy."""
    opening = _parted(typed_text(message))[0]
    odds = _ODDS_IF_LONG if len(re.findall(_ANY_WORD, opening)) >= _LONG_WORDS else _ODDS_IF_SHORT
    return opening if opening and zlib.crc32(message.digest) < odds * 2**32 else ""


def _unlisted(message: Message) -> str:
    """A request is quoted in the list or not at all. Real summaries drop those that an earlier one quoted."""
    if message.checkpoint:
        return "\n".join(line for line in message.text.splitlines() if not line.startswith(_LISTS))
    return _parted(request)[1] if (request := typed_text(message)) else message.full_text


def _extract(span: Sequence[Message], tokens: int, tokenizer: Tokenizer) -> list[str]:
    """The sentences with the rarest words, the user's first, in their own order."""
    weights = _candidates(span)
    words = {sentence: _words(sentence) for sentence in weights}
    rarity = {word: 1 / count for word, count in Counter(chain.from_iterable(words.values())).items()}

    def worth(sentence: str) -> float:
        total = math.fsum(map(rarity.__getitem__, words[sentence]))  # whatever the set's order
        return weights[sentence] * total / (len(words[sentence]) + 4)

    chosen, misfits = set(), 0
    for sentence in sorted(weights, key=worth, reverse=True):
        if (size := _size(sentence, tokenizer)) <= tokens:
            chosen.add(sentence)
            tokens -= size
        elif (misfits := misfits + 1) > 10:
            break
    return [sentence for sentence in weights if sentence in chosen]


def _candidates(span: Sequence[Message]) -> dict[str, float]:
    """Sentences sampled evenly from the span, each with the weight of its speaker."""
    from_user = [i for i, message in enumerate(span) if message.role == "user"]
    positions = sorted({*_evenly(range(len(span)), _CANDIDATES // 4), *_evenly(from_user, _CANDIDATES // 8)})
    quota = _CANDIDATES // max(1, len(positions))
    weights = {}
    for message in (span[i] for i in positions):
        share = max(quota, _CANDIDATES // 4) if message.checkpoint else quota
        lines = _evenly(list(filter(str.strip, _unlisted(message).splitlines())), share)
        for sentence in filter(None, _evenly(list(chain.from_iterable(map(_sentences, lines))), share)):
            weights[sentence] = _ROLE_WEIGHT[message.role]
    return weights


# Most sentences of one summary come up again in the next, and in the other strategies' summaries.
@lru_cache(_REMEMBERED)
def _words(sentence: str) -> frozenset[str]:
    return frozenset(_WORD.findall(sentence.lower()))


@lru_cache(_REMEMBERED)
def _size(line: str, tokenizer: Tokenizer) -> int:
    return tokenizer.count(line + "\n")


def _sentences(line: str) -> list[str]:
    parts = _SENTENCE_END.sub(_with_break, line).split("\n")
    return [part.strip()[:_SENTENCE_CHARS] for part in parts]


def _with_break(end: re.Match[str]) -> str:
    return end[0][0] + "\n"


def _evenly(items: Sequence[T], count: int) -> Sequence[T]:
    return items if len(items) <= count else [items[i * len(items) // count] for i in range(count)]
