"""The tables of results/, summed and compared as the pages need them."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from harness.analysis.statistics import Difference, paired
from harness.runs.options import default_options

from .commands import BILL, FIVE, HARD, HOUR_MS

Tables = dict[str, pd.DataFrame]


class Runs:
    """Several strategies on the same recordings. `runs[NAME]` has one strategy's totals."""

    def __init__(self, rows: pd.DataFrame, base: str = "native") -> None:
        self.base = base
        self.rows = rows.assign(
            session=rows.get("parent", rows["recording"]).fillna(rows["recording"]),
            uncached_tokens=rows["input_tokens"] + rows["cache_write_tokens"],
        )

    @cached_property
    def totals(self) -> pd.DataFrame:
        by_strategy = self.rows.groupby("strategy", sort=False)
        totals = by_strategy.sum(numeric_only=True).assign(max_stall_ms=by_strategy["max_stall_ms"].max())
        kinds = (kind for kind in ("requests", "todos", "facts") if f"{kind}_total" in totals)
        return totals.assign(
            bill=totals[BILL] / totals[BILL][self.base],
            cached=totals["cache_read_tokens"] / (totals["cache_read_tokens"] + totals["uncached_tokens"]),
            mark=totals["stand_in"].map(lambda runs: r"\*" if runs else ""),
            **{kind: totals[f"{kind}_kept"] / totals[f"{kind}_total"] for kind in kinds},
        )

    def __getitem__(self, strategy: str) -> Any:
        return self.totals.loc[strategy]

    @property
    def sessions(self) -> int:
        return self.rows["session"].nunique()

    def each(self, strategy: str, column: str) -> "pd.Series[float]":
        """By session, since a subagent is no independent draw."""
        return self.rows[self.rows["strategy"] == strategy].groupby("session")[column].sum()

    def relative(self, strategy: str, column: str = BILL, base: str | None = None) -> Difference | None:
        theirs = self.each(base or self.base, column)
        return paired(list(self.each(strategy, column) - theirs), list(theirs))

    def absolute(self, strategy: str, column: str, base: str | None = None) -> Difference | None:
        differences = self.each(strategy, column) - self.each(base or self.base, column)
        return paired(list(differences), [1 / len(differences)] * len(differences))

    def where(self, query: str) -> "Runs":
        """The recordings on which the base's row fits."""
        chosen = self.rows[self.rows["strategy"] == self.base].query(query)["recording"]
        return Runs(self.rows[self.rows["recording"].isin(chosen)], self.base)

    def by_agent_and_window(self) -> dict[tuple[str, int], "Runs"]:
        bases = self.rows[self.rows["strategy"] == self.base]
        pairs = sorted(set(zip(bases["agent"], bases["window"], strict=True)))
        return {
            (agent, size): self.where(f"agent == '{agent}' and window == {size}") for agent, size in pairs
        }


def read_tables(folder: Path) -> Tables:
    return {path.stem: pd.read_csv(path) for path in sorted(folder.glob("*.csv"))}


def comparisons(tables: Tables) -> dict[str, Runs]:
    """By set of recordings: every arm that ran on it. An arm of a curve is called STRATEGY@SETTING."""
    swept = tables["forgetting"].dropna(subset="strategy.forgetting")
    held_out = [
        tables["held-out"],
        tables["adaptive"],
        _named_by(tables["curves"], "threshold"),
        _named_by(swept, "strategy.forgetting"),
    ]
    plain = [name for name in tables if name.startswith("plain-")]
    return {name: Runs(tables[name]) for name in ("documents", *HARD, "prose", "planted", *plain)} | {
        "held-out": Runs(_priced(pd.concat(held_out, ignore_index=True)), "own"),
        "fitted": Runs(_priced(tables["fitted"]), "own"),
    }


def tuned(tuning: pd.DataFrame) -> dict[str, str]:
    """For each of the five, the arm that the verdict's rule takes on the fitted owner's logs."""
    options = default_options()
    waiting = (tuning["stall_ms"] + tuning["reread_ms"]) / HOUR_MS * options.wait_usd_per_hour
    shortfall = (options.min_requests_kept - tuning["requests_kept"] / tuning["requests_total"]).clip(lower=0)
    ranked = _named_by(tuning, "threshold").assign(shortfall=shortfall, total=tuning[BILL] + waiting)
    arms = ranked.sort_values(["shortfall", "total"])["strategy"]
    return {name: next(arm for arm in arms if arm.startswith(name)) for name in FIVE}


def curves(tables: Tables) -> Tables:
    """Each strategy's totals on the held-out logs over its thresholds, the cheapest first."""
    totals = comparisons(tables)["held-out"].totals
    points = totals[totals.index.str.contains("@")].sort_values("bill")
    by_strategy = points.groupby(lambda arm: arm.partition("@")[0])
    return {"own": totals.loc[["own"]]} | {str(name): rows for name, rows in by_strategy}


def under_adaptive(all_curves: Tables, column: str) -> list[str]:
    """The rivals' points that lose less than `adaptive` does for that bill, or that it cannot match."""
    ours = all_curves["adaptive"]
    rivals = pd.concat(rows for name, rows in all_curves.items() if name not in ("adaptive", "oracle"))
    at_that_bill = np.interp(rivals["bill"], ours["bill"], ours[column], left=np.inf)
    return list(rivals.index[rivals[column] < at_that_bill])


def sweep(table: pd.DataFrame) -> Runs:
    """Each watermark as an arm of its own, beside native, which has none."""
    ratios = table["strategy.precomputeAtRatio"]
    return Runs(table.assign(strategy=ratios.astype(str).where(ratios.notna(), table["strategy"])))


def _named_by(rows: pd.DataFrame, setting: str) -> pd.DataFrame:
    return rows.assign(strategy=rows["strategy"] + "@" + rows[setting].map("{:g}".format))


def _priced(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[~rows["recording"].isin(rows[rows[BILL].isna()]["recording"])]
