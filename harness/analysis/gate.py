"""The regression gate: what got worse since an earlier comparison."""

import json
import math
from collections.abc import Iterator

from harness.analysis.configuration import FACTS, FACTS_AT_RISK, LINES, NAMES, REQUESTS
from harness.analysis.results import Results
from harness.analysis.rows import Row, avoidable_overflows
from harness.analysis.statistics import Difference, paired, share_difference
from harness.runs.options import Options
from harness.units import percent

# Measured computing differs between machines and runs, so only a jump past both of these counts.
_COMPUTE_FACTOR, _COMPUTE_MS = 5, 1000
_TOKENS = ("input_tokens", "cache_read_tokens", "cache_write_tokens", "output_tokens", "reread_tokens")
NOTHING_TO_COMPARE = (
    "nothing to compare: no strategy that ran now has an earlier result on the same recording"
)

_Runs = dict[tuple[str, str], Row]
"""By arm and recording."""
_Pairs = list[tuple[Row, Row]]
"""An arm's earlier and present row, for each recording."""


def regressions(earlier: Results, now: Results, options: Options) -> list[str]:
    """One line for each. A gate that had nothing to judge says so, and so does not pass."""
    swept = sorted({*earlier.swept, *now.swept})
    before = {key: row for key, row in _runs(earlier, swept).items() if row["status"] == "ok"}
    after = _runs(now, swept)
    if before.keys().isdisjoint(after):
        return [NOTHING_TO_COMPARE]
    found = [f"{arm} on {recording}: did not run this time" for arm, recording in _missing(before, after)]
    arms: dict[str, _Pairs] = {}
    for (arm, recording), row in after.items():
        old = before.get((arm, recording))
        if row["status"] != "ok":
            found.append(f"{arm} on {recording}: failed")
        elif old and old["calls"] != row["calls"]:
            calls = f"the recording had {old['calls']} calls and has {row['calls']}"
            found.append(f"{arm} on {recording}: {calls}, so the runs do not compare")
        elif old:
            arms.setdefault(arm, []).append((old, row))
    return found + [f"{arm}: {change}" for arm, pairs in arms.items() for change in _worse(pairs, options)]


def _runs(results: Results, swept: list[str]) -> _Runs:
    def arm(row: Row) -> str:
        point = [f"{key}={json.dumps(row[key])}" for key in swept if key in row]
        return " ".join([row["strategy"], *point])

    return {(arm(row), row["recording"]): row for row in results.rows if not row["control"]}


def _missing(before: _Runs, after: _Runs) -> list[tuple[str, str]]:
    """Leaving arms out is a choice, unless new ones took their place: a renamed arm must not slip through."""
    arms = {arm for arm, _ in after}
    renamed = bool(arms - {arm for arm, _ in before})
    return [key for key in before if key not in after and (renamed or key[0] in arms)]


def _worse(pairs: _Pairs, options: Options) -> Iterator[str]:
    counts = {"overflows": avoidable_overflows, "refused changes": lambda row: int(row["refused_changes"])}
    for what, count in counts.items():
        was, now = (sum(map(count, rows)) for rows in zip(*pairs, strict=True))
        if now > was:
            yield f"{what} rose from {was} to {now}"
    for what, column in (("stall", "stall_ms"), ("cost", "cost_usd"), ("retention", "names_lost")):
        if any(old[column] is not None and new[column] is None for old, new in pairs):
            yield f"the {what} is now unknown"
    yield from _stall(_known(pairs, "stall_ms"), options.margins.stall_ms)
    yield from _cost(pairs, options.margins.cost)
    yield from _kept(pairs, options)
    yield from _lost(pairs, options.margins.retention)


def _known(pairs: _Pairs, column: str) -> _Pairs:
    return [(old, new) for old, new in pairs if old[column] is not None and new[column] is not None]


def _sums(pairs: _Pairs, column: str) -> tuple[float, float]:
    return sum(old[column] or 0 for old, _ in pairs), sum(new[column] or 0 for _, new in pairs)


