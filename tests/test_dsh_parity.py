"""With its meter, our strategies act before the same calls as the real DeepSeek Harness engine."""

import json

import corpus
from logs import load

import harness
from harness.events import CompactionStart, Prune


@corpus.each(corpus.dsh_runs())
def test_compacts_and_prunes_before_the_same_calls(path):
    expected = json.loads(path.with_name("expected.json").read_text())
    config = expected["config"]
    shared = {key: config[key] for key in ("contextWindow", "thresholdRatio", "retainRatio", "maxTokens")}
    strategy = "pruner" if config.get("pruner") else "native"
    log = harness.replay(load(path), strategy, meter="dsh", **shared, **{"provider.summaryTokens": 398})

    assert log.header.threshold == config["thresholdTokens"]
    compactions = [start.before_call for start in log.of(CompactionStart)]
    assert compactions == [one["precedes_call"] for one in expected["compactions"]]
    prunes = [(prune.before_call, prune.messages) for prune in log.of(Prune)]
    assert prunes == [(one["precedes_call"], one["results_pruned"]) for one in expected["prune_passes"]]
