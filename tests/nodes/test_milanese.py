import json
import shutil
from itertools import islice, product
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import tectum
from scenes import (
    OBJECTS,
    Pass,
    cluttered_desk,
    count_names,
    desk,
    place_object,
    reached,
    save_crops,
    save_picture,
    search_array,
    traffic,
)
from tectum import LevelChanges, Levels, Match, Matches
from tectum.nodes.alerting.estimates import estimate, increments, pyramid, relax
from tectum.nodes.features.milanese import conspicuity, doorg, features, gradient
from tectum.nodes.fusion import relaxation as fusion
from tectum.nodes.recognition.associative import Association, top_down
from tectum.nodes.recognition.spectra import log_polar, octaves, spectra, views

TAUGHT = ["pen", "bottle", "key", "star"]
RELEASED_MEMORY = Path(__file__).parent.parent / "released/0.1.0/objects.npz"


@given(st.integers(0, 10_000))
def test_the_estimate_follows_equations_1_and_2(seed):
    change = np.random.default_rng(seed).integers(-9, 14, (6, 7)).astype(np.int16)
    (found,) = estimate(LevelChanges([change]))
    for y, x in np.ndindex(change.shape):
        window = change[max(y - 1, 0) : y + 2, max(x - 1, 0) : x + 2].ravel()
        psi = any(a * b < -50 for a, b in product(window, window))
        assert found[y, x] == max(abs(change[y, x]), 255 * psi)


def test_the_pyramid_filter_is_the_cubic_b_spline():
    image = np.random.default_rng(0).integers(0, 255, (20, 24), dtype=np.uint8)
    taps = np.array([1, 4, 6, 4, 1]) / 16
    literal = ndimage.convolve(image.astype(float), np.outer(taps, taps), mode="mirror")[::2, ::2]
    assert pyramid(image)[1] == pytest.approx(literal, abs=0.51)


def test_relaxation_pushes_by_the_level_above():
    table = increments(25)
    assert table[:25] == pytest.approx(-((np.arange(25) - 25) ** 2) / 625)
    assert (np.diff(table) >= 0).all() and table[-1] == pytest.approx(1)
    weak, strong = np.full((8, 8), 20, np.uint8), np.full((4, 4), 90, np.uint8)
    assert relax(Levels([weak, strong])).mask.all()
    assert not relax(Levels([weak + 200, strong * 0])).mask.any()


def test_alerting_gives_one_hull_to_each_separate_object():
    passes = [Pass(0, y=0.25), Pass(0, y=0.7, speed=-0.3, colour=(10, 10, 10))]
    frames = list(traffic(passes, 2.1, size=(160, 120)))
    first, *_, last = tectum.load("milanese-alerting").stream(frames, fps=10)
    assert not first["hulls"] and not first["mask"].any()
    centres = [np.reshape(hull.box, (2, 2)).mean(axis=0) for hull in last["hulls"]]
    centres.sort(key=lambda centre: centre[1])
    assert np.ravel(centres) == pytest.approx([77, 30, 83, 84], abs=8)


def test_two_derivatives_steer_to_every_orientation():
    values = ndimage.gaussian_filter(np.random.default_rng(0).random((60, 60)), 3).astype("f")
    y, x = np.mgrid[-12:13, -12:13]
    bank = [
        -(x * np.cos(a) + y * np.sin(a)) * np.exp(-(x * x + y * y) / 18) / (2 * np.pi * 81)
        for a in np.arange(16) * np.pi / 8
    ]
    literal = np.max([ndimage.convolve(values, one) for one in bank], axis=0)[15:45, 15:45]
    assert np.hypot(*gradient(values, 3))[15:45, 15:45] == pytest.approx(
        literal, abs=0.06 * float(literal.max())
    )


def test_orientations_either_side_of_180_degrees_are_neighbours():
    y, x = np.mgrid[:64, :64]

    def vector(degrees):
        wave = np.sin((x * np.sin(np.radians(degrees)) + y * np.cos(np.radians(degrees))) / 2)
        found = features((127 + 100 * wave).astype(np.uint8))
        return found["orientation:x"][32, 32], found["orientation:y"][32, 32]

    assert vector(179) == pytest.approx(vector(1), abs=0.1)
    assert vector(90)[0] == pytest.approx(-vector(1)[0], abs=0.1)


