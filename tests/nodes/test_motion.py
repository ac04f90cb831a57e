import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tectum
from scenes import Pass, backdrop, traffic
from tectum import Boxes, Clock
from tectum.nodes.background.evidence import sample_distance
from tectum.nodes.motion.blobs import blobs
from tectum.nodes.track.kalman import Kalman


def segment(frames):
    steps = list(
        tectum.load("motion", save=["mask", "background.disturbed"]).stream(frames, fps=10)
    )
    return np.array([s["mask"] for s in steps]), np.array(
        [s["background.disturbed"] for s in steps]
    )


def f_measure(masks, passes, seconds):
    true = np.array([f[..., 2] > 120 for f in traffic(passes, seconds, noise=0)])[-len(masks) :]
    return 2 * (masks & true).sum() / (masks.sum() + true.sum())


@given(st.integers(0, 10_000))
def test_the_distance_is_to_the_second_nearest_sample(seed):
    planes, *samples = np.random.default_rng(seed).integers(0, 256, (7, 3, 2100), dtype=np.uint8)
    literal = np.sort(
        (np.abs(np.array(samples, int) - planes) * [[1], [2], [2]]).sum(axis=1), axis=0
    )[1]
    assert np.array_equal(sample_distance(planes, np.array(samples)), literal)


@pytest.mark.parametrize(
    "one", [Pass(-2), Pass(1, speed=0.03), Pass(1, halt=30)], ids=["first", "slow", "stops"]
)
def test_an_object_is_whole_and_leaves_no_ghost(one):
    passes = [one, Pass(4, y=0.2, speed=0.1)]
    masks, disturbed = segment(traffic(passes, 30))
    assert f_measure(masks[20:], passes, 30) > 0.9 and not disturbed.any()


def shake(frame, index):
    dx, dy = np.random.default_rng(index).uniform(-2.5, 2.5, 2)
    return cv2.getRectSubPix(frame, (160, 120), (79.5 + dx, 59.5 + dy))


def shadow(frame, index):
    frame[10:40, 2 * index - 60 :][:, :30] = frame[10:40, 2 * index - 60 :][:, :30] * 0.7
    return frame


NUISANCES = {
    "light step": (lambda frame, i: cv2.convertScaleAbs(frame, alpha=0.7), True),
    "light drift": (lambda frame, i: cv2.convertScaleAbs(frame, alpha=1 - (i - 30) / 250), False),
    "infrared": (lambda frame, i: frame[..., [1, 1, 1]], True),
    "moved": (
        lambda frame, i: (
            cv2.add(frame, backdrop((160, 120), 5), dtype=cv2.CV_16S)
            .__sub__(backdrop((160, 120)))
            .clip(0, 255)
            .astype("u1")
        ),
        True,
    ),
    "shake": (shake, False),
    "shadow": (shadow, False),
}


@pytest.mark.parametrize("name", NUISANCES)
def test_the_model_is_back_within_two_seconds_of_a_nuisance(name):
    (effect, signalled), passes = NUISANCES[name], [Pass(5.5)]
    masks, disturbed = segment(
        effect(f, i) if i >= 30 else f for i, f in enumerate(traffic(passes, 10))
    )
    assert f_measure(masks[50:], passes, 10) > 0.85
    assert disturbed[30:50].any() == signalled and not disturbed[50:].any()


def test_a_covered_camera_is_a_signal_and_no_object():
    masks, disturbed = segment(f if i < 30 else f * 0 + 5 for i, f in enumerate(traffic([], 6)))
    assert disturbed[30] and not masks.any()


def test_two_walkers_side_by_side_are_cut_apart_and_a_lorry_is_not():
    mask = np.zeros((60, 120), bool)
    mask[10:50, 10:20] = mask[10:50, 24:34] = mask[25:35, 20:24] = True
    mask[20:40, 50:90] = mask[20:40, 94:110] = mask[32:40, 90:94] = True
    assert sorted(blobs(mask, neck=0.85).in_pixels(120, 60).boxes[:, 0].round()) == [10, 20, 50]


def follow(frames):
    tracker = Kalman()
    tables = (np.array(boxes, float).reshape(-1, 4) for boxes in frames)
    return [tracker(Boxes(t, np.ones(len(t))), Clock(i, i / 10, 0.1)) for i, t in enumerate(tables)]


def box(x):
    return [x, 0.4, x + 0.06, 0.6]


def test_a_track_does_not_creep_along_a_long_still_blob():
    apart = [[box(0.3), box(0.37 + 0.003 * i), box(0.5)] for i in range(10)]
    steps = follow([*apart, *[[[0.3, 0.4, 0.56, 0.6]]] * 30])
    assert [len(step.ids) for step in (steps[15], steps[-1])] == [3, 2]


def test_identities_survive_a_merge():
    pairs = [(0.1 + 0.01 * i, 0.8 - 0.01 * i) for i in range(60)]
    merged = (
        [[min(a, b), 0.4, max(a, b) + 0.06, 0.6]] if abs(a - b) < 0.07 else [box(a), box(b)]
        for a, b in pairs
    )
    for tracks, pair in zip(follow(merged), pairs, strict=True):
        assert tracks.ids.tolist() == [1, 2] and tracks.boxes[:, 0] == pytest.approx(pair, abs=0.02)


def test_an_identity_survives_a_split_an_occlusion_and_a_stop():
    places = [0.1 + 0.01 * min(i, 45) for i in range(90)]
    frames = [[box(x)] for x in places]
    frames[10:12] = [[[x, 0.4, x + 0.06, 0.49], [x, 0.51, x + 0.06, 0.6]] for x in places[10:12]]
    frames[20:32] = [[]] * 12
    steps = follow(frames)
    assert {i for tracks in steps for i in tracks.ids} == {1}
    assert steps[40].velocities[0] == pytest.approx([0.1, 0], abs=0.01)
    assert steps[-1].boxes[0] == pytest.approx(box(0.55), abs=0.005)


def scores(inputs, truth, **options):
    found = tectum.compare("motion", inputs, truth=truth, workers=1, **options)
    return {(row["input"].split("/")[-2], row["metric"]): row["value"] for row in found.per_input}


def test_segmentation_on_public_data(shared):
    found = scores(shared / "data/change", shared / "data/change")
    f = {name: value for (name, metric), value in found.items() if metric == "f_measure"}
    assert len(f) == 8 and np.mean(list(f.values())) >= 0.87
    assert min(f["highway"], f["office"], f["sbi_caviar1"]) >= 0.92


def test_tracking_from_pixels_on_public_data(shared):
    folder = shared / "data/tracking/PETS09-S2L1"
    found = scores(folder, folder)
    assert found[folder.name, "mota"] >= 0.711 and found[folder.name, "idf1"] >= 0.752


@pytest.mark.parametrize(
    ("name", "mota", "idf1"), [("PETS09-S2L1", 0.619, 0.351), ("TUD-Campus", 0.627, 0.607)]
)
def test_given_detections_it_beats_sort(shared, name, mota, idf1):
    folder = shared / "data/tracking" / name
    found = scores(
        folder, folder, settings={"blobs": "track.detections", "blobs.file": folder / "det.txt"}
    )
    assert found[name, "mota"] > mota and found[name, "idf1"] > idf1


def test_no_track_starts_at_a_light_switch(shared):
    starts = {}
    for step in tectum.load("motion").stream(shared / "data/nuisance/lobby.mp4"):
        starts |= {i: step.frame for i in step["tracks"].ids if i not in starts}
    assert len(starts) >= 6 and not [f for f in starts.values() if 400 < f < 550 or 1040 < f < 1200]
