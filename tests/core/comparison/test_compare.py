import csv
import shutil
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import pytest

import tectum
import toys
from scenes import Pass, save_picture, save_video, spot, traffic
from tectum import Map, Score, Truth, node
from tectum.comparison.statistics import standings
from tectum.media.video import Video

FUSIONS = {"fusion": ["fusion.sum", "fusion.amplified", "fusion.weighted"]}


@pytest.fixture
def study():
    random, rows = np.random.default_rng(0), ["image,subject,x,y"]
    for n in range(12):
        x, y = random.uniform(0.2, 0.8, 2)
        save_picture(f"{'test' if n < 8 else 'train'}/{n}.png", spot(x, y))
        rows += [
            f"{n}.png,0,{160 * x + dx:.0f},{120 * y + dy:.0f}"
            for dx, dy in random.normal(0, 7, (9, 2))
        ]
    Path("fix.csv").write_text("\n".join(rows))
    return {"truth": "fix.csv", "train": "train"}


def means(rows, metric):
    return {row["variant"]: row["mean"] for row in rows if row["metric"] == metric}


def test_the_command_writes_tables_and_runnable_variants(cli, study):
    vary = ["--vary", "fusion=fusion.sum,fusion.weighted", "--vary", "image.size=80,160"]
    done = cli(
        "compare", "itti", "test", "-o", "out", *vary, "--truth", "fix.csv", "--train", "train"
    )
    assert (
        "center (baseline)" in done.stdout
        and "auc_judd" in done.stdout
        and "warning" not in done.stderr
    )
    rows = list(csv.DictReader(Path("out/scores.csv").read_text().splitlines()))
    assert list(rows[0]) == ["variant", "metric", "mean", "low", "high"] and len(rows) == 5 * 6
    assert all(float(row["low"]) <= float(row["mean"]) <= float(row["high"]) for row in rows)
    (saved,) = Path("out/variants").glob("3-*.yaml")
    cli("run", saved, "test", "-o", "alone", "--memory", saved.with_suffix(".npz"), "--frozen")
    scores = []
    for name, looks in pd.read_csv("fix.csv").head(72).groupby("image"):
        written = cv2.imread(f"alone/saliency/{name}", -1)
        scores.append((written[looks.y, looks.x].mean() - written.mean()) / written.std())
    expected = means(rows, "nss")["fusion=fusion.weighted image.size=80"]
    assert np.mean(scores) == pytest.approx(float(expected), abs=1e-3)


def test_a_variant_scores_as_it_does_alone_for_any_number_of_workers(study):
    together = tectum.compare(
        "itti", "test", vary=FUSIONS, against="burlone-saliency", workers=2, **study
    )
    alone = tectum.compare("itti", "test", settings={"fusion": "fusion.weighted"}, **study)
    table = pd.DataFrame(together).set_index(["variant", "metric"]).sort_index()
    own = pd.DataFrame(alone).set_index(["variant", "metric"]).sort_index()
    assert table.loc["fusion=fusion.weighted"].equals(own.loc["itti"])


def test_shared_stages_run_once_and_an_input_is_decoded_once(clip, monkeypatch):
    opened, original = [], Video._open
    monkeypatch.setattr(Video, "_open", lambda *a: opened.append(1) or original(*a))
    graph = toys.graph(
        {"x": "s"}, n=("toy.count", {"value": "level"}), s=("toy.scale", {"value": "n"})
    )
    toys.CALLS.clear()
    tectum.compare(graph, clip, vary={"s.gain": [1, 2, 3], "image.rate": [None, 3]})
    assert toys.CALLS == {"level": 120 + 40, "scale": 3 * (120 + 40)} and len(opened) == 1


def test_scoring_truth_never_reaches_a_model(study):
    @node("spy.cheat")
    def cheat(values: Map, truth: Truth | None = None) -> Map:
        assert truth is None
        return values

    with pytest.warns(match="4 entries .* match no input"):
        found = tectum.compare("itti", "test", settings={"blur": cheat}, truth="fix.csv")
    assert all(record.status == "ok" for record in found.inputs)


def test_an_input_in_both_sets_is_refused(study):
    shutil.copy("test/3.png", "train/copy.png")
    with pytest.raises(tectum.UsageError, match="in both sets"):
        tectum.compare("itti", "test", vary=FUSIONS, **study)
    Path("train/copy.png").unlink()
    save_picture("train/3.png", spot())
    with pytest.raises(tectum.UsageError, match="very truth that scores"):
        tectum.compare("itti", "test", vary=FUSIONS, **study)


def test_an_input_without_truth_fails_by_name(cli, study):
    save_picture("test/stray.png", spot())
    done = cli("compare", "itti", "test", "-o", "out", "--truth", "fix.csv", status=1)
    assert "failed: stray.png: there is no truth" in done.stderr
    assert done.stderr.count("match no input") == 1 and Path("out/scores.csv").exists()


