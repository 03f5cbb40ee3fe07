"""One row of `results.csv` from one event log. A value that is unknown is None, never 0."""

from typing import Any

from harness.analysis.compactions import Compaction, agent_calls, compactions_of, stalls_by_call
from harness.analysis.provider_columns import provider_columns
from harness.billing.prices import total_usd
from harness.event_log import EventLog
from harness.events import (
    AuditTotal,
    CallLeftOut,
    CallWasted,
    CallWithoutUsage,
    ModelCall,
    OtherUsage,
    Overflow,
    Refusal,
    Reread,
    RetentionTotal,
)

Row = dict[str, Any]

MEASURES = (
    *("calls", "compactions", "prunes", "summary_calls", "wasted_calls", "overflows", "recovered_overflows"),
    *("refused_changes", "compacted_before_calls", "stall_ms", "max_stall_ms", "compute_ms", "wall_ms"),
    *("input_tokens", "cache_read_tokens", "cache_write_tokens", "output_tokens"),
    *("cost_usd", "cost_with_rereads_usd", "wasted_usd", "predicted_cost_usd", "peak_tokens", "final_tokens"),
    *("facts_total", "facts_kept", "facts_stale", "asked_total", "asked_kept"),
    *("names_needed", "names_lost", "lines_needed", "lines_lost", "stand_in"),
    *("stall_estimated", "unexplained_usd", "unlogged_usd", "estimated_usd"),
    *("requests_total", "requests_kept", "todos_total", "todos_kept", "names_at_risk", "lines_at_risk"),
    *("facts_at_risk", "facts_saved", "reread_calls", "reread_tokens", "reread_ms"),
    "inevitable_overflows",
)


def row_of(log: EventLog, compactions: list[Compaction] | None = None) -> Row:
    header, end = log.header, log.end
    row: Row = {"strategy": header.strategy, "recording": header.recording, "status": end.status}
    row |= {key: value for key, value in header.swept.items() if key not in row}
    row |= dict.fromkeys(MEASURES)
    if end.status == "ok":
        compactions = compactions_of(log) if compactions is None else compactions
        row |= _activity(log, compactions) | _summaries(log, compactions) | _times(log, compactions)
        row |= _bill(log) | _rereads(log) | _prediction(log) | _retention(log)
    row |= provider_columns(log)
    return row | {
        "provider": header.provider,
        "model": " ".join(header.prices),
        "control": header.control,
        "window": header.window,
        "threshold": header.threshold,
        "job": header.job,
        "recommended": False,
        **({"trial": header.trial.number or None, "held_out": False} if header.trial else {}),
        **{column: getattr(header, column) for column in ("agent", "project", "started", "parent")},
    }


def avoidable_overflows(row: Row) -> int:
    return int((row["overflows"] or 0) - (row["inevitable_overflows"] or 0))


def _activity(log: EventLog, compactions: list[Compaction]) -> Row:
    calls = agent_calls(log)
    before = [one.before_call for one in compactions if one.kind == "compacted"]
    abandoned = sum(other.source == "abandoned call" for other in log.of(OtherUsage))
    return {
        "calls": len(calls) + len(log.of(CallWithoutUsage)) + len(log.of(CallLeftOut)) + abandoned,
        "compactions": len(before),
        "prunes": sum(one.kind == "pruned" for one in compactions),
        "overflows": sum(call.overflow for call in calls),
        "inevitable_overflows": sum(call.inevitable for call in calls),
        "recovered_overflows": sum(overflow.recovered for overflow in log.of(Overflow)),
        "refused_changes": len(log.of(Refusal)),
        "compacted_before_calls": " ".join(map(str, before)),
        "peak_tokens": max((call.usage.prompt for call in calls), default=None),
        "final_tokens": log.end.final_tokens,
    }


