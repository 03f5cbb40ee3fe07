"""The commands that the benchmark's pages show, which are also the ones that are run."""

import os
import shlex
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from harness import HarnessError
from harness.analysis.results import Results
from harness.analysis.run import Run

ROOT = Path(__file__).parent.parent

BILL = "cost_with_rereads_usd"
FIVE = ["native", "pruner", "background", "deterministic", "semantic-structured"]
BUILT_IN = [*FIVE, "background-pruner", "truncate", "priority", "masking", "adaptive"]
LANGCHAIN = ["langchain-summarization", "langchain-clear-tool-uses", "langchain-trim"]
CHOOSERS = ["native", "semantic-structured", "adaptive"]
"""Those that choose which sentences to keep. `native` does through the stand-in."""
ABLATIONS = {
    "no-statements": "statementTokens:0",
    "no-files": "favourFiles:false",
    "no-early": "compactEarly:false",
    "no-cold": "compactWhenCold:false",
}

FIRST_SEED, SEEDS = 100, 10
HARD: dict[str, dict[str, str]] = {
    "documents-long": {"workload": "documents-long"},
    "coding": {"workload": "coding"},
    "support": {"workload": "support"},
    "support-zh": {"workload": "support", "workload.language": "zh"},
}
PLANTED = 50
PROSE = ("design-review", "flood-inquiry")
LONG_TOKENS, WINDOW = 80_000, 200_000
THRESHOLDS = (0.4, 0.5, 0.65, 0.8)
FORGETTING = (0.03, 0.06, 0.125, 0.25, 0.5, 1)
RATIOS, HOUR_MS = (0.72, 0.9), 3_600_000


def listed(values: Iterable[object]) -> str:
    return ",".join(map(str, values))


def _strategies(*names: str) -> str:
    return f"'strategies=[{listed(names)}]'"


def _seeded(keys: dict[str, str]) -> str:
    seeds = {"workload.seed": FIRST_SEED, "workload.seeds": SEEDS}
    return " ".join(f"{key}={value}" for key, value in (keys | seeds).items())


def _at_each_threshold(name: str, logs: str, *strategies: str) -> dict[str, str]:
    """The tail is a fifth of the threshold, as it is by default."""
    held = f"strategy:background,heldTtlMs:{HOUR_MS}"
    arms = " ".join(f"'arms.background-{at * 100:.0f}-1h={{{held},precomputeAtRatio:{at}}}'" for at in RATIOS)
    command = f"compare {logs} contextWindow={WINDOW} {_strategies(*strategies)} {arms}"
    return {f"{name}-{at}": f"{command} thresholdRatio={at} retainRatio={at / 5:g}" for at in THRESHOLDS}


_FITTED, _HELD_OUT = (
    f"workload=recorded workload.path=corpus/{side} workload.minTokens={LONG_TOKENS}"
    for side in ("fitted", "held-out")
)
_TRIM = "'arms.langchain-trim-startOn={strategy:langchain-trim,startOn:[human,ai]}'"
_ABLATED = " ".join(f"'arms.{name}={{strategy:adaptive,{key}}}'" for name, key in ABLATIONS.items())
_PUBLISHED = "compare workload=published workload.seeds=3"
_SHRINKERS = (
    f"contextWindow={WINDOW} {_strategies('truncate', 'priority', 'semantic-structured')} "
    "'arms.semantic-chat={strategy:semantic-structured,preset:chat}'"
)
_PROBES = (
    "probes=true rereads=false contextWindow=3000 thresholdRatio=0.7 retainRatio=0.15 maxTokens=600 "
    "provider=llama-cpp provider.model=smollm2 provider.baseUrl=http://127.0.0.1:8088/v1 "
    "provider.toolsAsText=true provider.extraBody.temperature=0"
)

