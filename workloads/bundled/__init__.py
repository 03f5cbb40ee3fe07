"""The recordings that ship with the harness: fictional work, in prose written for this project."""

from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Literal

import msgspec

from harness.recordings.file import parse
from harness.recordings.prepare import prepare
from harness.recordings.recording import Recording
from harness.recordings.workload import Mapper, Skipped, Source, Workload
from harness.tokens import Tokenizer

_CHARS_A_TOKEN = 4


@dataclass(frozen=True)
class Bundled(Workload):
    """It has one recording, and so is its own source."""

    name: Literal["design-review", "flood-inquiry"]

    def sources(self, tokenizer: Tokenizer, spread: Mapper = map) -> list[Source | Skipped]:
        return [self]

    @property
    def size(self) -> int:
        return len(self._content) // _CHARS_A_TOKEN

    def load(self, tokenizer: Tokenizer) -> Recording:
        return prepare(replace(parse(msgspec.json.decode(self._content)), name=self.name), tokenizer)

    @property
    def _content(self) -> bytes:
        return (files(__package__) / f"{self.name}.json").read_bytes()
