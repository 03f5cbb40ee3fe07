"""The measurements that no single command gives. Each returns one table of results/."""

import json
import os
import platform
import re
from collections.abc import Iterator
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from msgspec import structs

import harness
from harness import EventLog, Message, Recording, StrategyLike
from harness.core.meters import METERS
from harness.events import CompactionStart, Note, Probe, Prune
from harness.recordings.prepare import prepare
from harness.tokens import Tokenizer
from harness.workloads.calibration import held_out_error

from . import commands
from .commands import BILL, BUILT_IN, FIRST_SEED, HARD, LANGCHAIN, PROBES, SEEDS, TUNING
from .corpus import is_fitted_to

_SOURCE_FILE = re.compile(r"\.(go|ts|py)$")
_HAN = re.compile("[\u4e00-\u9fff]")


def hard_recordings(name: str) -> list[Recording]:
    own: dict[str, Any] = {key.partition(".")[2]: value for key, value in HARD[name].items() if "." in key}
    return harness.load(HARD[name]["workload"], seed=FIRST_SEED, seeds=SEEDS, **own)


def tuning() -> pd.DataFrame:
    """The totals of each arm and threshold on the fitted owner's logs."""
    columns = [BILL, "stall_ms", "reread_ms", "requests_total", "requests_kept", "lines_lost", "overflows"]
    return commands.run(*TUNING).groupby(["strategy", "threshold"])[columns].sum().reset_index()


def advice() -> pd.DataFrame:
    return pd.read_csv(commands.folder_of("advice") / "advice.csv")


def probes() -> pd.DataFrame:
    """Each question that a small model was asked. All arms share those on the whole conversation."""
    rows = [
        {"recording": run.header.recording, "fact": one.fact, "scored": one.scored, "correct": one.correct}
        | {"context": run.header.strategy if one.context == "compacted" else "whole"}
        for name in PROBES
        for run in commands.runs_of(name)
        if run.path
        for one in EventLog.read(run.path).of(Probe)
    ]
    return pd.DataFrame(rows).drop_duplicates()


def bills() -> pd.DataFrame:
    """Each log's real bill, its blind prediction, and what replays under `none` and `own` are billed."""
    rows = []
    for recording in harness.load("corpus"):
        arms = ("as-recorded", "none", "own")
        real, replayed, own = (harness.measures(harness.replay(recording, arm)) for arm in arms)
        columns = ("recording", "agent", "compactions", "cost_usd", "predicted_cost_usd", "unexplained_usd")
        rows.append(
            {column: real[column] for column in columns}
            | {"replayed_usd": replayed["cost_usd"], "fitted": is_fitted_to(recording.name)}
            | {"own_usd": own[BILL], "size_error": held_out_error(recording)}
        )
    return pd.DataFrame(rows).dropna(subset=["cost_usd", "predicted_cost_usd"]).query("cost_usd > 0")


def parity() -> pd.DataFrame:
    """The calls before which DeepSeek Harness acted, and those before which the replay does."""
    rows = []
    for path in sorted(Path("dsh-runs").glob("*/expected.json")):
        engine = json.loads(path.read_text(encoding="utf-8"))
        config = engine["config"]
        keys = {key: config[key] for key in ("contextWindow", "thresholdRatio", "retainRatio", "maxTokens")}
        (recording,) = harness.load(path.with_name("session.jsonl.zstd"))
        strategy = "pruner" if config.get("pruner") else "native"
        log = harness.replay(
            recording, strategy, meter="dsh", rereads=False, provider={"summary_tokens": 398}, **keys
        )
        rows.append(
            {
                "run": path.parent.name,
                "engine_compactions": [one["precedes_call"] for one in engine["compactions"]],
                "compactions": [start.before_call for start in log.of(CompactionStart)],
                "engine_prunes": [one["precedes_call"] for one in engine["prune_passes"]],
                "prunes": [prune.before_call for prune in log.of(Prune)],
            }
        )
    return pd.DataFrame(rows)


