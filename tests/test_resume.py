"""A run is made again whenever anything that it depends on has changed, and then counts once."""

import json
from pathlib import Path

import pytest
from chats import tool_loop
from logs import records, write

import harness
from harness.strategies.truncate import Truncate

pytestmark = pytest.mark.usefixtures("no_charts")

RESUME = ("workload=recorded", "workload.path=logs", "out=kept", "resume=true")


def edit(change):
    path = Path("logs/saved.json")
    recording = json.loads(path.read_text())
    change(recording)
    path.write_text(json.dumps(recording))


@pytest.mark.parametrize("command", [("run",), ("compare", "strategies=[native,truncate]")])
@pytest.mark.parametrize(
    ("change", "column"),
    [
        (lambda recording: recording["defaults"].update(contextWindow=30_000), "compactions"),
        (lambda recording: recording["messages"][2].update(call={"output": 9000}), "output_tokens"),
        (lambda recording: recording["messages"][2].update(call={"model": "gpt-5.4"}), "cost_usd"),
        (lambda recording: recording["messages"].append({"role": "assistant", "content": "More."}), "calls"),
    ],
    ids=["defaults", "usage", "model", "grown"],
)
def test_a_changed_recording_replaces_its_earlier_run(cli, command, change, column):
    harness.save(harness.load()[0], "logs/saved.json")
    before = cli(*command, *RESUME).rows
    edit(change)
    resumed, fresh = cli(*command, *RESUME).rows, cli(*command, *RESUME[:2]).rows
    assert [row[column] for row in resumed] == [row[column] for row in fresh] != [r[column] for r in before]
    assert len(cli("report", "kept").rows) == len(before)


def test_a_file_that_gains_a_second_conversation_keeps_its_first_once(cli):
    (request,) = records("openai-request.json")
    write(Path("logs/requests.jsonl"), [request])
    cli("run", *RESUME)
    write(Path("logs/requests.jsonl"), [request, request | {"messages": request["messages"][1:]}])
    assert [row["recording"] for row in cli("run", *RESUME).rows] == ["requests.jsonl#1", "requests.jsonl#2"]


def test_more_seeds_add_to_the_runs_that_are_there(cli):
    first = cli("run", "workload.seeds=2", "out=kept").rows
    assert cli("run", "workload.seeds=3", "out=kept", "resume=true").rows[:2] == first  # measured times too
    assert len(cli("report", "kept").rows) == 3


def keeping(count):
    return lambda messages, budget: messages[:2] + messages[-count:]


@pytest.mark.parametrize("make", [lambda count: Truncate(keep_messages=count), keeping])
def test_objects_that_differ_get_other_run_ids(make):
    chat = tool_loop([100])
    assert harness.replay(chat, make(2)).header.run_id != harness.replay(chat, make(20)).header.run_id


def test_equal_instances_get_the_same_run_id():
    first, second = (harness.replay(tool_loop([100]), Truncate(keep_messages=2)) for _ in range(2))
    assert first.header.run_id == second.header.run_id


def test_compressed_logs_are_resumed_reported_and_explained_like_plain_ones(cli):
    command = ("compare", "strategies=[native,truncate]", "out=kept")
    first = cli(*command, "compress=true")
    logs = sorted(Path("kept/runs").iterdir())
    assert [log.name.endswith(".events.jsonl.zst") for log in logs] == [True, True]
    assert cli("report", "kept").rows == first.rows
    assert "native" in cli("explain", "kept", "strategy=native", "compaction=1").out
    assert cli(*command, "resume=true").rows == first.rows
    assert len(list(Path("kept").rglob("events.jsonl"))) == 2 and not logs[0].exists()


def test_a_damaged_compressed_log_is_named(cli):
    cli("compare", "strategies=[native,truncate]", "out=kept", "compress=true")
    log = next(Path("kept/runs").iterdir())
    log.write_bytes(log.read_bytes()[:-20])
    with pytest.raises(harness.HarnessError, match=f"{log.name} is cut short or damaged"):
        harness.read_results("kept")
