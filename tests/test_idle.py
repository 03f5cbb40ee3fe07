"""A run that is taken from another must be the one that a replay would have given."""

import pytest
from chats import built, tool_loop, watch

import harness
from harness.runs.arms import CONTROLS, STRATEGIES

MEASURED = ("stall_ms", "max_stall_ms", "compute_ms", "wall_ms", "strategy", "control")


def figures(log):
    return {key: value for key, value in harness.measures(log).items() if key not in MEASURED}


@pytest.mark.parametrize("steps", [4, 9, 12, 14])  # under the watermark, over it, and around the threshold
def test_runs_on_one_recording_equal_those_on_fresh_copies(steps):
    shared, keys = tool_loop([600] * steps), {"context_window": 10_000, "max_tokens": 500}
    for model in ("anthropic", "no-cache"):
        for name in (*CONTROLS, *STRATEGIES, "adaptive-narrated"):
            fresh = harness.replay(tool_loop([600] * steps), name, model=model, **keys)
            assert figures(harness.replay(shared, name, model=model, **keys)) == figures(fresh), name


def test_a_strategy_of_your_own_sees_every_call():
    chat = tool_loop([100] * 3)
    harness.replay(chat, "none")
    assert len(watch(chat, built("native"))[1]) == 4
