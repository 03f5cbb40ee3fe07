"""Logs as people save them, and as they should not."""

import gzip
import json
import random
import tracemalloc
from dataclasses import replace

import pytest
import zstandard
from logs import LOGS, NAMES, load, records, write

from harness.errors import HarnessError
from harness.recordings import file as recording_file
from harness.tokens import Tokenizer
from harness.workloads import readers
from harness.workloads.recorded import Recorded


def lines(values, end="\n", **style):
    return "".join(json.dumps(value, ensure_ascii=False, **style) + end for value in values)


def frames(values):
    return b"".join(zstandard.compress(lines([value]).encode()) for value in values)


SAVED_AS = {
    "byte-order mark": lambda values: lines(values).encode("utf-8-sig"),
    "UTF-16": lambda values: lines(values).encode("utf-16"),
    "CRLF": lambda values: lines(values, "\r\n").encode(),
    "blank lines": lambda values: ("\n" + lines(values, "\n \n")).encode(),
    "no last newline": lambda values: lines(values).rstrip().encode(),
    "pretty": lambda values: lines(values, indent=2).encode(),
    "sorted keys": lambda values: lines(values, sort_keys=True).encode(),
    "one array": lambda values: lines([values], indent=2).encode(),
    "two on a line": lambda values: (lines(values[:1], "") + lines(values[1:])).encode(),
    "zstd frames": frames,
    "gzip": lambda values: gzip.compress(lines(values).encode()),
    "gzip, appended to": lambda values: b"".join(gzip.compress(lines([one]).encode()) for one in values),
    "gzip of UTF-16": lambda values: gzip.compress(lines(values, indent=2).encode("utf-16")),
    "one array, a record a line": lambda values: f"[\n{lines(values, ',' + chr(10))[:-2]}\n]".encode(),
}
ODD_VALUES = [
    None,
    True,
    -1,
    0,
    1e300,
    10**400,
    float("nan"),
    "",
    "secret",
    "\ud83d",
    [],
    ["secret"],
    {},
    [{}],
]


def read(tmp_path, content):
    (tmp_path / "日志 [1].log").write_bytes(content)
    return replace(load(tmp_path / "日志 [1].log"), name="")


@pytest.mark.parametrize("name", NAMES)
def test_how_a_log_is_saved_does_not_matter(tmp_path, name):
    clean = vars(replace(load(LOGS / name), name=""))
    for form, save in SAVED_AS.items():
        assert vars(read(tmp_path, save(records(name)))) == clean, form


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (b'{"type": "message"}', "line 3: the field 'message' is missing"),
        (b'{"type": "message", "message": "secret"}', "line 3: a field has the wrong type"),
        (b'{"a":' * 300 + b"1" + b"}" * 300, "line 3: nested deeper than the limit of 200"),
        (b"[" * 100_000, "line 3: nested deeper"),
    ],
    ids=range(4),
)
def test_a_wrong_record_is_named_by_file_line_and_cause(tmp_path, damage, cause):
    rows = (LOGS / "pi.jsonl").read_bytes().splitlines()
    with pytest.raises(HarnessError, match=rf"^日志 \[1\].log: {cause}") as raised:
        read(tmp_path, b"\n".join([*rows[:2], damage, *rows[2:]]))
    assert "secret" not in str(raised.value)


def test_a_cut_off_document_is_an_error(tmp_path):
    with pytest.raises(HarnessError, match="line 20: not valid JSON"):
        read(tmp_path, b"\n".join((LOGS / "atif.json").read_bytes().splitlines()[:20]))


def test_half_a_surrogate_pair_is_replaced_and_all_else_kept(tmp_path):
    chat = [{"role": "user", "content": "\ud83d 😀 \\ud83d \ude00"}, {"role": "assistant", "content": "ok"}]
    assert load(write(tmp_path / "log", [chat])).messages[0].text == "\ufffd 😀 \\ud83d \ufffd"


@pytest.mark.parametrize(
    ("pack", "cause"),
    [(bytes, "larger than"), (zstandard.compress, "decompresses to"), (gzip.compress, "decompresses to")],
)
def test_a_file_past_the_size_limit_is_refused(tmp_path, monkeypatch, pack, cause):
    monkeypatch.setattr(readers.bounds, "MAX_BYTES", 2**20)
    with pytest.raises(HarnessError, match=f"{cause}.* limit of 1 MB"):
        read(tmp_path, pack(b" " * 2**21))