def test_conspicuity_is_the_largest_squared_doorg_response():
    values = np.random.default_rng(0).random((50, 60), np.float32)
    assert [one.weights.sum() for one in doorg(8)] == pytest.approx([0] * 8, abs=1e-6)
    literal = np.max(
        [ndimage.convolve(values, f.weights, mode="reflect") ** 2 for f in doorg(8)], 0
    )
    assert conspicuity({"x": values}, scales=(0.05,))["x"] == pytest.approx(literal, abs=1e-6)


@pytest.mark.parametrize("kind", ["colour", "orientation", "curvature"])
def test_the_strongest_region_is_the_odd_one(kind):
    model, arrays = tectum.load("milanese-saliency"), [search_array(kind, s) for s in range(20)]
    centres = [model(picture)["regions"][0].outline.mean(axis=0) for picture, *_ in arrays]
    hits = [
        np.linalg.norm(c - at) < reach for c, (_, at, reach) in zip(centres, arrays, strict=True)
    ]
    assert sum(hits) >= 18


def test_relaxation_ends_near_binary_on_photographs(shared):
    model = tectum.load("milanese-saliency")
    for photo in (shared / "data/photos").glob("*.png"):
        found = model(photo)
        assert ((found["saliency"] < 0.2) | (found["saliency"] > 0.8)).mean() > 0.85, photo.name
        assert 0.002 < found["regions"].mask.mean() < 0.15, photo.name


@pytest.fixture(params=["rendered", "photographs"])
def conspicuities(request):
    if request.param == "rendered":
        pictures = [cluttered_desk(OBJECTS, seed)[0] for seed in range(10)]
    else:
        pictures = sorted((request.getfixturevalue("shared") / "data/photos").glob("*.png"))
    model = tectum.load("milanese-saliency", save=["conspicuity"])
    found = (model(picture)["conspicuity"] for picture in pictures)
    return [{name: tectum.resize(m, (144, 192)) for name, m in maps.items()} for maps in found]


def test_twelve_iterations_bring_the_largest_update_under_a_hundredth(conspicuities):
    runs = (fusion.relax(fusion.starting_maps(maps), 0.15) for maps in conspicuities)
    updates = [next(islice(run, 11, None)).largest_update for run in runs]
    assert np.mean(np.less(updates, 0.01)) >= 0.8


def test_nearly_all_that_is_over_a_half_is_over_nine_tenths(conspicuities):
    for saliency in map(fusion.relaxation, conspicuities):
        assert (saliency > 0.9).sum() > 0.9 * (saliency > 0.5).sum()


def test_a_wider_neighbourhood_leaves_more_regions_standing(conspicuities):
    narrow, wide = (
        np.array([(fusion.relaxation(m, neighbourhood=side) > 0.5).sum() for m in conspicuities])
        for side in (0.05, 0.8)
    )
    assert np.median(wide / narrow) > 1.25


@pytest.mark.parametrize("seed", range(4))
def test_five_steps_of_the_history_map_visit_five_objects(seed):
    picture, centres = desk(OBJECTS, seed)
    steps = list(tectum.load("milanese-history").stream(save_picture("a.png", picture)))
    visits = [reached(step["regions"], centres) for step in steps]
    assert len(steps) == 5 and not visits[0] & visits[1] and len(set().union(*visits)) == 5


def test_taught_objects_are_found_and_a_more_salient_stranger_is_suppressed(cli):
    cli(
        "run",
        "milanese-top-down",
        save_crops("crops", OBJECTS[:2]),
        "-o",
        "out",
        "--memory",
        "m.npz",
    )
    taught = tectum.load("milanese-top-down", memory="m.npz", frozen=True)
    for seed in range(10):
        picture, centres = desk(OBJECTS[:3], seed)
        assert 2 in reached(tectum.load("milanese-top-down")(picture)["regions"], centres)
        regions = taught(picture)["regions"]
        assert reached(regions, centres) == {0, 1}
        for region in regions:
            nearest = np.linalg.norm(centres - region.outline.mean(axis=0), axis=1).argmin()
            assert region.label == OBJECTS[nearest] and region.r2 > 0.9
    tectum.run(
        "milanese-top-down", save_picture("a.png", picture), "out", memory="m.npz", frozen=True
    )
    assert {r["class"] for r in json.loads(Path("out/regions/a.json").read_text())} == {
        "pen",
        "bottle",
    }
    assert cv2.imread("out/regions/a.png", 0).shape == (480, 640)


