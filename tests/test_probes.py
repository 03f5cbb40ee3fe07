"""Questions about the planted facts."""

import loopback
import pytest
from loopback import SMALL, Response, says, table

import harness
from harness import EventLog, Fact
from harness.events import Probe
from harness.replays.probes import is_correct

server = loopback.server

WORDS = ("run", *SMALL, "provider.prices.input=1", "provider.prices.output=1")


@pytest.fixture
def reader(server):
    """A model that knows a fact if, and only if, its value stands in the request."""
    (recording,) = harness.load(documents=8, document_tokens=200)

    def answer(body):
        text = str(body["messages"])
        asked = [fact for fact in recording.facts if fact.question in body["messages"][-1]["content"]]
        return says(asked[0].value if asked and asked[0].value in text else "UNKNOWN")

    server.otherwise = answer
    return server


def test_questions_show_what_compaction_lost_and_stay_out_of_the_bill(cli, reader):
    (plain,) = cli(*WORDS, *reader.keys).rows
    probed = cli(*WORDS, *reader.keys, "probes=true")
    (row,) = probed.rows
    assert row["probes_total"] == row["probes_correct_full"] == "24"
    assert 0 < int(row["probes_correct"]) == int(row["facts_kept"]) < 24
    assert float(row["probes_cost_usd"]) == pytest.approx(48 * 0.00102) and plain["probes_total"] == ""
    assert all(row[column] == plain[column] for column in ("cost_usd", "summary_calls", "reported_cost_usd"))
    assert "Estimate: 48 calls" in probed.err
    assert table(cli(*WORDS, *reader.keys, "probes=true")) == table(probed) and len(reader.bodies) == 49


def test_each_answer_stands_beside_what_the_scorer_says(cli, reader):
    answers = EventLog.read(cli(*WORDS, *reader.keys, "probes=true").folder / "events.jsonl").of(Probe)
    found = {(one.context, one.scored, one.correct) for one in answers}
    assert found == {("compacted", "kept", True), ("compacted", "lost", False), ("full", "kept", True)}


def test_a_full_context_that_does_not_fit_is_unknown_not_wrong(cli, reader):
    answer, too_long = reader.otherwise, Response(400, "context_length_exceeded")
    reader.otherwise = lambda body: too_long if len(body["messages"]) > 18 else answer(body)
    (row,) = cli(*WORDS, *reader.keys, "probes=true").rows
    assert row["probes_correct"] == row["facts_kept"] and row["probes_correct_full"] == ""
    assert len(reader.bodies) == 1 + 24 + 1


def test_the_stand_in_answers_no_questions(cli):
    outcome = cli("run", "probes=true")
    assert outcome.status == 2 and "needs a real model" in outcome.err


@pytest.mark.parametrize(
    ("answer", "correct"),
    [
        ("4500", True),
        ("The limit is **4,500**.", True),
        ("45000", False),
        ("4500.5", False),
        ("3000", False),
        ("3000 or 4500", False),
        ("UNKNOWN", False),
        (" ".join(map(str, range(4480, 4520))), False),
    ],
)
def test_an_answer_is_marked_by_its_exact_value(answer, correct):
    assert is_correct(answer, Fact("limit", "4500", supersedes=("3000",))) is correct
