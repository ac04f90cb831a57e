import csv
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from commands import command_line

import tectum
from counted import CALLS, moved, peaked, still
from scenes import Pass, save_picture, save_video, spot, traffic
from tectum.tuning.search import BLIND_TRIALS

SIGMA = {"blur.sigma": "0.01..0.3"}


def save_fixations(shifted=()):
    """People look a tenth of the picture to the right of the spot, or if `shifted`, to its left."""
    rows = ["image,x,y"]
    for n in range(6):
        random = np.random.default_rng(n)
        x = 160 * (0.3 + 0.08 * n + (-0.1 if f"in/{n}.png" in shifted else 0.1))
        rows += [f"{n}.png,{x + a:.0f},{60 + b:.0f}" for a, b in random.normal(0, 3, (9, 2))]
    Path("fix.csv").write_text("\n".join(rows))


@pytest.fixture(autouse=True)
def _pictures():
    for n in range(6):
        save_picture(f"in/{n}.png", spot(0.3 + 0.08 * n, 0.5))
    save_fixations()


def tune(search, graph=None, out="out", **options):
    CALLS.clear()
    options = {"truth": "fix.csv", "folds": 3, "trials": 6} | options
    return tectum.tune(graph or still(), "in", out, search=search, **options)


def means(rows, metric):
    return {row["variant"]: row["mean"] for row in rows if row["metric"] == metric}


def test_the_command_writes_a_graph_that_runs_and_scores_in_compares_columns(cli):
    search = ["--search", "blur.sigma=0.01..0.2", "--search", "fusion=fusion.sum,fusion.amplified"]
    done = cli("tune", "itti", "in", "--truth", "fix.csv", *search, "--trials", 4, "-o", "out")
    assert "Best of 4 trials on auc_judd" in done.stdout
    assert done.stderr == ""
    rows = list(csv.DictReader(Path("out/scores.csv").read_text().splitlines()))
    assert list(rows[0]) == ["variant", "metric", "mean", "low", "high"]
    assert list(means(rows, "nss")) == ["default", "tuned"]
    compared = means(tectum.compare("itti", "in", truth="fix.csv"), "nss")
    assert float(means(rows, "nss")["default"]) == pytest.approx(compared["itti"])
    assert tectum.run("out/best.yaml", "in", "maps").ok


@pytest.mark.parametrize("metric", ["nss", "kl"])
def test_it_finds_the_best_value_whichever_way_is_better(metric):
    found = tune({"blur.pixels": "-40..40"}, moved(), trials=30, metric=metric)
    assert found.best["blur.pixels"] in range(14, 19)
    assert all(type(trial["blur.pixels"]) is int for trial in found.trials)
    scores = means(found, metric)
    assert (scores["tuned"] > scores["default"]) == (metric == "nss")


def test_a_folds_truth_has_no_part_in_what_is_scored_on_it():
    options = {"search": {"blur.pixels": "-40..40", "blur.sigma": "0.01..0.1"}, "graph": moved()}
    first = tune(trials=60, metric="nss", **options)
    save_fixations({row["input"] for row in first.per_input if row["fold"] == 1})
    second = tune(trials=60, metric="nss", **options)
    turns = [slice(BLIND_TRIALS + fold, None, 4) for fold in (1, 2)]
    proposed = [[[t["blur.sigma"] for t in r.trials[s]] for r in (first, second)] for s in turns]
    assert [before == after for before, after in proposed] == [True, False]
    assert first.folds[0] == second.folds[0]
    assert first.folds[1:] != second.folds[1:]


def test_each_input_is_scored_by_the_choice_of_its_fold():
    found = tune(SIGMA, metric="cc")
    for choice in found.folds:
        settings = {"blur.sigma": choice["blur.sigma"]}
        compared = tectum.compare(still(), "in", None, settings, truth="fix.csv").per_input
        own = [r for r in found.per_input if (r["variant"], r["fold"]) == ("tuned", choice["fold"])]
        expected = {(r["input"], r["metric"], r["value"]) for r in compared}
        assert own and {(r["input"], r["metric"], r["value"]) for r in own} <= expected


def test_stages_before_the_search_run_once():
    tune(SIGMA, trials=50)
    assert CALLS["grey"] == 6


def test_the_shipped_network_runs_once_too():
    graph = tectum.Graph(extends="saliency")
    graph.output(saliency=graph.add("moved", "reused.moved", {"values": "prior"}))
    tune({"moved.pixels": "0..9"}, graph)
    assert len(list(Path("out/.tectum/cache").glob("*/*.zip"))) == 6


def test_more_trials_go_on_from_those_done():
    search = {"blur.sigma": "0.01..0.2"}
    tune(search, moved(), trials=25)
    more = tune(search, moved(), trials=30)
    assert CALLS["moved"] <= 6 * (5 + 2)  # with the default's pass, and the held-out one
    fresh = tune(search, moved(), "fresh", trials=30)
    assert (more, more.trials) == (fresh, fresh.trials)


def test_it_resumes_after_a_kill(cli, write):
    plugin = """
        import os, time
        from pathlib import Path
        from tectum import Map, node

        @node("slow.blur")
        def blur(values: Map, *, power: float = 1) -> Map:
            with open("calls", "a") as calls:
                calls.write(".")
            time.sleep(0.05 * ("SLOW" in os.environ))
            return values**power
    """
    search = ["--set", "blur=slow.blur", "--search", "blur.power=0.5..2", "--trials", 20]
    command = ["tune", "itti", "in", "--truth", "fix.csv", "--plugin", write("slow.py", plugin)]
    calls = write("calls", "")
    line = ["env", "SLOW=1", *command_line(*command, *search, "-o", "out")]
    with subprocess.Popen(line) as process:
        while process.poll() is None and calls.stat().st_size < 6 + 3 * 20:
            time.sleep(0.02)
        process.kill()
    write("calls", "")
    cli(*command, *search, "-o", "out")
    assert calls.stat().st_size <= 6 + 5 * 20 + 6
    cli(*command, *search, "-o", "whole")
    assert Path("out/scores.csv").read_text() == Path("whole/scores.csv").read_text()