@pytest.mark.parametrize("taught_by", ["this release", "0.1.0"])
def test_nine_in_ten_taught_objects_are_named_in_clutter(taught_by):
    memory = RELEASED_MEMORY
    if taught_by == "this release":
        memory = "m.npz"
        tectum.run("milanese-top-down", save_crops("crops", TAUGHT), "out", memory=memory)
    model = tectum.load("milanese-top-down", memory=memory, frozen=True)
    kinds = [*TAUGHT, "cup"]
    scenes = [cluttered_desk(kinds, seed) for seed in range(1000, 1020)]
    right, wrong = np.sum([count_names(model(p)["regions"], kinds, at) for p, at in scenes], axis=0)
    assert right >= 0.9 * len(TAUGHT) * len(scenes) and wrong <= 2


def test_a_released_memory_learns_another_object():
    shutil.copy(RELEASED_MEMORY, "m.npz")
    tectum.run("milanese-top-down", save_crops("crops", ["cup"]), "out", memory="m.npz")
    picture, centres = desk(OBJECTS, 0)
    found = tectum.load("milanese-top-down", memory="m.npz", frozen=True)(picture)
    assert count_names(found["regions"], OBJECTS, centres) == (5, 0)


def test_the_spectrum_is_the_whitened_fourier_magnitude_of_the_view():
    levels, discs = octaves(cluttered_desk(OBJECTS, 0)[0]), views([99, 300], [120, 340], [30, 90])
    around, outwards = np.arange(11), np.arange(-4, 5)
    for grid, found in zip(log_polar(levels, discs), spectra(levels, discs), strict=True):
        energy = np.abs(np.fft.fft2(grid - np.median(grid[:, -1], axis=0), axes=(0, 1)))
        energy = (
            energy[around][:, outwards] * (0.5 + np.hypot(around[:, None], outwards))[..., None]
        )
        literal = energy.ravel() - energy.mean()
        assert found == pytest.approx(literal / np.linalg.norm(literal), abs=1e-5)


def test_turning_an_object_shifts_its_log_polar_view():
    def view(angle):
        picture = place_object(np.full((129, 129, 3), 135, np.uint8), "key", (64, 64), angle)
        return log_polar(octaves(picture), views([64], [64], 60))[0]

    assert np.abs(np.roll(view(0), 48, axis=0) - view(1.5 * np.pi)).mean() < 1.5


def test_the_memory_is_y_times_the_pseudo_inverse_even_when_singular():
    random = np.random.default_rng(0)
    stimuli = random.normal(size=(2, 30))[[0, 0, 1, 1]]
    memory, probe = Association.of(stimuli, np.array(["a", "a", "b", "b"])), random.normal(size=30)
    assert memory.matrix == pytest.approx(
        np.repeat(np.eye(2), 2, axis=1) @ np.linalg.pinv(stimuli.T)
    )
    examples = (stimuli[:2] if memory.recall(probe) == "a" else stimuli[2:]).T
    residual = probe - examples @ np.linalg.lstsq(examples, probe)[0]
    assert memory.r2(probe[None]) == pytest.approx(1 - (residual**2).sum() / (probe**2).sum())
    assert memory.recall(stimuli[2]) == "b" and memory.r2(stimuli) == pytest.approx(1)


def test_the_top_down_map_follows_equation_5():
    found = top_down(Matches([Match(0.25, 0.55, 0.2, "a", 0.9)]), np.zeros((10, 10), "f"), spread=1)
    assert found[7, 3] == pytest.approx(0.9 * np.exp(-(1**2 + 2**2) / (2 * 2**2)))


def test_motion_takes_priority_and_the_static_branch_is_then_not_computed(monkeypatch):
    from tectum.graph.registry import registry

    model, calls = tectum.load("milanese"), []
    monkeypatch.setattr(
        registry.node("features.milanese"),
        "target",
        lambda *a, **k: calls.append(1) or features(*a, **k),
    )
    frames = list(traffic([Pass(0)], 2.1))[15:]
    steps = list(model.stream(frames + frames[-1:] * 3, fps=10))
    assert len(calls) == 4 and len(steps[3]["regions"]) == 1
    assert not (steps[-3]["regions"].mask & steps[-2]["regions"].mask).any()
