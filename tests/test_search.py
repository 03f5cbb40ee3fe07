import sys

import pytest
from logs import LOGS

import harness
from harness.recordings.file import save
from harness.runs.job import Job

pytest.importorskip("optuna")

KEY = "strategy.precomputeAtRatio"
RATIO = f"{KEY}=interval(0.3,0.97)"
WINDOW = (
    "contextWindow=5000",
    "thresholdRatio=0.6",
    "retainRatio=0.1",
    "maxTokens=200",
    "strategy.minShadowTokens=0",
)
SMALL = ("workload.documents=12", "workload.documentTokens=300", *WINDOW)
SEARCH = ("run", "-m", "strategy=background")
SLOW = """
import asyncio, dataclasses
from harness.strategies.truncate import Truncate

@dataclasses.dataclass(kw_only=True)
class Slow(Truncate):
    x: float = 500

    async def before_call(self, context):
        await asyncio.sleep(1 + (self.x - context.messages[0].tokens) ** 2 / 1000)
        await super().before_call(context)
"""


def points(outcome, key=KEY, strategy="background"):
    """In the order in which they were tried."""
    assert outcome.status == 0, outcome.err
    rows = [row for row in outcome.rows if row["strategy"] == strategy and row["trial"]]
    return [value for _, value in sorted({(int(row["trial"]), float(row[key])) for row in rows})]


def marked(outcome, mark, column):
    return {row[column] for row in outcome.rows if row[mark] == "True"}


def total(row, usd_per_hour=15):
    waited = float(row["stall_ms"]) - float(row["compute_ms"])
    return float(row["cost_with_rereads_usd"]) + usd_per_hour * waited / 3_600_000


def said(outcome):
    return " ".join(outcome.out.split())


def slow_search(folder, targets):
    """Its arguments. Each recording, by number, has the lowest total where x is its target."""
    (folder / "slow.py").write_text(SLOW)
    (folder / "logs").mkdir(exist_ok=True)
    for number, target in targets.items():
        [one] = harness.load("documents", seed=number, documents=5, document_tokens=300, prefix_tokens=target)
        (folder / f"logs/{number}.json").unlink(missing_ok=True)
        save(one, folder / f"logs/{number}.json")
    keys = (
        "workload=recorded",
        "workload.path=logs",
        "contextWindow=5000",
        "thresholdRatio=0.25",
        "maxTokens=200",
    )
    return (
        "run",
        "-m",
        "strategy=slow.py:Slow",
        "strategy.x=interval(0,1000)",
        "maxTokens=200",
        "baseline=Slow",
        *keys,
    )


def test_it_tries_distinct_points_of_the_interval_and_recommends_the_lowest_total(cli, no_charts):
    outcome = cli(*SEARCH, RATIO, *SMALL, "trials=17", "maxRetentionLoss=1", "waitUsdPerHour=3600")
    tried = points(outcome)
    assert len(tried) == len(set(tried)) == 17
    assert all(0.3 <= value <= 0.97 and value == round(value, 2) for value in tried)
    totals = {row[KEY]: total(row, 3600) for row in outcome.rows}
    [pick] = marked(outcome, "recommended", KEY)
    assert totals[pick] == pytest.approx(min(totals.values()), abs=1e-4)
    assert totals[pick] < totals[""]  # the baseline's
    assert f"strategy.precomputeAtRatio={pick}" in outcome.out
    assert "so it may do worse on others" in said(outcome)
    assert not marked(outcome, "held_out", "recording")


def test_a_seed_gives_the_same_points_with_any_number_of_workers(cli, no_charts):
    words = (*SEARCH, RATIO, *SMALL, "workload.seeds=2", "trials=20")
    first = points(cli(*words, "workers=1"))
    assert points(cli(*words, "workers=2")) == first
    assert points(cli(*words, "workers=1", "searchSeed=1")) != first


def test_later_trials_go_where_the_objective_is_low(cli, no_charts, tmp_path):
    outcome = cli(*slow_search(tmp_path, {0: 800}))
    misses = [abs(x - 800) for x in points(outcome, "strategy.x", "Slow")]
    assert sum(miss < 150 for miss in misses[10:]) > 15  # chance would put 9 of the 30 there
    assert min(misses) <= 20


def test_held_out_recordings_steer_neither_the_trials_nor_the_choice(cli, no_charts, tmp_path):
    def search(moved):
        targets = {number: 900 if number in moved else 100 for number in range(12)}
        outcome = cli(*slow_search(tmp_path, targets), "trials=15", "maxRetentionLoss=1")
        return outcome, points(outcome, "strategy.x", "Slow"), marked(outcome, "recommended", "strategy.x")

    outcome, tried, pick = search(())
    held = {int(name.removesuffix(".json")) for name in marked(outcome, "held_out", "recording")}
    assert f"The other {len(held)} were held out" in said(outcome)
    assert search(held)[1:] == (tried, pick)
    _, other_tried, other_pick = search(set(range(12)) - held)
    assert other_tried != tried and other_pick != pick


def test_the_verdict_gives_the_difference_on_the_held_out_recordings(cli, no_charts):
    outcome = cli(*SEARCH, RATIO, *SMALL, "workload.seeds=12", "trials=5", "maxRetentionLoss=1")
    [pick] = marked(outcome, "recommended", KEY)
    held = [row for row in outcome.rows if row["held_out"] == "True"]
    ours, native = (sum(total(row) for row in held if row[KEY] == value) for value in (pick, ""))
    assert f"its bill plus waiting is {1 - ours / native:.1%} less than native's" in said(outcome)


