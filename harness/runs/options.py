"""The keys of configs/options.yaml: how a command runs and what it writes."""

from dataclasses import dataclass
from typing import Any

from harness.core.limits import Amount, Positive, Share
from harness.runs.build import build_as
from harness.runs.library import bundled_file


@dataclass(frozen=True)
class Margins:
    stall_ms: Amount
    cost: Amount
    retention: Share


@dataclass(frozen=True)
class Options:
    out: str | None
    resume: bool
    save: str | None
    compress: bool | None
    workers: Positive | None
    trials: Positive
    search_seed: int
    strategies: list[str] | None
    controls: bool | None
    arms: dict[str, Any]
    against: str | None
    margins: Margins
    wait_usd_per_hour: Amount
    min_requests_kept: Share
    max_stall_ms: Amount | None
    max_retention_loss: Share | None
    baseline: str | None
    show_text: bool


def default_options() -> Options:
    return build_as(Options, bundled_file("options"))
