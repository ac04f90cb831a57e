from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import tectum
from scenes import Pass, peak, save_picture, search_array, spot, traffic
from tectum import Clock, Exposure, Filter, Memory
from tectum.nodes.attention.scanpath import scan
from tectum.nodes.color.channels import opponents
from tectum.nodes.filters.convolution import responses, scale
from tectum.nodes.filters.gabor import gabor
from tectum.nodes.ica.bank import read_bank
from tectum.nodes.ica.learning import PatchSample
from tectum.nodes.ica.selection import orientations
from tectum.nodes.motion.energy import Directional
from tectum.nodes.novelty.habituation import RunningAverage, sigmoid_habituation
from tectum.nodes.pyramid.levels import center_surround, gaussian

STILL = ["saliency", "itti", "burlone-saliency", "milanese-saliency", "milanese-top-down"]
seeds = st.integers(0, 10_000)


@given(seeds)
def test_opponents_follow_equation_10(seed):
    image = np.random.default_rng(seed).integers(0, 256, (6, 6, 3), dtype=np.uint8)
    image[0] //= 12
    found, top = opponents(image), image.mean(axis=2).max()
    for y, x in np.ndindex(6, 6):
        level = image[y, x].mean()
        r, g, b = image[y, x] / level if level > top / 10 else (0, 0, 0)
        hues = r - (g + b) / 2, g - (r + b) / 2, b - (r + g) / 2, r + g - 2 * (abs(r - g) + b)
        red, green, blue, yellow = np.maximum(hues, 0)
        assert (found["rg"][y, x], found["by"][y, x]) == pytest.approx(
            (red - green, blue - yellow), abs=1e-5
        )


@given(seeds, st.integers(1, 20), st.integers(1, 20))
def test_convolution_matches_the_direct_sum(seed, height, width):
    random = np.random.default_rng(seed)
    values, weights = random.random((height, width), np.float32), random.random((5, 5), np.float32)
    (found,) = responses(values, [Filter("", weights)])
    assert found == pytest.approx(ndimage.convolve(values, weights, mode="reflect"), abs=1e-4)


def test_center_surround_is_a_true_difference():
    red = opponents(np.full((300, 400, 3), (255, 0, 0), np.uint8))
    assert not np.any(list(center_surround(gaussian(red)).values()))
    levels = gaussian({"x": np.random.default_rng(0).random((512, 512), np.float32)})
    literal = np.abs(levels["x"][2] - cv2.resize(levels["x"][5], (128, 128)))
    assert center_surround(levels, level=2)["x 2-5"] == pytest.approx(literal)
    halves = center_surround(levels, level=2, split=True)
    assert halves["x 2-5+"] + halves["x 2-5-"] == pytest.approx(literal)


def test_burlone_has_24_filters_of_unit_norm_and_grey_gets_no_colour():
    model = tectum.load("burlone-saliency", save=["edges", "color_responses", "edge_scales"])
    found = model(spot()[..., 0])
    assert len(found["edges"]) == len(found["color_responses"]) == 12
    assert not np.any(list(found["color_responses"].values()))
    assert [np.linalg.norm(f.weights) for f in found["edge_scales"]] == pytest.approx([1] * 12)
    assert [len(f.weights) for f in scale(gabor(angles=(0,)))] == [9, 17, 33]


@pytest.mark.parametrize("graph", STILL)
@pytest.mark.parametrize("shape", [(120, 160), (601, 803), (1, 1), (2000, 3)])
def test_a_uniform_picture_gives_an_empty_map(graph, shape):
    found = tectum.load(graph)(image=np.full((*shape, 3), (40, 110, 160), np.uint8))["saliency"]
    assert found.shape == shape and found.dtype == np.float32 and not found.any()


@pytest.mark.parametrize("graph", STILL)
@pytest.mark.parametrize("size", [(48, 36), (160, 120), (900, 1200)])
def test_a_lone_spot_is_found_at_any_size(graph, size):
    found = tectum.load(graph)(spot(size=size))["saliency"]
    assert (found.min(), found.max()) == (0, 1)
    assert peak(found) / size == pytest.approx((0.3, 0.6), abs=0.08)


@pytest.mark.parametrize("kind", ["colour", "orientation"])
def test_ittis_first_fixation_is_on_the_odd_one(kind):
    model, arrays = (
        tectum.load("itti", save=["scanpath"]),
        [search_array(kind, s) for s in range(20)],
    )
    hits = [np.linalg.norm(model(p)["scanpath"].points[0] - at) < reach for p, at, reach in arrays]
    assert sum(hits) >= 18


def test_a_scan_path_takes_peaks_in_order_and_never_returns():
    values = np.zeros((50, 100), np.float32)
    values[10, 20], values[11, 21], values[40, 80] = 1, 0.9, 0.5
    assert scan(values).points.tolist() == [[0.205, 0.21], [0.805, 0.81]]


def test_a_scan_path_is_written_and_drawn():
    tectum.run("itti", save_picture("a.png", spot()), "out", save=["scanpath"])
    first = np.loadtxt("out/scanpath/a.csv", delimiter=",", skiprows=1)[0]
    assert first[1:3] == pytest.approx((48, 72), abs=8) and Path("out/scanpath/a.png").is_file()