def compression_cache() -> pd.DataFrame:
    (new,) = harness.load("documents")
    cases: dict[str, tuple[list[Recording], dict[str, Any]]] = {
        "new": ([new], {}),
        "long": (harness.load("long"), {"context_window": 100_000}),
        "repeated": ([_repeated(new, times=3)], {}),
    }
    rows = []
    for conversation, (recordings, keys) in cases.items():
        for recording in recordings:
            log = harness.replay(recording, "semantic-structured", **keys)
            bare = harness.measures(harness.replay(recording, "semantic-structured", max_entries=0, **keys))
            row = harness.measures(log)
            notes = [note.data for note in log.of(Note) if note.name == "compression cache"]
            rows += [
                {"conversation": conversation, "recording": recording.name}
                | {key: note[key] for key in ("hits", "misses", "tokensSaved")}
                | {column: row[column] for column in ("wall_ms", "compute_ms", "cost_usd")}
                | {f"uncached_{column}": bare[column] for column in ("compute_ms", "cost_usd")}
                for note in notes[-1:]  # the counts are running totals
            ]
    return pd.DataFrame(rows)


def _repeated(recording: Recording, times: int) -> Recording:
    system, *rest = (structs.replace(message, time=None) for message in recording.messages)
    return prepare(replace(recording, messages=(system, *rest * times)), recording.tokenizer)


def chars_meter() -> pd.DataFrame:
    """The estimate of `meter=chars` against the exact count, on distinct texts from the public logs."""
    messages = [message for recording in harness.load("long") for message in recording.messages]
    spoken = _lines([m for m in messages if m.role in ("user", "assistant") and not m.injected])
    chinese = _lines([message for recording in harness.load("chinese") for message in recording.messages])
    samples = {
        "English": [line for line in spoken if re.fullmatch(r"[A-Z][A-Za-z ,.'?!:;-]{79,}", line)],
        "Chinese": [line for line in chinese if len(line) >= 20 and len(_HAN.findall(line)) >= len(line) / 2],
        "code": list(_written_code(messages)),
    }
    rows, count = [], Tokenizer().count
    for kind, texts in samples.items():
        sizes = pd.DataFrame(
            {"chars": len(text), "exact": count(text), "guess": METERS["chars"].size(Message("user", text))}
            for text in dict.fromkeys(texts)
        )
        error = (sizes["guess"] / sizes["exact"] - 1).abs().mean()
        rows.append({"text": kind, "samples": len(sizes), **sizes.sum().to_dict(), "mean_error": error})
    return pd.DataFrame(rows)


def _lines(messages: list[Message]) -> list[str]:
    return [line.strip() for message in messages for line in message.text.splitlines()]


def _written_code(messages: list[Message]) -> Iterator[str]:
    calls = (call for message in messages for call in message.tool_calls)
    for arguments in (json.loads(call.arguments) for call in calls if call.name.lower() in ("write", "edit")):
        text = arguments.get("content") or arguments.get("new_string") or arguments.get("newText") or ""
        if len(text) >= 200 and _SOURCE_FILE.search(arguments.get("file_path") or arguments.get("path", "")):
            yield text


def checks() -> pd.DataFrame:
    arms: dict[str, StrategyLike] = {name: name for name in (*BUILT_IN, *LANGCHAIN)}
    arms["langchain-trim-startOn"] = {"strategy": "langchain-trim", "start_on": ["human", "ai"]}
    return pd.DataFrame(
        {"strategy": name, "scenario": scenario, "status": finding.status}
        for name, strategy in arms.items()
        for scenario, finding in harness.check(strategy).findings.items()
    )


def versions() -> pd.DataFrame:
    packages = {name: version(name) for name in ("langchain", "langchain-core", "genai-prices")}
    machine = {"python": platform.python_version(), "machine": platform.machine(), "cores": os.cpu_count()}
    return pd.DataFrame([packages | machine])
