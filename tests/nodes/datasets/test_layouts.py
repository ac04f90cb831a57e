import json
import shutil
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

import layouts
import tectum
from layouts import FRAMES, LOOKS, SIZE, failures, graph, put, put_matlab, scores, tracker
from tectum.media.inputs import find_inputs
from tectum.truth.matching import TruthSource

pytestmark = pytest.mark.filterwarnings(
    "ignore:left out inputs|.*match no input|no variant learned"
)


#: The graph, and the subfolder that holds what is scored.
CASES = {
    "mit1003": (graph("shade"), "ALLSTIMULI"),
    "cat2000": (graph("shade"), "trainSet/Stimuli"),
    "salicon": (graph("shade"), "images/val"),
    "cdnet": (graph("mask"), "dataset"),
    "ucsd": (graph("area", "mask", "shade"), "UCSDped2/Test"),
    "avenue": (graph("area", "mask", "shade"), "Avenue Dataset/testing_videos"),
    "shanghaitech": (graph("area", "mask", "shade"), "testing/frames"),
    "motchallenge": (tracker(), "train"),
}
#: Two layouts do not tell viewers apart, and plain ranges have no masks.
UNSHARED = {name: {"string_edit"} for name in ("mit1003", "cat2000")}
UNSHARED |= {name: {"rbdc", "tbdc"} for name in ("ucsd", "avenue", "shanghaitech")}


def truths(given, truth="shipped", count=1):
    (item,) = find_inputs([given], video_graph=count > 1)
    (answer,) = TruthSource(Path(truth)).match([item])
    return list(islice(answer(item.open()), count))


@pytest.mark.parametrize("name", CASES)
def test_a_layout_scores_as_its_plain_form_does(name):
    getattr(layouts, name)()
    model, part = CASES[name]
    plain = scores(model, "plain", "plain", fps=5 if name == "motchallenge" else None)
    assert plain
    for given in ("shipped", f"shipped/{part}"):
        shipped = scores(model, given, "shipped")
        assert {metric for _, metric in shipped.keys() ^ plain.keys()} == UNSHARED.get(name, set())
        shared = shipped.keys() & plain.keys()
        assert [shipped[key] for key in shared] == pytest.approx(
            [plain[key] for key in shared], abs=1e-6
        )


@pytest.mark.parametrize(
    ("name", "split"),
    [
        ("salicon", "images/train"),
        ("ucsd", "UCSDped2/Train"),
        ("avenue", "Avenue Dataset/training_videos"),
        ("shanghaitech", "training"),
    ],
)
def test_the_training_split_is_learned_and_not_scored(name, split):
    getattr(layouts, name)()
    settings = {"fusion": "fusion.weighted"} if name == "salicon" else {}
    model = "itti" if name == "salicon" else graph("area")
    whole, part = (
        scores(model, "shipped", "shipped", train=train, settings=settings)
        for train in ("shipped", f"shipped/{split}")
    )
    assert whole == part
    if name == "salicon":
        assert whole != scores(model, "shipped", "shipped", settings=settings)


@pytest.mark.parametrize(
    ("name", "file", "content", "message"),
    [
        ("mit1003", "ALLFIXATIONMAPS/i2_fixPts.jpg", None, "i2_fixPts.jpg is missing"),
        ("cat2000", "trainSet/FIXATIONLOCS/Art/001.mat", "text", "is not a MATLAB file"),
        ("cat2000", "trainSet/FIXATIONLOCS/Art/001.mat", {"x": 1}, 'no variable "fixLocs"'),
        ("cat2000", "trainSet/FIXATIONLOCS/Art/001.mat", {"fixLocs": np.eye(9)}, "is 9x9, and it"),
        ("salicon", "fixations/val/COCO_val2014_000000000001.mat", {"gaze": 1}, "has no field"),
        ("cdnet", "dataset/shadow/cubicle/temporalROI.txt", "7", "first and the last scored"),
        ("cdnet", "dataset/shadow/cubicle/temporalROI.txt", None, "temporalROI.txt is missing"),
        ("cdnet", "dataset/shadow/cubicle/groundtruth/gt000004.png", None, "has no frame 4"),
        ("ucsd", "UCSDped2/Test/UCSDped2.m", "a.gt_frame = [5:8];", "no gt_frame for clip 2"),
        ("ucsd", "UCSDped2/Test/UCSDped2.m", "gt_frame=[1:2]\ngt_frame=[5:80]", "up to 80"),
        ("ucsd", "UCSDped2/Test/Test001_gt/003.bmp", None, "no mask for frame 3"),
        ("avenue", "ground_truth_demo/testing_label_mask/2_label.mat", None, "mat is missing"),
        ("avenue", "ground_truth_demo/testing_label_mask/2_label.mat", 3, "which has 3"),
        ("avenue", "ground_truth_demo/testing_label_mask/2_label.mat", 20, "has only 8 frames"),
        ("shanghaitech", "testing/test_frame_mask/01_0002.npy", np.ones(5), "each of the 5 labels"),
        ("shanghaitech", "testing/test_frame_mask/01_0002.npy", np.array([{}]), "not a NumPy"),
        ("motchallenge", "train/MOT17-04/det/det.txt", None, "no det/det.txt"),
        ("motchallenge", "train/MOT17-04/gt/gt.txt", None, "gt.txt cannot be read"),
        ("motchallenge", "train/MOT17-04/img1/000003.jpg", None, "seqinfo.ini says 8"),
    ],
)
def test_a_wrong_file_fails_its_input_with_the_cause(name, file, content, message):
    getattr(layouts, name)()
    path = Path("shipped", file)
    path.unlink()
    if isinstance(content, str):
        put(path, content)
    elif isinstance(content, int):
        put_matlab(path, volLabel=layouts.cells([layouts.square(0)] * content))
    elif isinstance(content, dict):
        put_matlab(path, **content)
    elif content is not None:
        np.save(path, content)
    (found,) = failures(CASES[name][0], "shipped", "shipped").values()
    assert message in found


