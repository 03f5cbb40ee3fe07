"""How many messages each tier of priority holds, in the workloads and in real logs."""

from collections import Counter

import pandas as pd

import harness
from harness import Recording
from harness.core.messages import head_length
from harness.strategies.scoring import HIGH, Weights, scored_units, tier_counts
from harness.tokens import Tokenizer
from harness.workloads.recorded import Recorded

from .commands import FIRST_SEED, HARD, PROSE, SEEDS
from .studies import hard_recordings


def in_workloads() -> pd.DataFrame:
    sets = {name: harness.load(name, seed=FIRST_SEED, seeds=SEEDS) for name in ("documents", "published")}
    sets |= {name: hard_recordings(name) for name in HARD} | {name: harness.load(name) for name in PROSE}
    return pd.DataFrame({"set": name, **_totals(recordings)} for name, recordings in sets.items())


def in_logs() -> pd.DataFrame:
    """A row for each folder corpus/SIDE/AGENT/REPOSITORY that has a log which can be read."""
    rows = []
    for found in Recorded(path="corpus").recordings(Tokenizer()):
        if isinstance(found, Recording):
            _, agent, repository, *_ = found.name.split("/")
            rows.append({"set": agent, "repository": repository, **_totals([found])})
    return pd.DataFrame(rows).groupby(["set", "repository"], as_index=False).sum()


def _totals(recordings: list[Recording]) -> Counter[str]:
    totals = Counter(recordings=len(recordings))
    for messages in (recording.messages for recording in recordings):
        scored = scored_units(messages, head_length(messages), Weights())
        totals.update(tier_counts(scored))
        for unit, score in scored:
            tokens = sum(messages[at].tokens for at in unit)
            totals.update(tokens=tokens, high_tokens=tokens if score >= HIGH else 0)
    return totals
