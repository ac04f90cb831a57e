import csv
import shutil
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import pytest

import tectum
import toys
from scenes import Pass, backdrop, save_picture, save_video, spot, traffic
from tectum import Map, Truth, node
from tectum.comparison.fitted import picture_hash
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
    assert list(rows[0]) == ["variant", "metric", "mean", "low", "high"] and len(rows) == 5 * 8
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


def test_training_leaves_the_shipped_network_of_another_graph(study):
    trained = tectum.compare("itti", "test", against="saliency", **study)
    alone = tectum.compare("saliency", ["test", "train"], truth="fix.csv")
    expected = [
        r["value"] for r in alone.per_input if r["metric"] == "nss" and r["variant"] == "saliency"
    ]
    assert means(trained, "nss")["saliency"] == pytest.approx(np.mean(expected[:8]))
    with pytest.warns(match="fitted to only 4 pictures"):
        tectum.compare("saliency", "test", **study)


def test_scoring_a_network_on_its_own_pictures_is_noticed_even_in_small_copies(study):
    shipped = tectum.load("saliency").graph.nodes["fusion"].parameters["file"]
    header, arrays = tectum.read_archive(shipped, "readout", 1)
    assert len(header["fitted_to"]) == 350
    pictures = [backdrop((640, 480), seed) for seed in range(3)]
    hashes = [picture_hash(picture) for picture in pictures[:2]]
    tectum.write_archive(Path("own.npz"), "readout", 1, header | {"fitted_to": hashes}, arrays)
    for number, picture in enumerate(pictures):
        save_picture(
            f"seen/{number}.jpg", cv2.resize(picture, (160, 120), interpolation=cv2.INTER_AREA)
        )
    with pytest.warns(UserWarning) as warned:
        found = tectum.compare(
            "saliency", "seen", "out", {"fusion.file": "own.npz"}, truth="fix.csv"
        )
    assert "fitted to 2 of these 3 pictures" in found.remarks[0]
    assert found.remarks[0] in [str(warning.message) for warning in warned]