@pytest.mark.parametrize("pack", [zstandard.compress, gzip.compress])
def test_a_large_compressed_file_is_measured_before_it_is_kept(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(readers.content, "_UNMEASURED_BYTES", 2**18)
    padding = {"type": "custom", "text": random.Random(0).randbytes(2**20).hex()}
    content = pack(lines([*records("pi.jsonl"), padding, *records("pi.jsonl")[-1:]]).encode())
    assert read(tmp_path, content).messages[-1].text == "Changed."
    assert not read(tmp_path, content).notes
    monkeypatch.setattr(readers.bounds, "MAX_BYTES", 2**21)
    tracemalloc.start()
    try:
        with pytest.raises(HarnessError, match="decompresses to"):
            readers.read_log(tmp_path / "日志 [1].log")
        assert tracemalloc.get_traced_memory()[1] < 1.5 * 2**20
    finally:
        tracemalloc.stop()


CHAT = [{"role": "user", "content": "x" * 30}, {"role": "assistant", "content": "ok"}]


@pytest.mark.parametrize(
    ("limit", "content", "cause"),
    [
        ("bounds.MAX_RECORDS", lines(CHAT * 11), "20 records"),
        ("bounds.MAX_RECORDS", lines(CHAT * 11, ""), "20 records"),
        ("bounds.MAX_RECORDS", lines([CHAT * 11]), "20 records"),
        ("bounds.MAX_RECORDS", "\n" * 21, "20 records"),
        ("bounds.MAX_RECORDS", lines(CHAT * 6, "") + "\n" + lines(CHAT * 6), "20 records"),
        ("bounds.MAX_RECORDS", lines(CHAT) + "\0 " * 21, "20 records"),
        ("source.MAX_BRACKETS", lines([[{}] * 20]), "20 opening brackets"),
        ("MAX_MESSAGE_CHARS", lines(CHAT), "20 characters"),
    ],
    ids=range(8),
)
def test_too_many_parts_or_too_long_a_message_is_refused(tmp_path, monkeypatch, limit, content, cause):
    monkeypatch.setattr(f"harness.workloads.readers.{limit}", 20)
    with pytest.raises(HarnessError, match=f"limit of {cause}"):
        read(tmp_path, content.encode())


@pytest.mark.parametrize("opening", [b"", b"\0\0\0 ftypisom", b"name,size\n"])
def test_a_large_file_of_another_kind_is_refused_unread(tmp_path, opening):
    with (tmp_path / "video").open("wb") as file:
        file.write(opening)
        file.truncate(50 * 2**20)
    tracemalloc.start()
    try:
        with pytest.raises(HarnessError, match="not a log in a known format"):
            readers.read_log(tmp_path / "video")
        assert tracemalloc.get_traced_memory()[1] < 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("pack", [bytes, zstandard.compress, gzip.compress])
def test_a_long_run_of_nul_bytes_takes_no_room(tmp_path, pack):
    (tmp_path / "log").write_bytes(pack((LOGS / "pi.jsonl").read_bytes() + bytes(200 * 2**20)))
    tracemalloc.start()
    try:
        _, (recording,) = readers.read_log(tmp_path / "log")
        assert tracemalloc.get_traced_memory()[1] < 150 * 2**20
    finally:
        tracemalloc.stop()
    assert recording.messages == readers.read_log(LOGS / "pi.jsonl")[1][0].messages


def slots(value):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


def mutated(name, rng):
    values = records(name)
    for _ in range(rng.randint(1, 2)):
        parent, key = rng.choice(list(slots(values)) or [([0], 0)])
        if rng.random() < 0.3:
            del parent[key]
        else:
            parent[key] = json.loads(json.dumps(rng.choice(ODD_VALUES)))
    content = "\n".join(map(json.dumps, values)).encode()
    at = rng.randrange(len(content) + 1)
    return (
        content[:at] + rng.randbytes(1) + content[at + rng.randrange(40) :]
        if rng.random() < 0.15
        else content
    )


@pytest.mark.parametrize("name", NAMES)
def test_a_mutated_log_is_a_sound_recording_or_a_clear_error(tmp_path, name, rounds=120):
    rng, path = random.Random(name), tmp_path / "log"
    for attempt in range(rounds):
        path.write_bytes(mutated(name, rng))
        try:
            found = list(Recorded(str(path)).recordings(Tokenizer()))
        except HarnessError as error:
            assert "secret" not in str(error)
            continue
        for number, recording in enumerate(found):
            times = [message.time for message in recording.messages]
            assert times == sorted(times) and 0 <= times[0] <= times[-1] < 1e12
            assert all(recording.messages[at].role == "assistant" for at in recording.calls)
            kept = [item for change in recording.changes for item in change.context or ()]
            assert all(item < len(times) for item in kept if isinstance(item, int))
            recording_file.save(recording, saved := tmp_path / f"{attempt}-{number}")
            assert load(saved).messages == recording.messages
