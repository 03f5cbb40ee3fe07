import json

import pytest
from chats import lines, outcomes, recording, row, step, tool_loop, waited_ms, watch

import harness
from harness import Message
from harness.analysis.rows import row_of
from harness.events import CompactionEnd, CompactionStart
from harness.strategies.adaptive import Adaptive

KEYS = {"context_window": 10_000, "threshold_ratio": 0.8, "retain_ratio": 0.15, "max_tokens": 1000}
SOURCE = "def total_price(cart):\n    return sum(item.unit_price for item in cart) * OLD_TAX_RATE\n"


def after(*opening, steps=40, **keys):
    """The checkpoint once many steps of plain output have followed the opening."""
    filler = [
        message for n in range(steps) for message in step(f"f{n}", lines(f"log{n}", 700), name="status")
    ]
    chat = recording(Message("system", "Be brief."), *opening, *filler, Message("assistant", "Done."))
    (checkpoint,) = [
        message for message in watch(chat, Adaptive(**keys), **KEYS)[1][-1] if message.checkpoint
    ]
    return checkpoint.text


def tool(name, result="ok", **arguments):
    return step(name, result, name=name, arguments=json.dumps(arguments))


def test_the_task_and_the_users_rules_stay_word_for_word():
    turns = ("Port the billing job.", "Nice day. Never push to the main branch.", "Now add the tests.")
    text = after(
        *(m for turn in turns for m in (Message("user", turn), Message("assistant", "Yes."))),
        Message("user", "Go."),
    )
    assert "Port the billing job." in text
    assert "Never push to the main branch." in text


def test_a_file_is_shown_as_it_now_is_under_its_path():
    numbered = "".join(f"{n:>6}\t{line}\n" for n, line in enumerate(SOURCE.splitlines(), 1))
    old, new = SOURCE.splitlines()[1], SOURCE.splitlines()[1].replace("OLD", "NEW")
    text = after(
        Message("user", "Fix the tax."),
        *tool("read", numbered, path="shop/cart.py"),
        *tool("edit", path="shop/cart.py", old_text=old, new_text=new),
        steps=15,
    )
    assert f"== shop/cart.py ==\ndef total_price(cart):\n{new}" in text
    assert "OLD_TAX_RATE" not in text


def test_a_patch_updates_the_view_too():
    old = SOURCE.splitlines()[1]
    patch = f"*** Update File: cart.py\n@@\n-{old}\n+    return cart.grand_total_cents\n*** End Patch"
    read = tool("shell", SOURCE, command="sed -n '1,9p' cart.py")
    text = after(
        Message("user", "Fix it."), *read, *step("p", "ok", name="apply_patch", arguments=patch), steps=15
    )
    assert "== cart.py ==\ndef total_price(cart):\n    return cart.grand_total_cents" in text


@pytest.mark.parametrize(
    ("name", "key", "text"), [("TodoWrite", "todos", "content"), ("update_plan", "plan", "step")]
)
def test_the_latest_task_list_stays_with_each_status(name, key, text):
    def listing(**tasks):
        return tool(name, **{key: [{text: task, "status": status} for task, status in tasks.items()]})

    kept = after(
        Message("user", "Go."), *listing(sketch="pending"), *listing(build="completed", release="pending")
    )
    assert "== The agent's task list ==\n- build | completed\n- release | pending\n" in kept


def test_tasks_that_are_made_one_by_one_stay_with_their_numbers():
    kept = after(
        Message("user", "Go."),
        *tool("TaskCreate", "Task #7 created", subject="Port the ledger to the new store"),
        *tool("TaskUpdate", "Updated", taskId="7", status="in_progress"),
    )
    assert "Port the ledger to the new store → Task #7 created\n- TaskUpdate 7 | in_progress" in kept


def test_requests_and_tasks_outlive_a_resume_from_the_checkpoint():
    asked = "Port the billing job,\n== all of it ==\n- and soon."
    first = after(Message("user", asked), *tool("TodoWrite", todos=[{"content": "port", "status": "open"}]))
    second = after(Message("user", first, checkpoint=True), Message("user", "Carry on."))
    assert "- " + asked.replace("\n", "\n  ") + "\n- Carry on.\n" in second
    assert "== The agent's task list ==\n- port | open\n" in second


