"""Exact token counts."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import tiktoken

from harness.errors import HarnessError, unknown

DEFAULT_ENCODING = "cl100k_base"
# tiktoken overflows its stack on a million blanks in a row. A slice's edge costs at most one token.
_SLICE_CHARS = 500_000


def check_encoding(name: str) -> None:
    if name not in (known := tiktoken.list_encoding_names()):
        raise unknown("encoding", name, known)


@cache
def load_encoding(name: str) -> tiktoken.Encoding:
    check_encoding(name)
    try:
        return tiktoken.get_encoding(f"{name}_offline" if name == DEFAULT_ENCODING else name)
    except OSError as error:
        raise HarnessError(
            f"encoding '{name}' could not be downloaded; only {DEFAULT_ENCODING} works offline"
        ) from error


@dataclass(frozen=True)
class Tokenizer:
    """Counts with a tiktoken encoding, scaled by `ratio` to stand for the tokenizer of a recorded model."""

    encoding: str = DEFAULT_ENCODING
    ratio: float = 1.0

    def count(self, text: str) -> int:
        encode = load_encoding(self.encoding).encode_ordinary
        if len(text) <= _SLICE_CHARS:
            return round(self.ratio * len(encode(text)))
        slices = range(0, len(text), _SLICE_CHARS)
        return round(self.ratio * sum(len(encode(text[at : at + _SLICE_CHARS])) for at in slices))

    def count_tools(self, tools: Sequence[dict[str, Any]]) -> int:
        return self.count(json.dumps(tools, ensure_ascii=False)) if tools else 0