def _summaries(log: EventLog, compactions: list[Compaction]) -> Row:
    calls = [call for call in log.of(ModelCall) if call.purpose == "summary"]
    paid = {call.call for call in calls}  # a fork may throw away what its parent paid for
    wasted = [event for event in log.of(CallWasted) if event.call in paid]
    # A reply that was never seen in the history may still have shaped it, reworded or as a ranking.
    used = len(calls) > sum(call.reason != "never committed" for call in wasted)
    changed = any(one.kind != "waited" for one in compactions)
    row: Row = {"stand_in": log.header.provider == "simulated" and used and changed}
    if log.header.provider == "recorded" and len(calls) < sum(one.kind != "pruned" for one in compactions):
        return row  # the log leaves summary calls out
    numbers = {event.call for event in wasted}
    wasted_usd = total_usd(call.cost for call in calls if call.call in numbers) if billed(log) else None
    return row | {"summary_calls": len(calls), "wasted_calls": len(wasted), "wasted_usd": wasted_usd}


def _times(log: EventLog, compactions: list[Compaction]) -> Row:
    row: Row = {}
    if all(one.stall_ms is not None for one in compactions):
        stalls = stalls_by_call(log, compactions).values()
        row |= {"stall_ms": round(sum(stalls), 3), "max_stall_ms": round(max(stalls, default=0.0), 3)}
    if all(total.timed for total in log.of(AuditTotal)):
        row["wall_ms"] = round(log.end.time, 3)
    if log.header.provider == "recorded":
        return row | {"stall_estimated": any(one.stall_estimated for one in compactions)}
    return row | {"compute_ms": round(sum(call.compute_ms for call in agent_calls(log)), 3)}


def billed(log: EventLog) -> list[ModelCall | OtherUsage]:
    return [*log.of(ModelCall), *log.of(OtherUsage)]


def _bill(log: EventLog) -> Row:
    if not (calls := billed(log)):
        return {}
    costs = [call.cost for call in calls]
    return {
        "input_tokens": sum(call.usage.input for call in calls),
        "cache_read_tokens": sum(call.usage.cache_read for call in calls),
        "cache_write_tokens": sum(call.usage.cache_write for call in calls),
        "output_tokens": sum(call.usage.output for call in calls),
        "cost_usd": total_usd(costs),
        "estimated_usd": round(sum(call.estimated_usd for call in calls), 8) if None not in costs else None,
        "cost_with_rereads_usd": total_usd([*costs, *(one.cost for one in rereads_in(log))]),
    }


def rereads_in(log: EventLog) -> list[Reread]:
    """A real bill has its own among its calls."""
    return [] if log.header.provider == "recorded" else log.of(Reread)


def _rereads(log: EventLog) -> Row:
    if log.header.provider == "recorded":
        return {}
    rereads = log.of(Reread)
    tokens, ms = sum(one.tokens for one in rereads), sum(one.latency_ms for one in rereads)
    return {"reread_calls": len(rereads), "reread_tokens": tokens, "reread_ms": ms}


def _prediction(log: EventLog) -> Row:
    for total in log.of(AuditTotal):
        return {
            "predicted_cost_usd": total.predicted_usd,
            "unexplained_usd": total.unexplained_usd,
            "unlogged_usd": total.unlogged_usd,
        }
    return {}


def _retention(log: EventLog) -> Row:
    row: Row = {}
    for total in log.of(RetentionTotal):
        if total.facts.total:
            row |= {"facts_total": total.facts.total, "facts_kept": total.facts.kept}
            row |= {
                "facts_stale": total.facts.stale,
                "asked_total": total.asked.total,
                "asked_kept": total.asked.kept,
            }
        row |= {"names_lost": total.names.lost, "lines_lost": total.lines.lost}
        if total.uses_counted:
            row |= {"names_needed": total.names.needed, "lines_needed": total.lines.needed}
        row["names_at_risk"] = total.names.needed if total.names_at_risk is None else total.names_at_risk
        row["lines_at_risk"] = total.lines.needed if total.lines_at_risk is None else total.lines_at_risk
        if (risked := total.facts_at_risk) and total.facts.total:
            row |= {"facts_at_risk": risked.needed, "facts_saved": max(0, risked.needed - risked.lost)}
        for name, tally in (("requests", total.requests), ("todos", total.todos)):
            if tally:
                row |= {f"{name}_total": tally.needed, f"{name}_kept": tally.needed - tally.lost}
    return row
