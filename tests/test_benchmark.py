"""BENCHMARK.md says what results/ holds, and its comparisons follow their stated rules."""

import re
import shutil

import pandas as pd
import pytest

import harness
from benchmarks import commands, corpus, figures, page, publish, published

PAGE = (commands.ROOT / "BENCHMARK.md").read_text(encoding="utf-8")


def test_each_page_is_its_template_filled_from_the_tables():
    for name, text in page.render(publish.RESULTS).items():
        assert text == (commands.ROOT / name).read_text(encoding="utf-8"), name


def test_results_holds_each_table_and_only_the_charts_on_the_page():
    assert {path.stem for path in publish.RESULTS.glob("*.csv")} == set(publish.TABLES)
    pages = "".join((commands.ROOT / name).read_text("utf-8") for name in ("README.md", "results/README.md"))
    shown = set(re.findall(r"\]\((?:results/)?(\S+\.png)\)", PAGE + pages))
    assert {path.name for path in publish.RESULTS.glob("*.png")} == shown


def test_no_table_holds_a_path_of_the_machine():
    for path in publish.RESULTS.glob("*.csv"):
        assert not re.search(r'(^|[,"])/\w', path.read_text(encoding="utf-8"), re.MULTILINE), path.name


def test_prose_that_the_figures_contradict_is_refused(tmp_path):
    for path in publish.RESULTS.glob("*.csv"):
        shutil.copyfile(path, tmp_path / path.name)
    checks = pd.read_csv(tmp_path / "checks.csv")
    checks.assign(status="fail").to_csv(tmp_path / "checks.csv", index=False)
    with pytest.raises(harness.HarnessError, match="the figures no longer say"):
        page.render(tmp_path)


@pytest.mark.parametrize(("folder", "cause"), [("other", "holds neither"), ("corpus", "lacks corpus/claude")])
def test_a_wrong_folder_of_logs_stops_it_with_one_line(folder, cause, tmp_path, monkeypatch):
    (tmp_path / folder).mkdir()
    monkeypatch.setenv("HARNESS_CORPUS", str(tmp_path))
    with pytest.raises(SystemExit, match=rf"^error: .*{cause}.*$"):
        publish.main([])


def test_a_clone_alone_rebuilds_the_bundled_tables_and_keeps_the_others(tmp_path, monkeypatch):
    stored = pd.read_csv(publish.RESULTS / "sizes-documents.csv")
    monkeypatch.delenv("HARNESS_CORPUS", raising=False)
    monkeypatch.setattr(publish, "RESULTS", tmp_path)
    publish.measure(["sizes-documents", "bills"])
    assert [path.name for path in tmp_path.glob("*.csv")] == ["sizes-documents.csv"]
    assert list(pd.read_csv(tmp_path / "sizes-documents.csv")["cost_usd"]) == list(stored["cost_usd"])


def test_a_command_on_the_page_gives_the_published_figures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert f"python -m harness {commands.COMMANDS['published']}\n" in PAGE
    columns = ["strategy", "compactions", "cost_usd", "facts_kept"]
    stored = pd.read_csv(publish.RESULTS / "published.csv")
    pd.testing.assert_frame_equal(published.ours()[columns].round(6), stored[columns])


def test_their_way_of_counting_leaves_out_the_wasted_summaries_and_nothing_else():
    sources = published.by_source(pd.read_csv(publish.RESULTS / "published.csv"))
    for name, every in sources["every call"].items():
        fewer = sources["their way"][name]
        assert list(every["calls"] - every["wasted_calls"]) == list(fewer["calls"])
        assert list(every["cost_usd"] - every["wasted_usd"]) == pytest.approx(
            list(fewer["cost_usd"]), abs=1e-5
        )


def test_a_sweep_is_measured_against_its_own_native_rows():
    table = pd.read_csv(publish.RESULTS / "sweep-speeds.csv")
    arms = figures.sweep(table).totals
    assert set(arms.index) == {"native", *map(str, table["strategy.precomputeAtRatio"].dropna())}
    assert arms["cost_usd"].sum() == pytest.approx(table["cost_usd"].sum())


def test_the_arms_of_a_comparison_have_the_same_runs():
    for name, runs in figures.comparisons(figures.read_tables(publish.RESULTS)).items():
        arms = runs.rows.groupby("strategy")
        assert len({tuple(sorted(r["recording"])) for _, r in arms}) == 1, name


def test_no_held_out_log_is_the_fitted_owners():
    runs = figures.comparisons(figures.read_tables(publish.RESULTS))
    assert not runs["held-out"].rows["recording"].map(corpus.is_fitted_to).any()
    assert runs["fitted"].rows["recording"].map(corpus.is_fitted_to).all()


def test_tuning_takes_the_lowest_bill_plus_waiting_that_keeps_enough():
    tried = [(1, 10.0, 0, 60), (2, 11.0, 3_600_000, 70), (3, 20.0, 0, 70), (4, 21.0, 0, 100)]
    table = pd.DataFrame(
        {"strategy": name, "threshold": size, commands.BILL: usd, "stall_ms": ms, "requests_kept": kept}
        for name in commands.FIVE
        for size, usd, ms, kept in tried
    )
    chosen = figures.tuned(table.assign(reread_ms=0, requests_total=100))
    assert chosen == {name: f"{name}@3" for name in commands.FIVE}


def test_a_rival_is_under_the_curve_if_it_loses_less_for_its_bill_or_is_cheaper_than_all_of_it():
    ours = pd.DataFrame({"bill": [0.8, 1.0], "lost": [100, 0]})
    rival = pd.DataFrame({"bill": [0.7, 0.9, 0.9, 1.2], "lost": [900, 49, 51, 1]}, index=list("abcd"))
    assert figures.under_adaptive({"adaptive": ours, "rival": rival}, "lost") == ["a", "b"]
