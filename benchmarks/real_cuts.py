"""How the reacting agent and the stand-in summary compare with what happened at real compactions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import pandas as pd

import harness
from harness import Context, Message, Recording
from harness.analysis.statistics import Difference, paired
from harness.events import Reread, RetentionMiss
from harness.formats.tool_calls import paths, writes
from harness.providers.simulated import usual_length
from harness.providers.stand_in import summary
from harness.recordings.recording import TYPICAL_SPAN_TOKENS, TYPICAL_SUMMARY_TOKENS, RecordedChange
from harness.replays.control import Control
from harness.replays.recorded_rereads import CALLS_AFTER, GAP, recorded_rereads
from harness.retention.indexes import indexes

from .corpus import is_fitted_to

Keep = Callable[[Recording, RecordedChange], list[Message]]


def real_cuts() -> pd.DataFrame:
    """A row for each compaction whose summary is in its log."""
    rows = []
    for recording in filter(_cuts, harness.load("corpus", agent="claude-code")):
        parts = zip(_summaries(recording), _reactions(recording), _placebos(recording), strict=True)
        rows += [
            {"recording": recording.name, "fitted": is_fitted_to(recording.name), "first": not number}
            | summaries
            | reactions
            | placebos
            for number, (summaries, reactions, placebos) in enumerate(parts)
        ]
    return pd.DataFrame(rows)


def _cuts(recording: Recording) -> list[RecordedChange]:
    return [
        change
        for change in recording.changes
        if change.kind == "compaction"
        and change.summary_tokens
        and change.context
        and not change.call.inherited
    ]


def _left(recording: Recording, cut: RecordedChange) -> list[Message]:
    left = (recording.messages[item] if isinstance(item, int) else item for item in cut.context or ())
    return [message for message in left if message is not GAP and message.role != "system"]


def _summaries(recording: Recording) -> Iterator[dict[str, Any]]:
    """Each summary alone. The stand-in follows its own earlier summary, and is not told the real length."""
    intent, tokenizer, start, earlier = indexes(recording).intent, recording.tokenizer, 0, list[Message]()
    for cut in _cuts(recording):
        span = [*earlier, *recording.messages[start : cut.position]]
        length = usual_length(sum(one.tokens for one in span), TYPICAL_SUMMARY_TOKENS, TYPICAL_SPAN_TOKENS)
        earlier = [Message("user", summary(tuple(span), length, tokenizer), checkpoint=True).sized(tokenizer)]
        replies = [message for message in recording.messages[: cut.position] if message.role == "assistant"]
        calls = [call for reply in replies[-CALLS_AFTER:] for call in reply.tool_calls]
        files = {PurePath(path).name for call in calls if writes(call) for path in paths(call)}
        row: dict[str, Any] = {"files": len(files)}
        for name, held in (
            ("real", [m for m in _left(recording, cut) if m.checkpoint]),
            ("stand_in", earlier),
        ):
            requests, todos = intent.requests(cut.position, held), intent.todos(cut.position, held)
            row |= {
                "requests": requests.total,
                "todos": todos.total,
                f"{name}_requests": requests.total - len(requests.lost),
                f"{name}_todos": todos.total - len(todos.lost),
                f"{name}_files": sum(any(file in m.text for m in held) for file in files),
                f"{name}_tokens": sum(message.tokens for message in held),
            }
        start = cut.position
        yield row


@dataclass
class _Cutting(Control):
    """Cuts where the log did, or so many calls earlier, and puts the log's summary or nothing there."""

    with_summary: bool = True
    earlier: int = 0

    def foresee(self, recording: Recording) -> None:
        self._positions = {id(message): at for at, message in enumerate(recording.messages)}
        self._cuts = [
            (_moved(recording, cut.position, -self.earlier), _left(recording, cut))
            for cut in _cuts(recording)
        ]

    async def before_call(self, context: Context) -> None:
        messages = context.messages
        while self._cuts and self._cuts[0][0] <= self._positions.get(id(messages[-1]), -1) + 1:
            at, left = self._cuts.pop(0)
            later = next(
                (i for i, m in enumerate(messages) if self._positions.get(id(m), -1) >= at), len(messages)
            )
            kept = left if self.with_summary else [Message("user", "(nothing)", checkpoint=True)]
            # The guards keep the step that the next call answers, so only its calls can be left out.
            end = max(i for i in range(min(later, len(messages) - 1) + 1) if messages[i].role != "tool")
            tail = [m if m.role != "tool" or i >= later else m.with_text("") for i, m in enumerate(messages)][
                end:
            ]
            context.replace(context.head, len(messages), [*(m for m in kept if m not in tail), *tail])
            messages = context.messages


def _moved(recording: Recording, position: int, calls: int) -> int:
    """The position of the reply that is so many calls from the first at `position`."""
    replies = list(recording.calls)
    at = sum(reply < position for reply in replies) + calls
    return position if not calls else replies[min(max(at, 1), len(replies) - 1)]


def _windows(recording: Recording, earlier: int = 0) -> Iterator[range]:
    """The numbers of the calls that follow each cut."""
    for cut in _cuts(recording):
        first = 1 + max(1, sum(reply < cut.position for reply in recording.calls) - earlier)
        yield range(first, first + CALLS_AFTER)


def _reactions(recording: Recording) -> Iterator[dict[str, Any]]:
    """What the agent fetches, with the price of carrying it to the next cut; and what the real one did."""
    log = harness.replay(recording, _Cutting(), context_window=10**7)
    prices, windows = log.header.prices, list(_windows(recording))
    ends = [*(window.start for window in windows[1:]), len(recording.calls) + 1]
    replies, real = list(recording.calls), recorded_rereads(recording)
    real_calls = [sum(reply < at for reply in replies) for at in real]
    for window, end in zip(windows, ends, strict=True):
        made = [one for one in log.of(Reread) if one.call in window and one.call < end]
        read_price = next(tiers[0]["cacheRead"] for tiers in prices.values() if tiers) / 1e6
        carried = sum(one.tokens * (end - 1 - one.call) for one in made) * read_price
        yield {
            "reread_calls": len(made),
            "reread_tokens": sum(one.tokens for one in made),
            "reread_usd": sum(one.cost.total for one in made if one.cost) + carried,
            "real_reread_calls": len({call for call in real_calls if call in window and call < end}),
        }


def _placebos(recording: Recording) -> Iterator[dict[str, Any]]:
    """The lines lost with no summary, at the real cut and at an earlier one."""
    lost = {}
    for rereads in (False, True):
        for earlier in (0, CALLS_AFTER):
            log = harness.replay(recording, _Cutting(False, earlier), context_window=10**7, rereads=rereads)
            name = f"lines_lost{'_earlier' if earlier else ''}{'' if rereads else '_frozen'}"
            lost[name] = [_lines(log.of(RetentionMiss), window) for window in _windows(recording, earlier)]
    return (dict(zip(lost, row, strict=True)) for row in zip(*lost.values(), strict=True))


def _lines(misses: Sequence[RetentionMiss], window: range) -> int:
    return sum(miss.lines for miss in misses if miss.call in window)


def pooled(cuts: pd.DataFrame, part: str, whole: str | None = None) -> Difference | None:
    """One column's sum over another's, or over the number of cuts, with an interval over whole sessions."""
    sums = cuts.assign(cuts=1).groupby("recording")[[part, whole or "cuts"]].sum()
    return paired(list(sums.iloc[:, 0]), list(sums.iloc[:, 1]))