def _exceeds(difference: Difference | None, margin: float) -> bool:
    """Past the margin, and not by what may be chance."""
    return difference is not None and round(difference.value, 9) > margin and not difference.unclear


def _stall(pairs: _Pairs, margin: float) -> Iterator[str]:
    def waited(row: Row, column: str) -> float:
        return float(round(row[column] - (row["compute_ms"] or 0), 2))

    if not pairs:
        return
    margin += 0.02  # for rounding
    worst = max(old["max_stall_ms"] for old, _ in pairs)
    longest = max(waited(new, "max_stall_ms") for _, new in pairs)
    longer = [waited(new, "max_stall_ms") - old["max_stall_ms"] for old, new in pairs]
    if longest > worst + margin and _exceeds(paired(longer, [1] * len(pairs)), -math.inf):
        yield f"the worst stall rose from {worst:,.0f} ms to {longest:,.0f} ms"
    more = [waited(new, "stall_ms") - waited(old, "stall_ms") for old, new in pairs]
    compactions = max(1, _sums(pairs, "compactions")[0])
    if _exceeds(paired(more, [1] * len(pairs)), margin * compactions / len(pairs)):
        yield "the total stall rose from {:,.0f} ms to {:,.0f} ms".format(*_sums(pairs, "stall_ms"))
    was, now = _sums(_known(pairs, "compute_ms"), "compute_ms")
    if now > _COMPUTE_FACTOR * was + max(_COMPUTE_MS, margin):
        yield f"computing time rose from {was:,.0f} ms to {now:,.0f} ms"


def _cost(pairs: _Pairs, margin: float) -> Iterator[str]:
    if priced := _known(pairs, "cost_with_rereads_usd"):
        bills = [(old["cost_with_rereads_usd"], new["cost_with_rereads_usd"]) for old, new in priced]
        text = "cost rose from ${:,.4f} to ${:,.4f}"
    else:
        bills = [(_tokens(old), _tokens(new)) for old, new in _known(pairs, "input_tokens")]
        text = "billed tokens, for want of a price, rose from {:,} to {:,}"
    if _exceeds(paired([now - was for was, now in bills], [was for was, _ in bills]), margin):
        yield text.format(*map(sum, zip(*bills, strict=True)))


def _tokens(row: Row) -> int:
    return sum(row[column] or 0 for column in _TOKENS)


def _kept(pairs: _Pairs, options: Options) -> Iterator[str]:
    """By the verdict's measures."""
    facts = FACTS_AT_RISK if _known(pairs, FACTS_AT_RISK.whole) else FACTS
    if any(old[FACTS.whole] and not new[FACTS.whole] for old, new in pairs):
        yield "facts kept can no longer be measured"
    for measure in (facts, REQUESTS):
        known = _known(pairs, measure.whole)
        (was, now), (then, whole) = _sums(known, measure.part), _sums(known, measure.whole)
        if not whole:
            continue
        # What never compacted lost nothing, and is no standard for what does.
        earlier, present = was / then if then else 1.0, now / whole
        shares = (
            [(row[measure.part], row[measure.whole]) for row in rows] for rows in zip(*known, strict=True)
        )
        crossed = measure is REQUESTS and present < options.min_requests_kept <= earlier
        if _exceeds(share_difference(*shares), options.margins.retention) or (
            crossed and earlier - present > options.margins.retention
        ):
            yield f"{measure.noun} kept went from {percent(earlier)} to {percent(present)}"


def _lost(pairs: _Pairs, margin: float) -> Iterator[str]:
    """More losses, as a share of the uses that either run put at risk."""
    for part, whole in (("facts_stale", "facts_total"), (NAMES.part, NAMES.whole), (LINES.part, LINES.whole)):
        known = _known(pairs, part)
        sizes = [max(old[whole], new[whole]) for old, new in known]
        if _exceeds(paired([new[part] - old[part] for old, new in known], sizes), margin):
            was, now = _sums(known, part)
            yield f"{part.replace('_', ' ')} went from {was:,} to {now:,} of {sum(sizes):,}"
