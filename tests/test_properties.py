"""Every strategy, on random conversations, against a check of the history that is not the guards' own."""

import random

import pytest
from chats import lines, recording, watch
from hypothesis import given, settings
from hypothesis import strategies as st

from harness import Message, ToolCall
from harness.analysis.rows import row_of
from harness.events import ModelCall, Refusal
from harness.runs.build import build
from harness.runs.library import bundled

KEYS = {"context_window": 3000, "threshold_ratio": 0.6, "retain_ratio": 0.15, "max_tokens": 200}
PRUNING = {"thresholdChars": 600, "headChars": 300, "tailChars": 100}
CASES = [
    *(
        (name, {})
        for name in ("native", "deterministic", "none", "truncate", "priority", "masking", "adaptive")
    ),
    ("native", {"auto": False}),
    ("adaptive", {"narrativeTokens": 100}),
    ("pruner", PRUNING),
    ("background", {"minShadowTokens": 0}),
    ("background-pruner", {"minShadowTokens": 0, "summarizer": "rules", **PRUNING}),
    *(("semantic-structured", {"mode": mode}) for mode in ("oldOnly", "aggressive", "none")),
    ("semantic-structured", {"summarizer": "model", "stages": [0.7, 0.4]}),
]


def conversation(seed):
    rng, now = random.Random(seed), 0.0

    def text():
        cue = rng.choice(["", "", "We decided: error in `a.py` must go.\n", "错误：失败\n", "<|endoftext|>"])
        return cue + lines(
            f"n{rng.randrange(5)}", rng.choice([0, 12, 60, 200, 500, 500, 3500 * (rng.random() < 0.2)])
        )

    messages = [Message("system", "Be brief.", time=0)] * rng.randrange(3) + [Message("user", text())]
    for _ in range(rng.randrange(5, 25)):
        now += rng.choice([0, 1, 5, 30, 400])
        calls = tuple(ToolCall(f"c{n}", "read", '{"path": "a.py"}') for n in range(rng.choice([0, 1, 1, 3])))
        messages.append(Message("assistant", text()[:200], calls, time=now))
        messages += [Message("tool", text(), tool_call_id=call.id) for call in rng.sample(calls, len(calls))]
        if not calls or rng.random() < 0.2:
            messages.append(Message("user", text()))
        if rng.random() < 0.1:
            messages.append(Message("user", text(), injected=True))
    return recording(*messages, Message("assistant", "Done."))


def assert_valid(sent, so_far):
    head = [message for message in so_far if message.role == "system"]
    assert list(sent[: len(head)]) == head
    waiting = set()
    for message in sent:
        if message.role == "tool":
            waiting.remove(message.tool_call_id)
        else:
            assert not waiting
            waiting = {call.id for call in message.tool_calls}
    assert not waiting
    remaining = iter(so_far)
    assert all(message in remaining for message in sent if message in so_far)
    newest = next(message for message in reversed(so_far) if not message.injected)
    assert newest in sent or (
        newest.role == "tool" and newest.tool_call_id in [m.tool_call_id for m in sent[-3:]]
    )


@pytest.mark.parametrize(("name", "keys"), CASES)
@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(seed=st.integers(0, 10**6), meter=st.sampled_from(["exact", "chars", "dsh"]))
def test_every_request_is_valid_and_billed_at_its_size(name, keys, seed, meter):
    chat = conversation(seed)
    log, requests = watch(chat, build(bundled("strategy", name) | keys, "strategy"), meter=meter, **KEYS)
    assert not log.of(Refusal)
    replies = [position for position, message in enumerate(chat.messages) if message.role == "assistant"]
    calls = [call for call in log.of(ModelCall) if call.purpose == "agent"]
    for position, sent, call in zip(replies, requests, calls, strict=True):
        assert_valid(sent, chat.messages[:position])
        assert call.usage.prompt == sum(message.tokens for message in sent)
    times = [event.time for event in log.events]
    assert times == sorted(times)


@pytest.mark.parametrize(("name", "keys"), CASES)
def test_equal_inputs_give_equal_results_but_for_computing_time(name, keys):
    def result():
        found = row_of(watch(conversation(7), build(bundled("strategy", name) | keys, "strategy"), **KEYS)[0])
        waited = round(found["stall_ms"] - found["compute_ms"])
        return {key: value for key, value in found.items() if not key.endswith("_ms")} | {"waited": waited}

    assert result() == result()
