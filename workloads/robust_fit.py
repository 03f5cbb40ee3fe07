"""Bounded least-absolute-error regression, for a handful of terms. Outliers barely move it."""

from collections.abc import Sequence
from operator import mul
from typing import NamedTuple

_REWEIGHTINGS = 15
_SWEEPS = 40
_SETTLED = 1e-4


class Term(NamedTuple):
    """One coefficient: what to assume when the data says little, and its bounds."""

    guess: float
    low: float
    high: float
    pull: float
    """The guess counts as one more observation, in which this term alone has this value."""


def robust_fit(
    terms: Sequence[Term], rows: Sequence[Sequence[float]], targets: Sequence[float], noise: float
) -> list[float]:
    """The coefficients that bring the rows nearest the targets. No error under `noise` is an outlier."""
    guesses = [[term.pull * (other is term) for other in terms] for term in terms]
    rows, targets = [*rows, *guesses], [*targets, *(term.pull * term.guess for term in terms)]
    columns = list(zip(*rows, strict=True))
    fitted = [term.guess for term in terms]
    for _ in range(_REWEIGHTINGS):
        errors = (target - _dot(row, fitted) for row, target in zip(rows, targets, strict=True))
        weights = [1 / max(abs(error), noise) for error in errors]
        weighted = [list(map(mul, column, weights)) for column in columns]
        gram = [[_dot(left, right) for right in columns] for left in weighted]
        if _descend(terms, gram, [_dot(column, targets) for column in weighted], fitted) == 0:
            break
    return fitted


def _descend(terms: Sequence[Term], gram: list[list[float]], goals: list[float], fitted: list[float]) -> int:
    """Solve weighted least squares in place, a coefficient at a time. Returns how many sweeps moved it."""
    for sweep in range(_SWEEPS):
        moved = 0.0
        for at, (term, row, goal) in enumerate(zip(terms, gram, goals, strict=True)):
            best = min(term.high, max(term.low, fitted[at] + (goal - _dot(row, fitted)) / row[at]))
            moved = max(moved, abs(best - fitted[at]) / (1 + abs(best)))
            fitted[at] = best
        if moved < _SETTLED:
            return sweep
    return _SWEEPS


def _dot(left: Sequence[float], right: Sequence[float]) -> float:
    total: float = sum(map(mul, left, right))
    return total
