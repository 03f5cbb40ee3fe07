"""The model that calls are accounted for with: its cache rules, prices and speed."""

import re
from dataclasses import dataclass, field
from typing import Annotated, Any

from msgspec import Meta

from harness.billing.cache import CacheRules
from harness.billing.prices import Rates
from harness.config.build import build_as
from harness.config.library import bundled, bundled_names, merged
from harness.limits import Amount

GENERIC = "generic"
Rate = Annotated[float, Meta(ge=0.001)]


@dataclass(frozen=True)
class Speed:
    base_seconds: Amount = 1.0
    input_tokens_per_second: Rate = 10_000.0
    output_tokens_per_second: Rate = 43.0

    def first_token_seconds(self, uncached_tokens: int) -> float:
        return self.base_seconds + uncached_tokens / self.input_tokens_per_second


@dataclass(frozen=True)
class Model:
    name: str
    matches: str | None = None
    cache: CacheRules = field(default_factory=CacheRules)
    prices: Rates = field(default_factory=Rates)
    speed: Speed = field(default_factory=Speed)


def choose_model(config: dict[str, Any], recorded: str | None = None, key: str = "model") -> Model:
    """The configured model, or else the recorded one; either takes what it leaves open from its family."""
    name = config.get("name") or recorded or GENERIC
    family = {} if "matches" in config else family_of(str(name))
    named = family["name"] if name in bundled_names("model") and family else name
    return build_as(Model, merged(family, config) | {"name": named}, key)


def family_of(name: str) -> dict[str, Any]:
    """The bundled model config that has this name or whose `matches` pattern finds it; empty if none."""
    families = {family: bundled("model", family) for family in bundled_names("model") if family != "auto"}
    matching = (f for f in families.values() if f["matches"] and re.search(f["matches"], name, re.IGNORECASE))
    return families.get(name) or next(matching, {})
