import gzip
import json
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
import zstandard
from logs import LOGS, billed_output, load, load_all, records, write

from harness.errors import HarnessError
from harness.events import Usage
from harness.tokens import Tokenizer
from harness.workloads.readers import bounds, opencode
from harness.workloads.recorded import Recorded

OUTPUT = 85
START = 1_767_225_600_000
TABLES = """
PRAGMA journal_mode = WAL;
CREATE TABLE session (id PRIMARY KEY, parent_id, directory, version, revert, time_created);
CREATE TABLE message (id PRIMARY KEY, session_id, time_created, data);
CREATE TABLE part (id PRIMARY KEY, message_id, session_id, data);
CREATE TABLE session_message (id PRIMARY KEY, session_id, type, seq, data);
"""
WRITER = """
import sqlite3, sys
store = sqlite3.connect(sys.argv[1])
store.execute("UPDATE session SET version = '9.9.9'")
store.commit()
store.execute("DELETE FROM part")
print(flush=True)
sys.stdin.read()
"""


def session(name="ses_1", later=0, **info):
    """The fixture, with its messages `later` milliseconds on, which makes them other calls."""
    [export] = records("opencode.json")
    export["info"] |= {"id": name, **info}
    for message in export["messages"]:
        message["info"]["time"] = {key: time + later for key, time in message["info"]["time"].items()}
    return export


def store(path, *exports):
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(TABLES)
        for export in exports:
            info = export["info"]
            name, facts = info["id"], (info.get("parentID"), info["directory"], info["version"])
            database.execute("INSERT INTO session VALUES (?,?,?,?,NULL,?)", (name, *facts, START))
            for message in json.loads(json.dumps(export["messages"]).replace('"m4"', f'"{name}m4"')):
                key = name + message["info"].pop("id").removeprefix(name)
                row = (key, name, message["info"]["time"]["created"], json.dumps(message["info"]))
                database.execute("INSERT INTO message VALUES (?,?,?,?)", row)
                parts = [
                    (f"{key}{at}", key, name, json.dumps(one)) for at, one in enumerate(message["parts"])
                ]
                database.executemany("INSERT INTO part VALUES (?,?,?,?)", parts)
    return path


def contents(folder):
    return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.iterdir()}


@pytest.mark.parametrize("pack", [bytes, zstandard.compress, gzip.compress])
def test_a_store_reads_as_its_export_and_is_left_as_it_was(tmp_path, pack):
    path = store(tmp_path / "open?code #1.db", session())
    path.write_bytes(pack(path.read_bytes()))
    before = contents(tmp_path), tmp_path.stat().st_mtime_ns
    assert vars(load(path)) | {"name": ""} == vars(load(LOGS / "opencode.json")) | {"name": ""}
    assert (contents(tmp_path), tmp_path.stat().st_mtime_ns) == before


def test_a_store_in_use_gives_what_is_committed_and_so_does_a_backup_of_it(tmp_path):
    live, backup = tmp_path / "live", tmp_path / "backup"
    live.mkdir()
    command = [sys.executable, "-c", WRITER, store(live / "opencode.db", session())]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        shutil.copytree(live, backup, ignore=shutil.ignore_patterns("*-shm"))
        for folder in live, backup:
            before = contents(folder)
            recording = load(folder / "opencode.db")
            assert (recording.provenance.version, billed_output([recording])) == ("9.9.9", OUTPUT)
            assert contents(folder) == before


def test_a_store_names_its_subagents_and_loses_only_a_bad_session(tmp_path):
    bad = session("ses_3", later=2)
    del bad["messages"][0]["parts"][0]["type"]
    found = load_all(store(tmp_path / "db", session(), session("ses_2", later=1, parentID="ses_1"), bad))
    assert {name: one.provenance.parent for name, one in found.items()} == {
        "db#ses_1": None,
        "db#ses_2": "db#ses_1",
    }


def test_loading_a_session_does_not_read_the_others(tmp_path, monkeypatch):
    store(tmp_path / "db", *(session(f"ses_{number}", later=number) for number in range(20)))
    seen, read = [], opencode.read

    def counted(exports, source):
        return read((seen.append(export) or export for export in exports), source)

    monkeypatch.setattr(opencode, "read", counted)
    assert len(load_all(tmp_path)) == 20
    assert len(seen) <= 2 * 20


