"""BENCHMARK.md and results/README.md, from their templates and the tables of results/ alone."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from harness import HarnessError, units
from harness.analysis.statistics import Difference
from harness.runs.arms import CONTROLS
from harness.runs.library import bundled, bundled_file

from . import commands, corpus, figures, published, real_cuts

_PAGES = {"BENCHMARK.md": "BENCHMARK.md.jinja", "results/README.md": "results.md.jinja"}


def render(results: Path) -> dict[str, str]:
    """By each page's path in the repository."""
    tables = figures.read_tables(results)
    runs = figures.comparisons(tables)
    speeds = tables["sweep-speeds"].groupby("workload.stepSeconds")
    sweeps = {f"{step:g} s": figures.sweep(rows) for step, rows in speeds}
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "n": "{:,.0f}".format,
        "pct": "{:.0%}".format,
        "pct1": "{:.1%}".format,
        "signed": _signed("{:+.0%}"),
        "signed1": _signed("{:+.1%}"),
        "signed_count": _signed("{:+,.0f}"),
        "share_interval": _interval(_signed("{:+.1%}")),
        "level_interval": lambda found, pattern: _interval(pattern.format)(found),
        "count_interval": _interval(_signed("{:+,.0f}")),
        "duration": units.duration,
        "stall": lambda ms: units.duration(ms) if units.felt(ms) else "<0.1 s",
        "tokens": units.tokens,
        "usd": units.usd,
    }
    known = dict(
        vars(commands),
        CONTROLS=CONTROLS,
        CORPUS=corpus.CORPUS,
        FLOOR=bundled_file("options")["minRequestsKept"],
        WAIT_USD_PER_HOUR=bundled_file("options")["waitUsdPerHour"],
        tables=tables,
        runs=runs,
        sweeps=sweeps,
        published=published.by_source(tables["published"]),
        claim=claim,
        pooled_cuts=real_cuts.pooled,
        bundled=bundled,
        tuned=figures.tuned(tables["tuning"]),
        under_adaptive=partial(figures.under_adaptive, figures.curves(tables)),
    )
    return {path: environment.get_template(name).render(known) for path, name in _PAGES.items()}


def claim(holds: object, words: str) -> str:
    """Prose that rests on figures, which is never published against them."""
    if not holds:
        raise HarnessError(f"the figures no longer say '{words}': reword it in benchmarks/templates")
    return words


def _signed(pattern: str) -> Callable[[float], str]:
    def show(value: float) -> str:
        text = pattern.format(value)
        return text.replace("-", "−") if text.strip("+-0.%") else text[1:]

    return show


def _interval(show: Callable[[float], str]) -> Callable[[Difference], str]:
    def with_interval(difference: Difference) -> str:
        ends = difference.interval
        return show(difference.value) + (f" ({show(ends[0])} to {show(ends[1])})" if ends else "")

    return with_interval
