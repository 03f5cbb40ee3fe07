"""Where recordings come from."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

from harness.recordings.recording import Recording
from harness.tokens import Tokenizer

Mapper = Callable[[Callable[[Any], Any], list[Any]], Iterable[Any]]


@dataclass(frozen=True)
class Skipped:
    """A file among many that is not replayed."""

    name: str
    reason: str
    is_fault: bool = True
    """False if nothing is wrong with it, as with a copy of another."""


class Source(Protocol):
    """A recording that is not loaded yet, and that can be sent to another process."""

    @property
    def name(self) -> str: ...

    @property
    def size(self) -> int:
        """About how many tokens it has, to plan the work by."""

    def load(self, tokenizer: Tokenizer) -> Recording | Skipped: ...


class Workload(ABC):
    @abstractmethod
    def sources(self, tokenizer: Tokenizer, spread: Mapper = map) -> list[Source | Skipped]:
        """With distinct names. `spread` is a `map` that may use several processes."""

    def found_in(self) -> list[str]:
        """The places that it reads without the user's having named them."""
        return []

    def recordings(self, tokenizer: Tokenizer) -> Iterator[Recording | Skipped]:
        """Prepared, and one at a time so that memory follows the largest."""
        for source in self.sources(tokenizer):
            yield source if isinstance(source, Skipped) else source.load(tokenizer)
