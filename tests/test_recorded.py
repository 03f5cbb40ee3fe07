import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier

import pytest
from logs import LOGS, load, records, write

import harness
from harness.core.limits import SharedKeys
from harness.core.messages import Message, ToolCall
from harness.errors import HarnessError
from harness.events import Usage
from harness.recordings.file import save
from harness.recordings.prepare import prepare
from harness.recordings.recording import Fact, Provenance, RecordedCall, Recording
from harness.recordings.workload import Skipped
from harness.tokens import Tokenizer
from harness.workloads.recorded import Recorded

CHAT = [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Hi"}]


def found(path, **settings):
    paths = list(map(str, path)) if isinstance(path, list) else str(path)
    return list(Recorded(paths, **settings).recordings(Tokenizer()))


def names(path, **settings):
    return [recording.name for recording in found(path, **settings)]


@pytest.fixture
def folder(tmp_path):
    for name in ("a/log.json", "b/log.json", ".git/log.json"):
        write(tmp_path / name, [[{"role": "system", "content": name}, *CHAT]])
    return tmp_path


def test_a_saved_recording_loads_as_it_was(tmp_path):
    messages = (
        Message("user", "Summary ✓", checkpoint=True, injected=True, time=100.0),
        Message("assistant", "", (ToolCall("1", "run", "free text"),), thinking="Hm.", hidden_tokens=9),
        Message("tool", "No.", tool_call_id="1", is_error=True, time=130.5),
    )
    recording = Recording(
        "saved.json",
        messages,
        tools=({"type": "function", "function": {"name": "run"}},),
        facts=(Fact("port", "2", "setting", "Which?", ("1",), asked=True),),
        reinject=Message("user", "Rules.", injected=True),
        defaults=SharedKeys(context_window=9000, retain_ratio=0.0),
        calls={1: RecordedCall(Usage(1, 2, 3, 4), "model", hour_cache_write=3)},
        prefix_tokens=50,
        notes=("A note.",),
    )
    prepared = prepare(recording, Tokenizer(ratio=1.3))
    save(prepared, tmp_path / "saved.json")
    loaded = load(tmp_path / "saved.json")  # its habits are of the folder, not of the file
    assert vars(loaded) == vars(replace(prepared, provenance=Provenance("harness"), habits=loaded.habits))


@pytest.mark.parametrize("name", ["dsh-v0.jsonl", "claude-code.jsonl", "codex.jsonl", "pi.jsonl"])
@pytest.mark.parametrize("strategy", ["as-recorded", "none"])
def test_a_saved_log_replays_and_audits_as_the_log_does(tmp_path, name, strategy):
    recording = load(LOGS / name)
    save(recording, tmp_path / name)
    rows = [harness.measures(harness.replay(one, strategy)) for one in (recording, load(tmp_path / name))]
    original, copy = ({key: row[key] for key in row if not key.endswith("_ms")} for row in rows)
    assert copy == original


def test_saving_never_overwrites(tmp_path):
    (tmp_path / "mine").write_text("precious")
    with pytest.raises(HarnessError, match="exists"):
        save(load(LOGS / "pi.jsonl"), tmp_path / "mine")
    assert (tmp_path / "mine").read_text() == "precious"


def test_format_1_still_opens():
    recording = load(LOGS / "recording-v1.json")
    assert (recording.prefix_tokens, recording.tokenizer.ratio) == (980, 1.1)
    assert recording.facts == (Fact("port", "9000", supersedes=("8431",)),)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"version": 3}, "format 3 is newer"),
        ({"facts": [{"subject": "port"}]}, "missing required field `value`"),
        ({"defaults": {"contextWindow": -1}}, "defaults is not valid"),
        ({"defaults": {"contextWindw": 1}}, "did you mean 'contextWindow'"),
    ],
)
def test_a_bad_recording_says_what_is_wrong(tmp_path, keys, cause):
    with pytest.raises(HarnessError, match=cause):
        load(write(tmp_path / "log", [{"messages": CHAT, **keys}]))


def test_names_are_short_and_distinct(folder, monkeypatch):
    monkeypatch.setenv("HOME", str(folder))
    both = ["a/log.json", "b/log.json"]
    assert names(folder) == names("~") == names(folder / "**" / "*.json*") == both
    assert names([folder / "a", folder / "b", folder / "a/log.json"]) == both
    assert names(folder / "a") == names(folder / "a/log.json") == ["log.json"]


def test_conversations_in_one_file_are_numbered(tmp_path):
    assert names(write(tmp_path / "lines", [{"messages": CHAT}] * 2)) == ["lines#1", "lines#2"]
    assert names(write(tmp_path / "list", [[{"traj": CHAT}] * 2])) == ["list#1", "list#2"]
    assert names(write(tmp_path / "one", CHAT)) == ["one"]


def test_among_many_files_a_bad_one_is_skipped(folder):
    write(folder / "a/settings.json", [{"theme": "dark"}])
    assert found(folder)[1] == Skipped("a/settings.json", "not a log in a known format", is_fault=False)
    assert len(found(folder)) == 3


def test_only_the_newest_version_of_a_dsh_session_counts(tmp_path):
    write(tmp_path / "s1/session.jsonl", records("dsh-v0.jsonl"))
    write(tmp_path / "s1/session.v4.jsonl", records("dsh-v4.jsonl"))
    assert names(tmp_path) == ["s1/session.v4.jsonl"]


def test_min_tokens_and_limit_select(folder):
    shutil.copy(LOGS / "anthropic.json", folder / "z.json")
    assert names(folder, limit=1) == ["a/log.json"]
    assert names(folder, limit=1, min_tokens=1000) == ["z.json"]
    with pytest.raises(HarnessError, match="minTokens"):
        names(folder, min_tokens=10**6)


def test_a_missing_path_is_an_error(tmp_path):
    with pytest.raises(HarnessError, match=r"workload\.path"):
        list(Recorded().recordings(Tokenizer()))
    with pytest.raises(HarnessError, match="no file found"):
        names(tmp_path / "*.jsonl")


def test_of_several_saves_to_one_path_only_one_succeeds(tmp_path, monkeypatch):
    recordings, both_ready, make = (
        harness.load("documents", documents=2, seeds=2),
        Barrier(2),
        tempfile.mkstemp,
    )

    def in_step(**keys):
        both_ready.wait()
        return make(**keys)

    monkeypatch.setattr(tempfile, "mkstemp", in_step)
    with ThreadPoolExecutor(2) as pool:
        saves = [pool.submit(save, one, tmp_path / "saved.json") for one in recordings]
    [winner] = [one for one, done in zip(recordings, saves, strict=True) if not done.exception()]
    assert harness.load(tmp_path / "saved.json")[0].messages == winner.messages
    assert [path.name for path in tmp_path.iterdir()] == ["saved.json"]