def test_two_keys_with_a_log_scale_and_whole_numbers(cli, no_charts):
    spans = "strategy.heldTtlMs=tag(log,interval(10,10000000))", "strategy.gateWindow=interval(1,9)"
    outcome = cli(*SEARCH, *spans, *SMALL, "trials=10")
    assert sum(value < 100_000 for value in points(outcome, "strategy.heldTtlMs")) >= 3  # 1% of its length
    assert {row["strategy.gateWindow"] for row in outcome.rows} <= {"", *"123456789"}


def test_it_ends_when_every_value_has_been_tried(cli, no_charts):
    outcome = cli(*SEARCH, "strategy.gateWindow=interval(1,4)", *SMALL)
    assert sorted(points(outcome, "strategy.gateWindow")) == [1, 2, 3, 4]


def test_compare_searches_each_strategy_that_has_the_key(cli, no_charts):
    listed = "strategies=[native,background,background-pruner]"
    outcome = cli("compare", "-m", listed, "controls=true", RATIO, *SMALL, "trials=3")
    assert len(points(outcome)) == len(points(outcome, strategy="background-pruner")) == 3
    others = [row["strategy"] for row in outcome.rows if not row["trial"]]
    assert len(others) == len(set(others)) and {"native", "oracle"} <= set(others)


@pytest.mark.parametrize(
    ("log", "keys", "beside"),
    [
        ("pi.jsonl", [], {"own", "native"}),
        ("pi.jsonl", ["baseline=native"], {"native"}),
        ("pi.jsonl", ["baseline=as-recorded"], {"as-recorded"}),
        ("opencode.json", [], {"native"}),
    ],
)
def test_on_real_logs_own_runs_beside_it_if_the_agent_has_a_profile(cli, no_charts, log, keys, beside):
    outcome = cli(*SEARCH, RATIO, "workload=recorded", f"workload.path={LOGS / log}", "trials=2", *keys)
    assert {row["strategy"] for row in outcome.rows if not row["trial"]} == beside


def test_resume_goes_on_without_running_a_trial_again(cli, no_charts, tmp_path, monkeypatch):
    words, made, run = (*SEARCH, RATIO, *SMALL), [], Job.run
    cli(*words, "trials=10", "out=folder")

    def events():
        return list(tmp_path.glob("folder/runs/*/events.jsonl"))

    earlier = events()
    monkeypatch.setattr(Job, "run", lambda job, *given: made.append(job) or run(job, *given))
    resumed = cli(*words, "trials=15", "out=folder", "resume=true", "workers=1")
    assert (len(earlier), len(made), len(events())) == (11, 5, 16)
    assert points(resumed) == points(cli(*words, "trials=15"))


def test_resume_with_another_interval_leaves_the_folder_alone(cli, no_charts):
    rows = cli(*SEARCH, RATIO, *SMALL, "trials=3", "out=folder").rows
    refused = cli(*SEARCH, f"{KEY}=interval(0.5,0.9)", *SMALL, "out=folder", "resume=true")
    assert (refused.status, refused.out, refused.rows) == (2, "", rows)
    assert f"holds a search over {RATIO}" in refused.err


@pytest.mark.filterwarnings("error")
def test_report_gives_the_same_verdict_and_charts_of_the_trials(cli, unpainted):
    lifetime = "strategy.heldTtlMs=tag(log,interval(1000,1000000))"
    searched = cli(*SEARCH, RATIO, lifetime, *SMALL, "workload.seeds=12", "trials=3")
    again = cli("report", searched.folder)
    assert again.rows == searched.rows
    assert again.out.partition("Results:")[0] == searched.out.partition("Results:")[0]
    charts = {path.stem.removeprefix("trials-") for path in again.folder.glob("charts/trials-*.svg")}
    assert charts == {"precomputeAtRatio", "heldTtlMs", "precomputeAtRatio-heldTtlMs", "progress"}


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ([f"{KEY}=interval(0.9,0.3)"], "the lower one first"),
        ([f"{KEY}=interval(0.3,inf)"], "two finite numbers"),
        ([f"{KEY}=interval(0.3,1.5)"], f"{KEY}=1.5: expected float <= 1"),
        ([f"{KEY}=interval(0.3)"], "cannot be read"),
        ([f"{KEY}=tag(log,interval(0,1))"], "must start above 0"),
        ([f"{KEY}=tag(lin,interval(0.3,1))"], "only the tag log"),
        (["strategy.enabled=interval(0,1)"], "expected bool"),
        (["workload.stepSeconds=interval(1,9)"], "not a setting that a search can choose"),
        ([RATIO, "trials=0"], "trials=0"),
        ([RATIO, "trials=100000"], "at most 10,000 points"),
        ([f"{KEY}=0.5,0.6", "trials=5"], "trials belongs to a search"),
    ],
)
def test_a_mistake_is_named_before_anything_runs(cli, words, reason):
    outcome = cli(*SEARCH, *words)
    assert (outcome.status, outcome.folder.exists()) == (2, False)
    assert reason in outcome.err


def test_without_optuna_it_names_the_extra(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    outcome = cli(*SEARCH, RATIO)
    assert (outcome.status, outcome.folder.exists()) == (2, False)
    assert "pip install '.[optuna]'" in outcome.err