def test_a_file_of_which_nothing_is_kept_is_still_named():
    read = tool("read", "a\nb", path="shop/empty.py")
    assert "== Other files that the agent opened ==\nshop/empty.py" in after(Message("user", "Go."), *read)


def compacted_before(chat, **keys):
    log = harness.replay(chat, "adaptive", **{"model": "anthropic", "context_window": 1_000_000} | keys)
    return [start.before_call for start in log.of(CompactionStart)]


LONG = tool_loop([1500] * 90)


def test_a_short_history_is_left_alone_however_long_it_is_carried():
    assert compacted_before(tool_loop([30_000] + [20] * 200, 400), forgetting=1) == []


def test_it_compacts_far_under_the_threshold_and_that_saves_money():
    keys = {"model": "anthropic", "context_window": 1_000_000}
    ours, theirs = (row(LONG, name, **keys) for name in ("adaptive", "native"))
    assert ours["compactions"] > theirs["compactions"] == 0
    assert ours["cost_with_rereads_usd"] < 0.8 * theirs["cost_with_rereads_usd"]


def test_it_acts_sooner_where_a_rewrite_is_cheap():
    assert compacted_before(LONG, model="no-cache")[0] < compacted_before(LONG)[0]


@pytest.mark.parametrize("keys", [{"forgetting": 0}, {"compact_early": False}, {"auto": False}])
def test_it_can_be_told_to_wait_for_the_threshold(keys):
    assert compacted_before(LONG, **keys) == []


def test_it_rewrites_when_the_cache_has_expired_anyway():
    chat = tool_loop([1500] * 50, [10] * 44 + [900] + [10] * 6)
    assert compacted_before(chat, compact_early=False) == [46]
    assert compacted_before(chat, compact_early=False, compact_when_cold=False) == []


def test_accepting_more_forgetting_keeps_less_costs_less_and_loses_more():
    (chat,) = harness.load("coding", steps=300)
    keys = {"model": "anthropic", "context_window": 200_000}
    careful, careless = (harness.replay(chat, "adaptive", forgetting=f, **keys) for f in (0.02, 1))
    assert careful.of(CompactionEnd)[0].tokens > careless.of(CompactionEnd)[0].tokens
    assert row_of(careful)["cost_usd"] > row_of(careless)["cost_usd"]
    assert row_of(careful)["lines_lost"] < row_of(careless)["lines_lost"]


@pytest.mark.parametrize("model", ["generic", "anthropic", "no-cache"])
def test_it_never_waits_and_keeps_more_than_native(model):
    (chat,) = harness.load("support", seed=3)
    log = harness.replay(chat, "adaptive", model=model)
    adaptive, native = row_of(log), row(chat, "native", model=model)
    assert (waited_ms(log), adaptive["overflows"], adaptive["summary_calls"]) == (0, 0, 0)
    assert adaptive["requests_kept"] == adaptive["requests_total"] > 0
    assert adaptive["facts_kept"] > 2 * native["facts_kept"]


@pytest.mark.parametrize("window", [40_000, 1_000_000])
def test_a_models_note_is_written_beside_the_agent_and_joins_the_checkpoint(window):
    log, sent = watch(LONG, Adaptive(narrative_tokens=300), model="anthropic", context_window=window)
    checkpoints = {message.text for context in sent for message in context if message.checkpoint}
    assert checkpoints and all("== The agent's note to itself" in text for text in checkpoints)
    assert waited_ms(log) == 0 and outcomes(log).count("hit") == len(checkpoints)


def test_a_note_that_fails_or_is_late_holds_nothing_up():
    keys = {"model": "anthropic", "context_window": 40_000}
    failing = {"provider": {"fault_rate": 1.0, "faults": ["blank"]}}
    for chat, more in (LONG, failing), (tool_loop([1500] * 90, 0.1), {}):
        log = harness.replay(chat, "adaptive-narrated", **keys, **more)
        found = row_of(log)
        assert waited_ms(log) == found["overflows"] == 0
        assert found["compactions"] > 0 and found["wasted_calls"] == found["summary_calls"] > 0