def test_a_plugins_metric_and_a_common_treatment(study):
    @node("own.brightness")
    def brightness(saliency: Map, truth: Truth) -> float:
        return float(saliency.mean())

    plain, blurred = (
        tectum.compare("itti", "test", "out", metrics=["own.brightness"], blur=b, **study)
        for b in (0, 0.1)
    )
    assert means(blurred, "brightness")["itti"] > means(plain, "brightness")["itti"]
    assert "a Gaussian blur of 0.1" in Path("out/report.html").read_text()


def test_videos_are_scored_on_pooled_frames_and_events(write):
    save_video("train/01.mp4", traffic([Pass(5 * n) for n in range(3)], 15), 10)
    save_video("test/01.mp4", traffic([Pass(0), Pass(5, y=0.25)], 10), 10)
    write("labels.csv", "clip,first_frame,last_frame\n1,53,88")
    found = tectum.compare(
        "burlone-novelty", "test", against="venus", truth="labels.csv", train="train"
    )
    assert means(found, "frame_auc")["burlone-novelty"] > 0.95
    assert means(found, "event_recall") == {"burlone-novelty": 1, "venus": 1}


def test_a_small_steady_gain_is_no_tie_and_noise_is():
    random = np.random.default_rng(0)
    base = random.normal(size=60)
    noise = random.normal(0, 1, 60)
    columns = [base, base - 0.01, base - 0.02 + noise - noise.mean()]
    ranked = standings({v: [Score.of(x) for x in column] for v, column in enumerate(columns)}, 0)
    assert [(s.best, s.tied) for s in ranked.values()] == [
        (True, False),
        (False, False),
        (False, True),
    ]
    assert ranked[0].high - ranked[0].low == pytest.approx(3.92 * base.std() / 60**0.5, rel=0.1)


def test_too_large_a_sweep_is_refused_at_once():
    with pytest.raises(tectum.UsageError, match="the limit is 256"):
        tectum.compare("itti", "x", vary={key: range(100) for key in "abcdef"})


def test_a_variant_with_an_end_of_input_map_does_not_change_anothers_score(clip, write):
    @node("late.map")
    class Late:
        def __call__(self, values: Map) -> None:
            self.last = values

        def end_input(self) -> Map:
            return self.last

    other = tectum.Graph(extends="burlone-novelty")
    other.output(late=other.add("late", Late, {"values": "habituation"}))
    truth = write("labels.csv", "clip,first_frame,last_frame\nclip,8,42")
    scores = means(
        tectum.compare("burlone-novelty", clip, against=[other], truth=truth), "frame_auc"
    )
    assert scores["graph"] == scores["burlone-novelty"] > 0.9


@pytest.mark.parametrize(
    ("names", "statuses"),
    [
        (["cat/1.png"], ["ok", "failed"]),
        (["cat/1.png", "dog/1.png"], ["ok"] * 2),
        (["1.png"], ["failed"] * 2),
    ],
)
@pytest.mark.filterwarnings("ignore:.*match no input")
def test_namesakes_never_get_each_others_truth(write, names, statuses):
    inputs = [save_picture(f"{folder}/1.png", spot()) for folder in ("cat", "dog")]
    truth = write("f.csv", "image,x,y\n" + "".join(f"{name},48,72\n" for name in names))
    assert [
        record.status for record in tectum.compare("center", inputs, truth=truth).inputs
    ] == statuses


def test_a_second_comparison_replaces_the_first_ones_files(cli, study):
    cli("compare", "itti", "test", "-o", "out", "--vary", "at0.gabor.angles=[0],[10,20]")
    assert len(list(Path("out/variants").iterdir())) == 2
    tectum.compare("milanese-history", "test", "out", **study)
    assert sorted(f.name for f in Path("out/variants").iterdir()) == [
        "1-milanese-history.yaml",
        "2-center_baseline.yaml",
    ]


def test_the_graph_itself_can_be_varied(study):
    vary = {"GRAPH": ["itti", "milanese-saliency"], "*fusion": ["fusion.sum"]}
    scores = means(tectum.compare("itti", "test", vary=vary, **study), "nss")
    assert len(set(scores.values())) == 3 and "GRAPH=itti *fusion=fusion.sum" in scores


def test_only_variants_that_learned_are_said_to_have(study):
    vary = {"fusion": ["fusion.sum", "fusion.weighted"]}
    tectum.compare("itti", "test", "out", vary=vary, **study)
    assert "then frozen: fusion=fusion.weighted." in Path("out/report.html").read_text()
    (memory,) = Path("out/variants").glob("*.npz")
    assert f"--memory {memory.name} --frozen" in memory.with_suffix(".yaml").read_text()
    with pytest.warns(match="no variant learned anything from --train without --truth"):
        tectum.compare("itti", "test", "idle", vary=vary, train="train")
    assert "frozen" not in Path("idle/report.html").read_text()


def test_a_shipped_network_is_not_replaced_unnoticed(study):
    with pytest.warns(match="fitted to only 4 pictures"):
        tectum.compare("itti", "test", against="saliency", **study)
