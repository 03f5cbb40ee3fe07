"""The harness beside the least that the same work could take with other tools."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import harness
from harness.core.limits import SharedKeys
from harness.strategies.plugins.langchain_bridge import Codec, untraced
from harness.tokens import DEFAULT_ENCODING, load_encoding

from .timing import best, command, python

_EMPTY_APP = """\
import hydra

@hydra.main(version_base=None)
def main(config): pass

main()
"""


class Ratio(NamedTuple):
    work: str
    against: str
    target: float
    amounts: list[float]
    """Ours, then theirs."""


def ratios(long_logs: str, longest: str) -> Iterator[Ratio]:
    (recording,) = harness.load(longest)
    for window in (200_000, 45_000):
        # Each round has another window, so that none finds its summaries written already.
        windows = [round(window * (0.92 + 0.02 * step)) for step in range(9)]
        _replay_and_log(recording, window // 2)
        rounds = [
            best(partial(_replay_and_log, recording, size), _langchain_loop(recording, size), rounds=1)
            for size in windows
        ]
        seconds = [median(column) for column in zip(*rounds, strict=True)]
        yield Ratio(f"Replay a loaded log, window {window:,}, s", "LangChain's loop", 0.5, seconds)

    files = sorted(path for path in Path(long_logs).rglob("*") if path.is_file())
    recordings = harness.load(long_logs)
    texts = [text for one in recordings for m in one.messages for text in (m.full_text, m.thinking)]
    encode = load_encoding(DEFAULT_ENCODING).encode_ordinary
    seconds = best(lambda: list(map(harness.load, files)), lambda: [len(encode(text)) for text in texts])
    yield Ratio("Load and count the long logs, s", "bare tiktoken on their text", 1.5, seconds)

    Path("empty.py").write_text(_EMPTY_APP)
    turns = [(command("run +strategy=background").seconds, python("empty.py").seconds) for _ in range(9)]
    seconds = [min(column) for column in zip(*turns, strict=True)]
    yield Ratio("`run +strategy=background`, whole process, s", "an empty Hydra app", 3, seconds)


def _replay_and_log(recording: harness.Recording, window: int) -> None:
    harness.replay(recording, "native", context_window=window).write(Path("events.jsonl"))


def _langchain_loop(recording: harness.Recording, window: int) -> Callable[[], None]:
    """Its approximate counter and an instant model, at the same threshold and tail; nothing is accounted."""
    from langchain.agents.middleware import SummarizationMiddleware
    from langchain_core.language_models import FakeListChatModel
    from langgraph.runtime import Runtime

    messages = Codec().encode(recording.messages)
    limits = SharedKeys(window).limits()
    middleware: Any = SummarizationMiddleware(
        FakeListChatModel(responses=["A summary."]),
        trigger=("tokens", limits.threshold),
        keep=("tokens", limits.retain),
    )

    def loop() -> None:
        context: list[Any] = []
        with untraced():
            for message in messages:
                if message.type == "ai" and (
                    update := middleware.before_model({"messages": context}, Runtime())
                ):
                    context = update["messages"][1:]
                context.append(message)

    return loop
