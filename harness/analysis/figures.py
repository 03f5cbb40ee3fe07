"""A configuration's figures, for each recording and over all. Tables and charts take them from here."""

import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from harness.analysis.configuration import Configuration
from harness.analysis.groups import Group

FEWEST_CASES = 10
LEAST_SHARE = 0.03
"""A point of a curve stands for so many cases, and for this share of them all."""


@dataclass(frozen=True)
class Figure:
    cases: dict[int, tuple[float, float]]
    """A part and its whole, by the place of each recording that has it. The whole of an amount is 1."""
    total: float
    """Their sum; of a share, the pooled share; of a worst case, the worst."""

    @property
    def each(self) -> list[float]:
        return [part / whole for part, whole in self.cases.values() if whole]

    @property
    def median(self) -> float:
        return statistics.median(self.each)

    @property
    def range(self) -> tuple[float, float]:
        return min(self.each), max(self.each)


Source = Callable[[Group, Configuration], Figure | None]
"""None where the figure is unknown."""


class Pool(NamedTuple):
    """A point of a retention curve."""

    age: float
    """The compactions that its cases had been through, on average."""
    cases: int
    lost: int


def compactions(_: Group, one: Configuration) -> Figure | None:
    return _summed([run.row["compactions"] for run in one.compared])


def stall(_: Group, one: Configuration) -> Figure | None:
    return _summed([run.row["stall_ms"] for run in one.compared])


def worst_stall(_: Group, one: Configuration) -> Figure | None:
    if one.worst_stall is None:
        return None
    return Figure(amounts(one.known("max_stall_ms")), one.worst_stall)


def wall_time(_: Group, one: Configuration) -> Figure | None:
    return _summed([run.row["wall_ms"] for run in one.compared])


def cost(_: Group, one: Configuration) -> Figure | None:
    """What the verdict ranks by."""
    return Figure(amounts(one.costs), one.cost) if one.cost_known else None


def retention(group: Group, one: Configuration) -> Figure | None:
    """What the verdict's floor is on."""
    if not (measure := group.measure):
        return None
    return _pooled([measure.of(run) for run in one.compared])


def input_tokens(group: Group, one: Configuration) -> Figure | None:
    """All of the prompts that was not read from the cache, so with what was written to it."""
    return _tokens(group, one, "input_tokens", "cache_write_tokens")


def cached_tokens(group: Group, one: Configuration) -> Figure | None:
    return _tokens(group, one, "cache_read_tokens")


def output_tokens(group: Group, one: Configuration) -> Figure | None:
    return _tokens(group, one, "output_tokens")


def hit_rate(group: Group, one: Configuration) -> Figure | None:
    """The share of prompt tokens that was read from the cache."""
    fresh, cached = input_tokens(group, one), cached_tokens(group, one)
    if not (fresh and cached):
        return None
    return _pooled([(read, read + new) for read, new in zip(cached.each, fresh.each, strict=True)])


def amounts(values: Sequence[float | None]) -> dict[int, tuple[float, float]]:
    return {place: (value, 1) for place, value in enumerate(values) if value is not None}


def facts_curve(one: Configuration) -> list[Pool]:
    """Each planted fact after each compaction, by the compactions since it was last stated."""
    totals = (run.retention for run in one.compared if run.retention)
    return _curve([[(at.total, at.total - at.kept) for at in total.facts_curve] for total in totals])


def lines_curve(one: Configuration) -> list[Pool]:
    """Each use of a quoted line that was at risk, by the compactions since the agent last saw it."""
    curves = []
    for run in one.compared:
        if run.retention and run.retention.uses_counted and run.retention.lines_curve:
            (needed, lost), *later = ((at.needed, at.lost) for at in run.retention.lines_curve)
            safe = run.row["lines_needed"] - run.row["lines_at_risk"]
            curves.append([(needed - safe, lost), *later])
    return _curve(curves)


def _curve(curves: Sequence[Sequence[tuple[int, int]]]) -> list[Pool]:
    """From each run's cases and losses by age. A thin point joins the next, and a thin end the last."""
    ages = [
        Pool(age, sum(cases for cases, _ in tallies), sum(lost for _, lost in tallies))
        for age, tallies in enumerate(zip_longest(*curves, fillvalue=(0, 0)))
    ]
    enough = max(FEWEST_CASES, LEAST_SHARE * sum(point.cases for point in ages))
    pools: list[Pool] = []
    for point in (point for point in ages if point.cases):
        pools.append(_joined(pools.pop(), point) if pools and pools[-1].cases < enough else point)
    if pools[1:] and pools[-1].cases < enough:
        pools[-2:] = [_joined(*pools[-2:])]
    return pools


def _joined(first: Pool, second: Pool) -> Pool:
    cases = first.cases + second.cases
    return Pool(
        (first.age * first.cases + second.age * second.cases) / cases, cases, first.lost + second.lost
    )


def _tokens(group: Group, one: Configuration, *columns: str) -> Figure | None:
    """Over the recordings that the cost covers."""
    rows = [one.runs[key].row for key in group.costed if one.compared]
    if any(row["input_tokens"] is None for row in rows):
        return None
    return _summed([sum(row[column] for column in columns) for row in rows])


def _summed(values: Sequence[float | None]) -> Figure | None:
    known = [value for value in values if value is not None]
    return Figure(amounts(values), sum(known)) if known else None


def _pooled(shares: Sequence[tuple[float, float] | None]) -> Figure | None:
    cases = {place: share for place, share in enumerate(shares) if share}
    whole = sum(whole for _, whole in cases.values())
    return Figure(cases, sum(part for part, _ in cases.values()) / whole) if whole else None
