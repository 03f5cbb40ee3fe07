"""The token amounts of a model call."""

from msgspec import Struct


class Usage(Struct, frozen=True, rename="camel", gc=False):
    """Four disjoint amounts: `input` is what was neither read from the cache nor written to it."""

    input: int = 0
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0

    @property
    def prompt(self) -> int:
        return self.input + self.cache_read + self.cache_write