def test_viewers_are_told_apart_in_salicon_and_in_a_table():
    layouts.salicon()
    (shipped,) = truths("shipped/images/val/COCO_val2014_000000000002.jpg")
    (plain,) = truths("plain/2.jpg", "plain")
    wanted = [((np.array(path) + 0.5) / SIZE).tolist() for path in LOOKS[2]]
    assert [path.tolist() for path in shipped.scanpaths] == wanted
    assert [path.tolist() for path in plain.scanpaths] == wanted


@pytest.mark.parametrize(
    ("name", "clip"),
    [
        ("ucsd", "UCSDped2/Test/Test001"),
        ("avenue", "Avenue Dataset/testing_videos/01.avi"),
        ("shanghaitech", "testing/frames/01_0001"),
    ],
)
def test_anomalies_have_a_label_and_a_mask_for_each_frame(name, clip):
    getattr(layouts, name)()
    found = truths(f"shipped/{clip}", count=FRAMES)
    assert [truth.abnormal for truth in found] == [False] * 4 + [True] * 4
    assert np.array_equal([truth.mask for truth in found], layouts.anomaly_masks(1))


def test_a_damaged_frame_does_not_shift_the_truth():
    layouts.ucsd()
    put("shipped/UCSDped2/Test/Test001/002.tif", "damaged")
    found = tectum.compare(graph("area"), "shipped/UCSDped2/Test/Test001", truth="shipped")
    assert {row["metric"]: row["mean"] for row in found}["frame_auc"] == 1


def test_pictures_that_were_copied_out_are_matched_by_name():
    layouts.mit1003()
    shutil.copytree("shipped/ALLSTIMULI", "copy")
    assert scores(graph("shade"), "copy", "shipped") == scores(graph("shade"), "shipped", "shipped")


def test_masks_are_no_inputs_even_when_they_are_named():
    layouts.cdnet()
    with pytest.raises(tectum.UsageError, match="no inputs"):
        scores(graph("mask"), "shipped/dataset/shadow/cubicle/groundtruth", "shipped")


def test_a_run_takes_a_sequences_name_rate_and_detections():
    layouts.motchallenge()
    assert tectum.run(tracker(), "shipped/train", "out", workers=1).ok
    inputs = json.loads(Path("out/run.json").read_text())["inputs"]
    assert [(one["name"], one["seconds"]) for one in inputs] == [
        ("MOT17-02", 1.6),
        ("MOT17-04", 1.6),
    ]
    before = Path("out/tracks/MOT17-02.txt").read_text()
    assert before != Path("out/tracks/MOT17-04.txt").read_text()
    put("shipped/train/MOT17-02/det/det.txt", "1,-1,1,1,9,9,0.9")
    assert tectum.run(tracker(), "shipped/train", "out", workers=1).ok
    assert before != Path("out/tracks/MOT17-02.txt").read_text()


@pytest.mark.parametrize(
    ("name", "output", "message"),
    [("mit1003", "mask", "holds still pictures"), ("cdnet", "shade", "needs a video graph")],
)
def test_a_graph_of_the_wrong_kind_is_named_as_the_cause(name, output, message):
    getattr(layouts, name)()
    found = failures(graph(output), "shipped", "shipped")
    assert found and all(message in text for text in found.values())


def test_a_wrong_frame_rate_is_named():
    layouts.motchallenge()
    put("shipped/train/MOT17-02/seqinfo.ini", "[Sequence]\nframeRate=fast")
    with pytest.raises(tectum.UsageError, match='frameRate: "fast" is not a number'):
        scores(tracker(), "shipped", "shipped")


def test_workers_read_the_truth():
    layouts.cat2000()
    found = tectum.compare("center", "shipped", truth="shipped", workers=2)
    assert [record.status for record in found.inputs] == ["ok"] * 3
