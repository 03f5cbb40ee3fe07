"""Hold the simulator to a stopwatch, and time a call of `Compactor` that changes nothing."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from threading import Thread
from typing import Any

import openai

import harness
from harness.formats.blocks import Item
from harness.formats.encode import to_chats
from harness.recordings.recording import Recording

from .speed.timing import best
from .tables import print_table

_STEP_SECONDS = 1.0
_BASE_SECONDS, _TOKENS_PER_SECOND, _SUMMARY_TOKENS = 0.5, 400, 400
_KEYS: dict[str, Any] = {"context_window": 30_000, "threshold_ratio": 0.8, "retain_tokens": 2000}
_CASES: dict[str, dict[str, Any]] = {
    "native": {},
    "background": {"debounce_ms": 50, "precompute_at_ratio": 0.6},
    "background, started too late": {"debounce_ms": 50, "precompute_at_ratio": 0.9},
}
_TITLES = ("Strategy", "Compacts before calls, simulated", "Live", "Stall, simulated", "Live")
_LONG_TOKENS, _TIMED_CALLS = 150_000, 30


class _Summaries(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        time.sleep(_BASE_SECONDS + _SUMMARY_TOKENS / _TOKENS_PER_SECOND)
        choice = {"message": {"content": "word" + " word" * (_SUMMARY_TOKENS - 1)}, "finish_reason": "stop"}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [choice]}).encode())

    def log_message(self, *_: Any) -> None:
        return


def stalls(url: str) -> Iterator[list[str]]:
    """The replay is told the server's speed, and nothing of what the stopwatch showed."""
    [recording] = harness.load("documents", step_seconds=_STEP_SECONDS)
    recording = replace(recording, reinject=None)  # which this loop does not put back
    speed = {"baseSeconds": _BASE_SECONDS, "outputTokensPerSecond": _TOKENS_PER_SECOND}
    told = {
        "model": {"speed": speed | {"inputTokensPerSecond": 1e9}},
        "provider.summaryTokens": _SUMMARY_TOKENS,
    }
    client = openai.OpenAI(base_url=url, api_key="dummy")
    client.chat.completions.create(model="loopback", messages=[])  # an agent's client has been used before
    for name, keys in _CASES.items():
        strategy = name.partition(",")[0]
        row = harness.measures(harness.replay(recording, strategy, rereads=False, **_KEYS, **keys, **told))
        live = harness.Compactor(
            strategy, model="loopback", client=client, tools=recording.tools, **_KEYS, **keys
        )
        with live:
            waits = dict(_waits_before_compacted_calls(recording, live))
        stall = (f"{ms:,.0f} ms" for ms in (row["stall_ms"], 1000 * sum(waits.values())))
        yield [name, row["compacted_before_calls"], " ".join(map(str, waits)), *stall]


def _waits_before_compacted_calls(
    recording: Recording, live: harness.Compactor
) -> Iterator[tuple[int, float]]:
    context: list[Item] = []
    call = 0
    for message, item in zip(recording.messages, to_chats(recording.messages), strict=True):
        if message.role == "assistant":
            call, began = call + 1, time.perf_counter()
            sent = live.compact(context)
            if len(sent) < len(context):
                yield call, time.perf_counter() - began
            context = sent
            time.sleep(_STEP_SECONDS)
        context.append(item)


def idle_calls(recording: Recording) -> Iterator[str]:
    """Our median time and its ratio to LangChain's: with a step's new messages, and with none."""
    from langchain.agents.middleware import SummarizationMiddleware
    from langchain_core.language_models import FakeListChatModel

    from harness.strategies.plugins.langchain_bridge import Codec

    size, ends = 0, []
    for at, message in enumerate(recording.messages):
        if message.role == "assistant" and size <= _LONG_TOKENS:
            ends.append(at)
        size += harness.count_tokens(message.full_text)
    items, theirs = to_chats(recording.messages), Codec().encode(recording.messages)
    rival: Any = SummarizationMiddleware(FakeListChatModel(responses=[""]), trigger=("tokens", 800_000))
    times, repeated = [], [ends[-1]] * _TIMED_CALLS
    with harness.Compactor("adaptive", context_window=1_000_000, forgetting=0) as live:
        for end in [*ends[-_TIMED_CALLS - 1 :], *repeated]:
            ours = _seconds(partial(live.compact, items[:end]))
            times.append((ours, _seconds(partial(rival.before_model, {"messages": theirs[:end]}, None))))
    yield f"{ends[-1]:,}"
    for some in (times[-_TIMED_CALLS:], times[-2 * _TIMED_CALLS : -_TIMED_CALLS]):
        own, rivals = map(median, zip(*some, strict=True))
        yield f"{own * 1000:.2f} ms, {own / rivals:.2f}"


def _seconds(call: Callable[[], object]) -> float:
    time.sleep(0.05)  # for the model's reply
    return best(call, rounds=1)[0]


if __name__ == "__main__":
    with ThreadingHTTPServer(("127.0.0.1", 0), _Summaries) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        print_table(_TITLES, stalls(f"http://127.0.0.1:{server.server_port}/v1"))
        server.shutdown()
    workloads = sys.argv[1:] or ["coding", "documents-long"]
    rows = ([Path(name).name, *idle_calls(harness.load(name)[0])] for name in workloads)
    print_table(("Conversation", "Messages", "Nothing new", "One step more"), rows)
