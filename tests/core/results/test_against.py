import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import layouts
import tectum
from layouts import FRAMES, failures, graph, put, put_frames, put_video, scores, square, tracker
from scenes import save_picture
from tectum.comparison.variants import make_variants

pytestmark = pytest.mark.filterwarnings("ignore:left out inputs|.*match no input")


def assert_alike(found, other="theirs", tolerance=1e-4):
    theirs = {metric: mean for (name, metric), mean in found.items() if name == other}
    ours = {metric: found["graph", metric] for metric in theirs}
    assert theirs and theirs == pytest.approx(ours, abs=tolerance, rel=tolerance)


@pytest.mark.parametrize(
    ("layout", "model", "output"),
    [
        ("cat2000", graph("shade"), "shade"),
        ("cdnet", graph("shade", "mask"), "mask"),
        ("avenue", graph("area"), "area"),
        ("ucsd", graph("area"), "area"),
        ("motchallenge", tracker(), "tracks"),
    ],
)
def test_what_a_run_wrote_scores_as_its_graph_does(layout, model, output):
    getattr(layouts, layout)()
    assert tectum.run(model, "shipped", "theirs", workers=1).ok
    found = scores(model, "shipped", "shipped", against=["theirs", Path("theirs", output)])
    assert_alike(found)
    assert_alike(found, f"theirs/{output}")


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".npy"])
def test_maps_of_any_size_are_matched_by_category_and_stem(suffix):
    layouts.cat2000()
    for name in "Action/001", "Action/003", "Art/001":
        picture = np.array(Image.open(f"shipped/trainSet/Stimuli/{name}.jpg"))
        grey = tectum.to_grey(picture).repeat(2, axis=0).repeat(3, axis=1)
        file = put(f"theirs/{name}{suffix}")
        if suffix == ".npy":
            np.save(file, grey - 300.0)
        else:
            save_picture(file, grey)
    found = scores(graph("shade"), "shipped", "shipped", against=Path("theirs"))
    assert found["theirs", "nss"] == pytest.approx(found["graph", "nss"], abs=0.05)
    Path(f"theirs/Art/001{suffix}").unlink()
    for inputs in "shipped", "shipped/trainSet/Stimuli/Art":
        (message,) = failures(graph("shade"), inputs, "shipped", against="theirs").values()
        assert "there is no result for it" in message


@pytest.mark.parametrize("form", ["from 1", "from 0", "video", "array", "scored frames"])
def test_masks_come_in_the_usual_forms(form):
    layouts.cdnet()
    for name in "baseline/highway", "shadow/cubicle":
        if form == "video":
            put_video(f"theirs/{name}.avi")
        elif form == "array":
            np.save(put(f"theirs/{name}.npy"), [square(n) // 255 for n in range(FRAMES)])
        else:
            put_frames(f"theirs/{name}", "bin%06d.png", first=form != "from 0")
        if form == "scored frames":
            Path(f"theirs/{name}/bin000001.png").unlink()
    assert_alike(scores(graph("mask", "shade"), "shipped", "shipped", against="theirs"))


def test_results_within_the_data_set_are_no_inputs():
    layouts.cdnet()
    for name in "baseline/highway", "shadow/cubicle":
        put_frames(f"shipped/results/{name}", "bin%06d.png")
    found = scores(graph("mask"), "shipped", "shipped", against="shipped/results")
    assert_alike(found, "shipped/results")


AREAS = [square(n).mean() for n in range(FRAMES)]


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".npy", ""),
        (".txt", "".join(f"{area}\n" for area in AREAS)),
        (".csv", "score\n" + "".join(f"{area}\n" for area in AREAS)),
        (".csv", "Frame;Score\n" + "".join(f"{n};{area}\n" for n, area in enumerate(AREAS))),
    ],
)
def test_scores_come_in_the_usual_forms(suffix, text):
    layouts.avenue()
    put("theirs/README.md", "Scores of another program.")
    for name in "01", "02":
        file = put(f"theirs/{name}{suffix}", text)
        if not text:
            np.save(file, AREAS)
    assert_alike(scores(graph("area"), "shipped", "shipped", against="theirs"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1\n2\n3\n", "has 3 scores, and none for frame 3"),
        ("1\n" * 2 * FRAMES, f"only {FRAMES} frames, and its result"),
        ("frame,score\n1,5\n", "none for frame 0"),
        ("frame,score\n0,high\n", '"high" is not a number'),
        ("0,5\n1,6\n", "needs a header row"),
    ],
)
def test_a_wrong_result_fails_its_input_alone(text, message):
    layouts.avenue()
    put("theirs/01.csv", "1\n" * FRAMES)
    put("theirs/02.csv", text)
    found = failures(graph("area"), "shipped", "shipped", against="theirs")
    assert list(found) == ["02"] and message in found["02"]


def test_masks_of_longer_footage_fail_their_input_unless_only_a_stretch_is_scored():
    layouts.cdnet()
    model = graph("shade", "mask")
    tectum.run(model, "shipped", "run")
    Path("theirs").mkdir()
    for file in Path("run/mask").iterdir():
        np.save(f"theirs/{file.stem}.npy", np.ones((2 * FRAMES, 8, 8), bool))
    found = failures(model, "shipped", "shipped", against="theirs")
    assert "its result in" in found[file.stem]
    rows = tectum.compare(
        model, "shipped", None, {"image.end": 9}, truth="shipped", against="theirs"
    )
    assert rows.inputs[0].status == "ok"


def test_a_folder_of_other_results_is_refused():
    layouts.avenue()
    put("theirs/01.txt", "1,1,5,5,9,9")
    with pytest.raises(tectum.UsageError, match="theirs holds no scores"):
        scores(graph("area"), "shipped", "shipped", against="theirs")


def test_saved_results_are_untimed_and_a_graphs_name_stays_a_graph():
    layouts.mit1003()
    shutil.copytree("shipped/ALLSTIMULI", "center")
    variants = make_variants("itti", {}, {}, ["center", "./center"])
    assert [variant.timed for variant in variants] == [True, True, False]


def test_training_needs_no_saved_results():
    layouts.salicon()
    assert tectum.run("center", "shipped/images/val", "theirs", workers=1).ok
    weighted = {"fusion": "fusion.weighted"}
    found = scores(
        "itti", "shipped", "shipped", against="theirs", train="shipped", settings=weighted
    )
    assert found["theirs", "nss"] == pytest.approx(found["center (baseline)", "nss"], abs=1e-3)