def test_a_damaged_record_of_trials_is_made_again():
    first = tune(SIGMA)
    Path("out/.tectum/trials.sqlite").write_text("damaged" * 100)
    with pytest.warns(match="damaged"):
        assert tune(SIGMA) == first


def test_a_failing_trial_does_not_end_the_search():
    with pytest.warns(match="2 of the trials failed.*too far"):
        found = tune({"blur.pixels": [99, 0, 16, 100]}, moved(), metric="nss")
    assert found.best == {"blur.pixels": 16}
    assert [bool(trial["failure"]) for trial in found.trials] == [True, False, False, True]
    with pytest.raises(tectum.TectumError, match=r"no trial could be scored.*too far"):
        tune({"blur.pixels": [99, 100]}, moved())


def test_a_parameter_is_searched_for_the_types_that_have_it():
    found = tune({"fusion": ["fusion.sum", "fusion.iterative"], "fusion.iterations": "1..3"})
    assert [trial["fusion.iterations"] for trial in found.trials] == [None, 1, 2, 3]


@pytest.mark.parametrize(
    ("search", "options", "message"),
    [
        ({"blurr.sigma": "0..1"}, {}, '--search blurr.sigma: .* Did you mean "blur"'),
        ({"blur.sigm": "0..1"}, {}, 'Did you mean "sigma"'),
        ({"blur.sigma": "0..2"}, {}, "less than or equal to 1"),
        ({"blur.sigma": "0.3..0.1"}, {}, "from low to high"),
        ({"blur.sigma": [0.1]}, {}, "two or more choices"),
        ({"image.size": "20.5..40"}, {}, "integer"),
        ({"image.start": "0..2"}, {}, "the same image.start"),
        ({"fusion": ["fusion.sum", "fusion.sun"]}, {}, "fusion.sun"),
        ({"fusion": ["fusion.sum", "fusion.amplified"], "fusion.x": "1..2"}, {}, "no choice"),
        ({}, {}, "nothing to search"),
        (SIGMA, {"metric": "nns"}, 'Did you mean "nss"'),
        (SIGMA, {"folds": 7}, "there are 6"),
        (SIGMA, {"folds": 1}, "at least 2"),
        (SIGMA, {"trials": 0}, "at least 1"),
    ],
)
def test_mistakes_are_refused_before_any_work(search, options, message):
    with pytest.raises(tectum.UsageError, match=message):
        tune(search, **options)
    assert not CALLS
    assert not Path("out").exists()


def test_a_metric_that_the_truth_cannot_give_is_refused():
    with pytest.raises(tectum.UsageError, match=r"mae does not apply.*auc_judd"):
        tune(SIGMA, metric="mae")


def test_a_file_of_the_users_is_not_replaced(write):
    write("out/best.yaml", "mine")
    with pytest.raises(tectum.UsageError, match="not written by Tectum"):
        tune(SIGMA)
    assert not CALLS


def test_an_input_without_truth_fails_by_name_and_is_left_out():
    save_picture("in/stray.png", spot())
    found = tune(SIGMA)
    assert [r.name for r in found.inputs if r.status == "failed"] == ["stray"]


def test_a_plugins_metric_and_any_number_of_workers():
    alone = tune(SIGMA, metric=peaked.node_type.name)
    assert alone.metric == "peaked"
    assert alone.best["blur.sigma"] == min(trial["blur.sigma"] for trial in alone.trials)
    assert tune(SIGMA, out="two", metric=peaked.node_type.name, workers=2).trials == alone.trials


def test_a_trained_graph_comes_with_its_memory():
    Path("train").mkdir()
    Path("in/5.png").rename("train/5.png")
    tune(SIGMA, "itti", settings={"fusion": "fusion.weighted"}, train="train", trials=2)
    assert "--memory best.npz --frozen" in Path("out/best.yaml").read_text()
    assert tectum.run("out/best.yaml", "in", "maps", memory="out/best.npz", frozen=True).ok


def test_a_pooled_metric_is_pooled_over_the_inputs(write):
    for n in (1, 2):
        save_video(f"clips/{n}.mp4", traffic([Pass(n)], 6), 10)
    truth = write("labels.csv", "clip,first_frame,last_frame\n1,12,45\n2,22,55")
    search = {"image.size": [80, 120]}
    found = tectum.tune("burlone-novelty", "clips", "out", truth=truth, search=search)
    compared = tectum.compare("burlone-novelty", "clips", truth=truth, vary=search)
    assert found.metric == "frame_auc"
    expected = {f"image.size={t['image.size']}": t["frame_auc"] for t in found.trials}
    assert means(compared, "frame_auc") == pytest.approx(expected)


def test_progress_rises_to_the_end():
    shares = []
    tune(SIGMA, trials=25, progress=lambda share, _: shares.append(round(share, 9)))
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_only_a_search_imports_optuna():
    code = "import sys, tectum, tectum.cli.commands; tectum.compare; tectum.tune"
    subprocess.run(
        [sys.executable, "-c", f"{code}; assert 'optuna' not in sys.modules"], check=True
    )
