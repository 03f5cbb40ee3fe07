"""What each released format version wrote must open whole. Never regenerate these fixtures: add new ones."""

import csv
import shutil
from pathlib import Path

import pytest
from chats import Hook, recording

import harness
from harness import Message
from harness.event_log import EventLog, find_logs
from harness.events import FORMAT_VERSION

FORMATS = Path(__file__).parent / "fixtures" / "formats"
VERSIONS = [f"v{version}" for version in range(1, FORMAT_VERSION + 1)]


def ask_once(**provider):
    replies = []

    async def hook(context):
        replies.append(await context.ask([Message("user", "Which port?")]))

    keys = {"provider": "openai", "provider.base_url": "http://127.0.0.1:18080/v1", "provider.model": "tiny"}
    chat = recording(Message("user", "Go."), Message("assistant", "Done."))
    harness.replay(chat, Hook(hook), **keys, **{f"provider.{key}": value for key, value in provider.items()})
    return replies


@pytest.mark.parametrize("version", VERSIONS)
def test_a_results_folder_gives_the_table_that_it_gave(cli, version):
    folder = FORMATS / version / "results"
    with (folder / "results.csv").open(encoding="utf-8", newline="") as file:
        written = list(csv.DictReader(file))
    rebuilt = cli("report", folder)
    assert (rebuilt.folder / "report.html").exists()
    assert [{key: row[key] for key in old} for row, old in zip(rebuilt.rows, written, strict=True)] == written
    for path in find_logs(folder):
        assert 1 + len(EventLog.read(path).events) == len(path.read_bytes().splitlines())


def test_a_compressed_event_log_opens():
    [row] = harness.read_results(FORMATS / "v2" / "compressed").to_dict("records")
    assert (row["strategy"], row["calls"], row["compactions"]) == ("adaptive", 17, 1)


def test_a_recording_of_version_2_keeps_its_side_calls_and_compactions():
    (saved,) = harness.load(FORMATS / "v2" / "recording.json")
    row = harness.measures(harness.replay(saved, "as-recorded"))
    assert (row["agent"], row["calls"], row["compactions"], row["stall_ms"]) == ("pi", 4, 1, 60_000)


def test_a_recording_of_version_1_replays():
    (saved,) = harness.load(FORMATS / "v1" / "recording.json")
    row = harness.measures(harness.replay(saved, "none"))
    assert (row["calls"], row["facts_total"], row["facts_kept"], row["window"]) == (4, 9, 9, 60_000)


def test_a_stored_reply_is_found_again(tmp_path):
    store = shutil.copytree(FORMATS / "v1" / "replies", tmp_path / "replies")
    assert ask_once(store=store, replay_only=True) == ["Port 8431."]