BUNDLED = {
    "documents": f"compare {_seeded({'workload': 'documents'})} {_strategies(*FIVE, 'adaptive')}",
    **{name: f"compare {_seeded(HARD[name])} {_strategies(*BUILT_IN)} controls=true" for name in HARD},
    "prose": f"compare -m workload={listed(PROSE)} {_strategies(*BUILT_IN)} controls=true",
    **{
        f"plain-{name}": f"compare {_seeded(HARD[name])} workload.distractors=false {_strategies(*CHOOSERS)}"
        for name in ("documents-long", "coding")
    },
    "sweep-speeds": f"run -m {_seeded(HARD['documents-long'])} workload.stepSeconds=2,4,8,30 "
    "strategy=background strategy.precomputeAtRatio=0.3,0.5,0.6,0.72,0.8,0.9,0.97",
    "published": f"{_PUBLISHED} {_strategies('native', 'pruner', 'background', 'deterministic')}",
    "published-otherwise": f"{_PUBLISHED} {_strategies()} 'arms.no-pruner={{strategy:native,pruner:false}}' "
    "'arms.exact-meter={strategy:background,meter:exact}'",
    "published-pace": "run -m workload=published workload.seeds=10 strategy=background "
    "workload.stepSeconds=3,3.5,4,4.25,4.5,5,8",
    "sizes-documents": "compare workload.documentTokens=16000 thresholdRatio=0.8 maxTokens=8192 "
    + _SHRINKERS,
}
ON_CORPUS = {
    "adaptive": f"run strategy=adaptive {_HELD_OUT} workers=1",  # alone, since its stall is measured
    "held-out": f"compare {_HELD_OUT} {_TRIM} {_ABLATED} "
    + _strategies("own", *BUILT_IN[:-1], "adaptive-narrated", *LANGCHAIN, "oracle"),
    "fitted": f"compare {_FITTED} {_strategies('own', *FIVE, 'adaptive')}",
    "forgetting": f"run -m {_HELD_OUT} strategy=adaptive strategy.forgetting={listed(FORGETTING)}",
    "planted": f"compare {_HELD_OUT} workload.plant={PLANTED} {_strategies(*CHOOSERS)}",
    "sizes-logs": f"compare {_HELD_OUT} {_SHRINKERS}",
}
TUNING = _at_each_threshold("tuning", _FITTED, *FIVE)
CURVES = _at_each_threshold("curves", _HELD_OUT, *FIVE, "truncate", "oracle")
PROBES = {
    "probes-documents": "compare workload=documents workload.documents=10 workload.documentTokens=200 "
    "workload.remarks=3 workload.prefixTokens=50 workload.seed=129 "
    f"{_strategies('native', 'semantic-structured', 'truncate', 'adaptive')} {_PROBES}",
    "probes-support": "compare workload=support workload.turns=22 workload.seed=101 "
    f"{_strategies('deterministic')} {_PROBES}",
}
COMMANDS = BUNDLED | ON_CORPUS | TUNING | CURVES | PROBES | {"advice": "advise corpus"}

_COLUMNS = [
    *("strategy", "recording", "parent", "agent", "window", "threshold"),
    *("strategy.precomputeAtRatio", "strategy.forgetting", "workload.stepSeconds"),
    *("compactions", "prunes", "summary_calls", "wasted_calls", "overflows", "refused_changes"),
    *("stall_ms", "max_stall_ms", "wall_ms", "input_tokens", "cache_read_tokens", "cache_write_tokens"),
    *("output_tokens", "cost_usd", "cost_with_rereads_usd", "wasted_usd", "stand_in"),
    *("facts_total", "facts_kept", "asked_total", "asked_kept", "names_lost", "lines_lost"),
    *("requests_total", "requests_kept", "todos_total", "todos_kept", "reread_calls", "reread_ms"),
]


def call(*arguments: str) -> None:
    done = subprocess.run(
        [sys.executable, "-m", "harness", *arguments],
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise HarnessError(f"harness {shlex.join(arguments)} failed: {(done.stderr or done.stdout).strip()}")


def run(*names: str) -> pd.DataFrame:
    """The rows of these commands' results.csv, with a few more figures from their event logs."""
    return pd.DataFrame(kept_columns(run.row) | _from_events(run) for name in names for run in runs_of(name))


def folder_of(name: str) -> Path:
    call(*shlex.split(COMMANDS[name]), f"out=out/{name}")
    return Path("out", name)


def runs_of(name: str) -> list[Run]:
    return sorted(Results.read(folder_of(name)).runs, key=lambda run: (run.header.job, run.header.recording))


def kept_columns(row: dict[Any, Any]) -> dict[str, Any]:
    return {column: row[column] for column in _COLUMNS if column in row}


def _from_events(run: Run) -> dict[str, float]:
    ends = Counter(one.reason for one in run.speculations)
    figures: dict[str, float] = {reason: ends[reason] for reason in ("hit", "cancelled", "expired")}
    if first := next((one for one in run.compactions if one.kind == "compacted"), None):
        figures |= {"first_before": first.tokens_before, "first_after": first.tokens}
    if run.retention and run.retention.facts.total:
        evicted = run.retention.evicted
        figures |= {"evicted_total": evicted.total, "evicted_kept": evicted.kept}
    return figures
