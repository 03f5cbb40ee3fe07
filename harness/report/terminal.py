"""The table that a command prints: one line for each configuration, summed over its recordings."""

from collections.abc import Callable, Iterator
from itertools import groupby

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from harness.report.results import Results
from harness.report.rows import Row

_MAX_NAMED = 3


def print_results(results: Results, console: Console) -> None:
    rows = results.rows
    for line in _setting(rows):
        console.print(Text(line, "bold"), soft_wrap=True)
    table = _table(results)
    width = console.measure(table, options=console.options.update_width(1000)).maximum
    table.width = width  # a figure cut short would be a wrong figure, so a narrow terminal wraps instead
    console.print(table, crop=False, width=None if width <= console.width else width)
    for note in _notes(results):
        console.print(Text(note), soft_wrap=True)


def duration(ms: float) -> str:
    return f"{ms / 1000:,.1f} s" if ms >= 1000 else f"{ms:.1f} ms"


def _total(rows: list[Row], column: str) -> float | None:
    values = [row[column] for row in rows]
    return None if None in values else sum(values)


def _summed(column: str, show: Callable[[float], str] = "{:,}".format) -> Callable[[list[Row]], str]:
    return lambda rows: "" if (total := _total(rows, column)) is None else show(total)


def _share(part: str, whole: str) -> Callable[[list[Row]], str]:
    def cell(rows: list[Row]) -> str:
        scored = [row for row in rows if row[whole]]
        mark = "*" if any(row["stand_in"] for row in scored) else " "
        return f"{_total(scored, part):,}/{_total(scored, whole):,}{mark}" if scored else ""

    return cell


def _worst(rows: list[Row]) -> str:
    stalls = [row["max_stall_ms"] for row in rows if row["max_stall_ms"] is not None]
    return duration(max(stalls)) if stalls else ""


def _usd(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 10 else f"${amount:.3f}" if amount >= 0.1 else f"${amount:.4f}"


_COLUMNS: dict[str, Callable[[list[Row]], str]] = {
    "compac-\ntions": _summed("compactions"),
    "prunes": _summed("prunes"),
    "stall": _summed("stall_ms", duration),
    "worst\nstall": _worst,
    "cost": _summed("cost_usd", _usd),
    "with\nre-reads": _summed("cost_with_rereads_usd", _usd),
    "wasted\ncalls": _summed("wasted_calls"),
    "over-\nflows": _summed("overflows"),
    "refused": _summed("refused_changes"),
    "facts\nkept": _share("facts_kept", "facts_total"),
    "facts\nstale": _summed("facts_stale"),
    "asked\nkept": _share("asked_kept", "asked_total"),
    "names\nlost": _share("names_lost", "names_needed"),
    "lines\nlost": _share("lines_lost", "lines_needed"),
}
_ALWAYS = ("compac-\ntions", "stall", "cost")


def _table(results: Results) -> Table:
    def configuration(row: Row) -> tuple[object, ...]:
        return row["job"], row["strategy"], *(str(row.get(key, "")) for key in results.swept)

    lines = []
    for (_, name, *swept), group in groupby(sorted(results.rows, key=configuration), configuration):
        rows = list(group)
        failed = sum(row["status"] != "ok" for row in rows)
        label = f"{name}{' (control)' * rows[0]['control']}{f' FAILED {failed}/{len(rows)}' * bool(failed)}"
        lines.append(
            ([label, *swept], {title: "" if failed else cell(rows) for title, cell in _COLUMNS.items()})
        )
    shown = [
        title for title in _COLUMNS if title in _ALWAYS or any(c[title] not in ("", "0") for _, c in lines)
    ]
    for repeat, original in (("with\nre-reads", "cost"), ("worst\nstall", "stall")):
        if repeat in shown and all(cells[repeat] == cells[original] for _, cells in lines):
            shown.remove(repeat)
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for title in ["strategy", *(key.removeprefix("strategy.") for key in results.swept)]:
        table.add_column(Text(title), no_wrap=True)
    for title in shown:
        table.add_column(title, justify="right", no_wrap=True)
    for labels, cells in lines:
        table.add_row(*(Text(str(text)) for text in [*labels, *(cells[title] for title in shown)]))
    return table


def _setting(rows: list[Row]) -> Iterator[str]:
    def every(column: str, show: Callable[..., str] = str) -> str:
        values = sorted({row[column] for row in rows})
        return ", ".join(map(show, values)) if len(values) <= _MAX_NAMED else f"{len(values)} different"

    names = {row["recording"] for row in rows}
    what = rows[0]["recording"] if len(names) == 1 else f"Totals over {len(names)} recordings"
    window, threshold = (every(column, "{:,}".format) for column in ("window", "threshold"))
    yield f"{what}: window {window}, threshold {threshold} tokens"
    simulated = " (simulated latency and cache)" * any(row["provider"] == "simulated" for row in rows)
    yield f"Provider: {every('provider')}{simulated}. Priced as: {every('model')}."


def _notes(results: Results) -> Iterator[str]:
    rows = results.rows
    if any(row["stand_in"] for row in rows):
        yield "* Rests on the stand-in summariser, and says nothing about a real model's summaries."
    for note, recordings in results.notes.items():
        yield f"Note ({_named(recordings)}): {note}"
    replayed = [
        row for row in rows if row["status"] == "ok" and row["provider"] != "recorded" and not row["control"]
    ]
    pressed = {
        row["recording"] for row in replayed if row["compactions"] or row["prunes"] or row["summary_calls"]
    }
    if idle := [row for row in replayed if row["recording"] not in pressed]:
        row = min(idle, key=lambda row: row["peak_tokens"])
        window = max(1, row["window"] * row["peak_tokens"] // row["threshold"] * 2 // 3)
        hint = (
            f"contextWindow={round(window, 2 - len(str(window)))} would make it compact"
            if row["peak_tokens"] < row["threshold"]
            else "it reached the threshold, but no strategy changed anything"
        )
        yield f"Nothing compacted on {_named([row['recording'] for row in idle])}: {hint}."


def _named(recordings: list[str]) -> str:
    names = list(dict.fromkeys(recordings))
    more = f" and {len(names) - _MAX_NAMED} more" * (len(names) > _MAX_NAMED)
    return ", ".join(names[:_MAX_NAMED]) + more
