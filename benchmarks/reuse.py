"""Fit the weights by which `adaptive` expects a line or a name to be used again.

python -m benchmarks.reuse CORPUS > strategies/adaptive/weights.yaml
"""

import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import accumulate

import numpy as np
import pandas as pd

import harness
from harness import Message, Recording
from harness.replays.recorded_rereads import without_rereads
from harness.retention.indexes import indexes
from harness.retention.items import Item, is_line
from harness.strategies import cues
from harness.strategies.adaptive.memory import Memory
from harness.strategies.adaptive.reuse import HORIZON_TOKENS, Reuse, Signs

from .commands import LONG_TOKENS
from .corpus import is_fitted_to

_FIRST_CUT, _BETWEEN_CUTS, _OLDEST = 50_000, 30_000, 160_000
_HEAD = "# Written by benchmarks/reuse.py. docs/strategies.md says what each sign means."


def examples(recording: Recording) -> Iterator[tuple[str, Signs]]:
    """At regular cuts, each passage and name with its signs, its `chances` and its later `uses`."""
    hindsight, memory, due = indexes(recording).hindsight, Memory(), _FIRST_CUT
    held = cache(lambda text: set(filter(is_line, hindsight.held_by(Message("tool", text)))))
    for cut, message in enumerate(recording.messages):
        if message.role == "assistant" and memory.position >= due:
            due, needed = memory.position + _BETWEEN_CUTS, _needed_after(recording, cut)
            memory.forget([p for p in memory.passages.values() if p.seen.at < memory.position - _OLDEST])
            reuse = Reuse(memory, cues.is_typed(recording.messages[cut - 1]))
            passages = memory.passages.values()
            holders = Counter(line for one in passages for line in held(one.piece.text) & needed)
            for one in passages:
                if lines := len(one.lines - memory.replaced_lines):
                    uses = sum(1 / holders[line] for line in held(one.piece.text) & needed)
                    yield "line", reuse.line_signs(one) | {"chances": lines, "uses": uses}
            for name in set().union(*(one.names for one in passages)):
                yield "name", reuse.name_signs(name) | {"chances": 1, "uses": name.encode() in needed}
        if message.role != "system" and not message.injected:
            memory.add(message)


def _is_long(recording: Recording) -> bool:
    return any(call.usage and call.usage.prompt > LONG_TOKENS for call in recording.calls.values())


def _needed_after(recording: Recording, cut: int) -> set[Item]:
    """What the agent goes on to use before anything shows it again."""
    steps, needed = indexes(recording).hindsight.steps, set[Item]()
    for at, grown in enumerate(accumulate(message.tokens for message in recording.messages[cut:]), cut):
        needed.update(use.item for uses in steps.get(at, ()) for use in uses if use.seen < cut)
        if grown >= HORIZON_TOKENS:
            break
    return needed


def fit(table: pd.DataFrame) -> Signs:
    """A Poisson regression by Newton's method. A light penalty keeps a sign that is never set at 0."""
    chances, uses = table["chances"].to_numpy(), table["uses"].to_numpy()
    columns = table.columns.drop(["chances", "uses"])
    signs, weights = table[columns].to_numpy(), np.zeros(len(columns))
    for _ in range(40):
        expected = chances * np.exp(signs @ weights)
        curvature = signs.T @ (signs * expected[:, None]) + np.eye(len(weights))
        step = np.linalg.solve(curvature, signs.T @ (uses - expected) - weights)
        weights += step / max(1, abs(step).max())
    return dict(zip(columns, weights.round(2).tolist(), strict=True))


def main(corpus: str) -> None:
    tables: dict[str, list[pd.DataFrame]] = {"line": [], "name": []}
    for recording in harness.load(corpus):
        if is_fitted_to(recording.name) and _is_long(recording):
            found = list(examples(without_rereads(recording)))
            for item, parts in tables.items():
                parts.append(pd.DataFrame([signs for kind, signs in found if kind == item], dtype=float))
    print(_HEAD)
    for item, parts in tables.items():
        print(f"{item}:")
        for sign, weight in sorted(fit(pd.concat(parts).fillna(0)).items()):
            print(f"  {sign}: {weight}")


if __name__ == "__main__":
    main(sys.argv[1])