def test_a_still_graph_runs_on_a_video(clip):
    tectum.run("itti", clip, "out")
    with av.open("out/saliency/clip.mkv") as video:
        maps = [frame.to_ndarray(format="gray") for frame in video.decode()]
    assert len(maps) == 120 and peak(maps[25]) == pytest.approx((77, 84), abs=12)


def test_the_report_shows_the_first_fifty_pictures_with_what_was_fused():
    for index in range(52):
        save_picture(f"in/{index}.png", spot(size=(32, 24)))
    records = tectum.run("itti", "in", "out").inputs
    assert ["figures" in record.page for record in records] == [True] * 50 + [False] * 2
    assert [t["caption"] for t in records[0].page["groups"][0]["tiles"]] == [
        "intensity",
        "color",
        "orientation",
    ]


@pytest.mark.parametrize("seed", range(5))
def test_learned_filters_are_localized_and_oriented(shared, seed):
    tectum.run("learn-filters", shared / "data/photos", "out", {"*.seed": seed})
    bank = read_bank(file=Path("out/filters.npz"))
    stack = bank.filters["intensity"]
    angle, selectivity = orientations(stack)
    for role, index in bank.chosen["intensity"].items():
        assert abs((angle[index] - int(role[:-1]) + 90) % 180 - 90) <= 15
    places = np.argwhere(np.ones((9, 9)))
    widths = [
        np.linalg.eigvalsh(np.cov(places.T, aweights=f.ravel() ** 2))[0] ** 0.5 for f in stack
    ]
    assert np.median(selectivity) > 0.5 and np.median(widths) < 1.9  # noise gives 0.1 and 2.4
    assert Path("out/filters.png").is_file()
    assert tectum.load("burlone-saliency", {"bank.file": "out/filters.npz"})(spot())[
        "saliency"
    ].any()


def test_a_filters_angle_is_read_from_its_spectrum():
    stack = np.array([one.weights for one in gabor(angles=(10, 45, 90, 135))])
    assert orientations(stack)[0] == pytest.approx([10, 45, 90, 135], abs=2)
    stripes = stack[2]  # 90 degrees answers vertical edges
    assert np.abs(np.diff(stripes, axis=1)).sum() > 2 * np.abs(np.diff(stripes, axis=0)).sum()


def test_patches_do_not_overlap_and_are_cut_alike_in_every_channel():
    sample, ramp = PatchSample(count=100), np.arange(100 * 100, dtype=np.float32).reshape(100, 100)
    for offset in (0, 10_000):
        sample({"a": ramp + offset, "b": -ramp - offset})
    pixels = sample.end_run().pixels
    assert len(np.unique(pixels[..., 0])) == 8100 and (pixels[..., 0] == -pixels[..., 1]).all()
    assert 30 < (pixels[:, 0, 0, 0] < 10_000).sum() < 70


@pytest.mark.parametrize(("side", "message"), [(64, "too few pictures"), (1024, "too flat")])
def test_too_few_or_flat_pictures_get_a_clear_error(cli, side, message):
    save_picture("in/a.png", np.full((side, side, 3), 90, np.uint8))
    done = cli("run", "learn-filters", "in", "-o", "out", status=1)
    assert message in done.stderr and "Traceback" not in done.stderr


def test_still_habituation_follows_equation_12():
    node, maps = (
        RunningAverage(memory=Memory()),
        np.random.default_rng(0).random((9, 2, 2), np.float32),
    )
    average = maps[0]
    for current in maps:
        found = node(current, Clock(0, 0, 1 / 29.97))
        assert found.habituation == pytest.approx(average, abs=1e-3)
        assert found.novelty == pytest.approx(np.maximum(current - average, 0), abs=1e-3)
        average = 0.98 * average + 0.02 * current


def test_sigmoid_habituation_is_twice_equation_13():
    merged, age, idle = np.float32([[[2, 0]], [[50, 0]], [[30, 0]]])
    found = sigmoid_habituation(Exposure(merged, age, idle, np.ones((1, 2), bool)), time_scale=20)
    printed = 1 - 1 / (1 + np.exp(-(1 - 2 / 50) * 30 / 20))
    assert found.habituation[0] == pytest.approx([2 * printed, 0])


@pytest.mark.parametrize("shift", [(3, 0), (-5, 0), (0, 2), (0, -7)])
def test_directional_filters_read_direction_and_speed(shift):
    picture, node = (
        np.random.default_rng(0).integers(0, 255, (80, 80), dtype=np.uint8),
        Directional(),
    )
    node(picture, Clock(0, 0, 0.1))
    moved = node(np.roll(picture, shift[::-1], (0, 1)), Clock(1, 0.1, 0.1))
    assert moved.velocity[5, 5] == pytest.approx(np.array(shift) / 80 / 0.1)


@pytest.mark.parametrize("graph", ["venus", "burlone"])
def test_the_whole_systems_habituate(graph):
    passes = [Pass(1 + 5 * n) for n in range(4)] + [Pass(21, y=0.25)]
    stream = tectum.load(graph).stream(traffic(passes, 26), fps=10)
    scores = np.array([step["novelty"] for step in stream])[10:].reshape(5, 50).sum(axis=1)
    assert scores[3] < 0.5 * min(scores[0], scores[4])
    assert any(event.start > 20 and event.box[3] < 60 for event in stream.results["events"])
