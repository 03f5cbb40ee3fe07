"""The log fixtures: one small conversation, as each agent would write it."""

import json
from pathlib import Path

from harness.recordings.workload import Skipped
from harness.tokens import Tokenizer
from harness.workloads.recorded import Recorded

LOGS = Path(__file__).parent / "fixtures" / "logs"
NAMES = sorted(path.name for path in LOGS.iterdir())


def load(path, **settings):
    """The one conversation of a file, without its subagents."""
    recordings = list(Recorded(str(path), **settings).recordings(Tokenizer()))
    [recording] = [one for one in recordings if not one.provenance.parent] or recordings
    return recording


def load_all(path):
    """Every recording by name, without the files that are skipped."""
    found = Recorded(str(path)).recordings(Tokenizer())
    return {one.name: one for one in found if not isinstance(one, Skipped)}


def billed_output(recordings):
    calls = (call for recording in recordings for call in recording.billed_calls)
    return sum(call.usage.output for call in calls if call.usage and not call.inherited)


def values_in(text):
    values, text = [], text.strip()
    decoder, at = json.JSONDecoder(), 0
    while at < len(text):
        value, at = decoder.raw_decode(text, at)
        values.append(value)
        while text[at : at + 1].isspace():
            at += 1
    return values


def records(name):
    return values_in((LOGS / name).read_text(encoding="utf-8"))


def write(path, values):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(value) + "\n" for value in values))
    return path