def test_another_database_is_refused_and_a_cut_one_is_named(tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as database:
        database.execute("CREATE TABLE session (user)")
    with pytest.raises(HarnessError, match="not a log in a known format"):
        load(tmp_path / "other.db")
    (tmp_path / "cut.db").write_bytes(store(tmp_path / "db", session()).read_bytes()[:5000])
    with pytest.raises(HarnessError, match="a SQLite database that cannot be read"):
        load(tmp_path / "cut.db")


@pytest.mark.parametrize(("limit", "value"), [("MAX_RECORDS", 5), ("MAX_BYTES", 2**20)])
def test_a_session_past_a_limit_is_refused(tmp_path, monkeypatch, limit, value):
    export = session()
    export["messages"][0]["parts"] += [{"type": "text", "text": "x" * 400_000}] * 3
    path = store(tmp_path / "opencode.db", export)
    monkeypatch.setattr(bounds, limit, value)
    with pytest.raises(HarnessError, match=r"limit of (5 records|1 MB)"):
        load(path)


def mutate_cell(path, rng):
    with closing(sqlite3.connect(path)) as database, database:
        table = rng.choice(["session", "message", "part"])
        column = rng.choice([row[1] for row in database.execute(f"PRAGMA table_info({table})")])
        row = rng.choice(database.execute(f"SELECT rowid FROM {table}").fetchall())[0]
        value = rng.choice([None, -1, 1e300, "", "secret", b"\xff\0secret", "[]", '{"secret"', "1,2", "../x"])
        database.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", (value, row))


def mutate_bytes(path, rng):
    content = bytearray(path.read_bytes())
    for at in rng.sample([at for at, byte in enumerate(content) if byte], 3):
        content[at] = rng.randrange(256)
    path.write_bytes(content)


@pytest.mark.parametrize("mutate", [mutate_cell, mutate_bytes])
def test_a_mutated_store_is_a_recording_or_a_clear_error(tmp_path, mutate, rounds=150):
    rng, clean, errors = random.Random(0), store(tmp_path / "clean.db", session()).read_bytes(), 0
    for attempt in range(rounds):
        (path := tmp_path / f"{attempt}.db").write_bytes(clean)
        mutate(path, rng)
        try:
            assert list(Recorded(str(path)).recordings(Tokenizer()))
        except HarnessError as error:
            assert "secret" not in str(error)
            errors += 1
    assert 0 < errors < rounds


def test_a_fork_is_billed_only_for_its_own_calls(tmp_path):
    fork = session("ses_0", time={"created": START + 100_000})
    fork["messages"] += session(later=200_000)["messages"][2:3]
    for message in fork["messages"]:
        message["info"]["id"] += "-forked"
    write(tmp_path / "fork", [fork])
    store(tmp_path / "db", session())
    write(tmp_path / "export", [session()])
    assert sorted(billed_output([one]) for one in load_all(tmp_path).values()) == [10, OUTPUT]


@pytest.mark.parametrize(
    ("version", "model", "total", "expected"),
    [
        ("1.2.0", "gpt-5", {"total": 1130}, Usage(1000, 100, 0, 30)),
        ("1.2.0", "gpt-5", {"total": 1140}, Usage(1000, 100, 0, 40)),
        ("1.1.0", "gpt-5", {}, Usage(1000, 100, 0, 30)),
        ("1.1.0", "gemini-2.5-pro", {}, Usage(1000, 100, 0, 40)),
        ("1.3.16", "gpt-5", {}, Usage(1000, 100, 0, 40)),
        ("1.0.20", "gpt-5", {}, Usage(900, 100, 0, 30)),
        ("1.0.20", "claude-sonnet-4-5", {}, Usage(1000, 100, 0, 30)),
    ],
)
def test_counts_that_overlap_in_old_releases_are_counted_once(tmp_path, version, model, total, expected):
    export = session(version=version)
    reply = export["messages"][1]
    reply["info"]["modelID"] = model
    reply["parts"][-1]["tokens"] = {
        "input": 1000,
        "output": 30,
        "reasoning": 10,
        "cache": {"read": 100},
        **total,
    }
    assert load(write(tmp_path / "log", [export])).calls[1].usage == expected


def test_one_message_may_hold_several_calls(tmp_path):
    export = session()
    export["messages"][1]["parts"] += export["messages"].pop(2)["parts"]
    recording = load(write(tmp_path / "log", [export]))
    assert [call.usage.output for call in recording.calls.values()] == [30, 10, 5]


def test_pruning_is_placed_at_its_time_and_the_replay_keeps_the_result(tmp_path):
    export = session()
    export["messages"][1]["parts"][2]["state"]["time"]["compacted"] = START + 9000
    recording = load(write(tmp_path / "log", [export]))
    pruning = recording.changes[0]
    assert (pruning.kind, pruning.position, recording.messages[2].text) == ("pruning", 4, "port = 8431")
    assert "cleared" in pruning.context[2].text


def test_undone_and_failed_calls_leave_the_history_and_stay_on_the_bill(tmp_path):
    export = session(revert={"messageID": "m4"})
    export["messages"][2]["info"]["error"] = {"name": "APIError"}
    recording = load(write(tmp_path / "log", [export]))
    assert (len(recording.messages), billed_output([recording])) == (3, OUTPUT)


def test_attached_files_and_the_users_own_commands_are_injected(tmp_path):
    export = session()
    export["messages"][0]["parts"].append({"type": "text", "text": "a file", "synthetic": True})
    export["messages"][1]["parts"] = export["messages"][1]["parts"][2:3]
    messages = load(write(tmp_path / "log", [export])).messages
    assert [message.injected for message in messages[:5]] == [False, True, True, True, False]


def test_a_session_goes_on_in_the_tables_of_opencode_2(tmp_path):
    tokens = {"input": 7, "output": 3, "reasoning": 2, "cache": {"read": 0, "write": 0}}
    billed = {"model": {"id": "gpt-5"}, "tokens": tokens}
    state = {"status": "completed", "input": {}, "content": [{"type": "text", "text": "a.py"}]}
    rows = [
        ("ses_1m3", "assistant", billed),  # the upgrade's copy
        ("n1", "user", {"text": "List them."}),
        ("n2", "compaction", {"reason": "auto", "summary": "So far.", **billed}),
        (
            "n3",
            "assistant",
            {"content": [{"type": "tool", "id": "c2", "name": "ls", "state": state}], **billed},
        ),
        ("n4", "idle", {}),
    ]
    with closing(sqlite3.connect(store(tmp_path / "db", session()))) as database, database:
        for seq, (key, kind, data) in enumerate(rows):
            timed = json.dumps(data | {"time": {"created": START + 100_000 + 9000 * seq}})
            database.execute("INSERT INTO session_message VALUES (?,'ses_1',?,?,?)", (key, kind, seq, timed))
    recording = load(tmp_path / "db")
    assert [message.full_text for message in recording.messages[-3:]] == ["List them.", "ls {}", "a.py"]
    assert (billed_output([recording]), recording.changes[-1].stall_seconds) == (OUTPUT + 10, 9)
