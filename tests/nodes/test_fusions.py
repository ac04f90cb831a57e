from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import tectum
from scenes import peak, save_picture, spot
from tectum import Memory, Truth
from tectum.nodes.fusion.iterative import iterative, venus
from tectum.nodes.fusion.normalizing import amplified, max_normalized, naive_sum
from tectum.nodes.fusion.relaxation import Weights, descent, relax, relaxation, starting_maps
from tectum.nodes.fusion.weighted import Weighted

FUSIONS = ["sum", "max_normalized", "weighted", "amplified", "iterative", "venus", "relaxation"]


@st.composite
def some_maps(draw):
    random = np.random.default_rng(draw(st.integers(0, 10_000)))
    return {
        name: random.random((9, 12), np.float32) ** 4 * gain
        for name, gain in zip("abc", (1, 5, 0.5), strict=True)
    }


def unit(values):
    return (values - values.min()) / np.ptp(values)


def amplify(values):
    values = unit(values)
    peaks = np.sort(values[(values == ndimage.maximum_filter(values, 3)) & (values > 0.05)])
    return values * (1 - peaks[:-1].mean()) ** 2


def compete(values, iterations):
    places = np.argwhere(np.ones(values.shape))
    squares = ((places[:, None] - places) ** 2).sum(axis=2)
    near, far = (np.exp(-squares / (2 * (share * 12) ** 2)) for share in (0.02, 0.25))
    dog = 0.25 * near / near.sum(axis=1, keepdims=True) - 2.25 * far / far.sum(
        axis=1, keepdims=True
    )
    for _ in range(iterations):
        values = np.maximum(values + (dog @ values.ravel()).reshape(values.shape) - 0.02, 0)
    return values


@given(some_maps())
def test_each_fusion_matches_its_literal_form(maps):
    each, top = maps.values(), max(m.max() for m in maps.values())
    assert naive_sum(maps) == pytest.approx(sum(map(unit, each)), abs=1e-5)
    assert max_normalized(maps) == pytest.approx(sum(m / m.max() * top for m in each), abs=1e-4)
    assert amplified(maps) == pytest.approx(sum(map(amplify, each)), abs=1e-5)
    assert iterative(maps) == pytest.approx(sum(compete(unit(m), 10) for m in each), abs=2e-3)
    assert venus(maps) == pytest.approx(sum(compete(amplify(m), 3) for m in each), abs=2e-3)
    given_weights = Weighted(weights={"a": 3, "b": 0}, memory=Memory())(maps)
    assert given_weights == pytest.approx(3 * unit(maps["a"]) + unit(maps["c"]), abs=1e-5)


def test_a_near_empty_map_is_left_unscaled():
    strong, noise = np.eye(4, dtype=np.float32), np.full((4, 4), 0.001, np.float32)
    assert max_normalized({"a": strong, "b": noise}) == pytest.approx(strong + noise)


def slope(energy, stack):
    steps = 1e-4 * np.eye(stack.size).reshape(-1, *stack.shape)
    return np.reshape([(energy(stack + s) - energy(stack - s)) / 2e-4 for s in steps], stack.shape)


def competition(stack, low):
    """E3 as printed, with a neighbourhood of 3x3 pixels."""
    places = np.argwhere(np.ones(stack.shape[1:]))
    outside = np.abs(places[:, None] - places).max(axis=2) > 1
    return sum((layer.ravel() - low) @ outside @ (layer.ravel() - low) for layer in stack)


def literal_descent(stack, weights):
    low, high = stack.min(), stack.max()
    energies = [
        lambda c: ((c - c.mean(axis=0)) ** 2).sum(),
        lambda c: sum((ndimage.laplace(layer) ** 2).sum() for layer in c),
        lambda c: competition(c, low),
        lambda c: ((c - low) * (high - c)).sum(),
    ]
    slopes = [slope(energy, stack) for energy in energies]
    return -sum(w * one / np.abs(one).max() for w, one in zip(weights, slopes, strict=True))


def test_relaxation_descends_the_four_energies():
    stack = unit(np.random.default_rng(0).random((3, 6, 7)))
    weights = Weights(0.1, 0.2, 0.15, 0.3)
    found = descent(stack.astype(np.float32), 3, weights)
    assert found == pytest.approx(literal_descent(stack, weights), abs=1e-4)


@pytest.mark.parametrize(("seed", "alpha"), [(0, 1), (1, 1), (2, 0.7)])
def test_relaxation_follows_equation_4_and_mixes_by_alpha(seed, alpha):
    random = np.random.default_rng(seed)
    maps = {name: random.random((5, 6), np.float32) ** 2 for name in "abc"}
    stack, guide = starting_maps(maps).astype(np.float64), unit(maps["a"])
    for iteration in range(7):
        weights = 0.5, 0.25, 0.15, 0.002 * 4**iteration
        delta = literal_descent(stack, weights).clip(-0.8, 0.8)
        theta = alpha * delta + (1 - alpha) * (2 * guide - 1)
        stack += theta * np.where(theta >= 0, stack.max() - stack, stack - stack.min())
    found = relaxation(maps, guide, iterations=7, neighbourhood=0.5, alpha=alpha)
    assert found == pytest.approx(unit(stack).mean(axis=0), abs=1e-3)


def test_a_weak_region_survives_only_in_the_neighbourhood_of_a_strong_one():
    y, x = np.mgrid[:100, :100]
    strong, weak = (np.exp(-((x - at) ** 2 + (y - 50) ** 2) / 50) for at in (35, 65))
    maps = {"a": np.float32(strong + 0.32 * weak)}
    apart, together = (relaxation(maps, neighbourhood=side)[50] for side in (0.15, 0.9))
    assert apart[35] > 0.99 and apart[65] < 0.01
    assert together[35] > 0.99 and together[65] > 0.99


def test_relaxation_stays_finite_however_long_it_runs():
    maps = {"a": np.random.default_rng(0).random((9, 12), np.float32)}
    *_, last = islice(relax(starting_maps(maps), 0.15), 200)
    assert np.isin(last.stack, (0, 1)).all()


def test_relaxation_leaves_empty_maps_out_of_the_mean():
    bump, empty = (
        ndimage.gaussian_filter(np.pad([[1.0]], 20), 4).astype("f"),
        np.zeros((41, 41), "f"),
    )
    assert relaxation({"a": bump, "b": empty, "c": empty}).max() > 0.95
    assert not relaxation({"a": empty}).any()


@pytest.mark.parametrize("graph", ["saliency", "itti", "burlone-saliency", "milanese-saliency"])
@pytest.mark.parametrize("fusion", FUSIONS)
def test_every_fusion_works_at_every_level_of_every_model(graph, fusion):
    model = tectum.load(graph, {"*fusion": f"fusion.{fusion}"})
    used = {n.type.name for n in model.graph.stages() if n.type.name.startswith("fusion.")}
    assert used == {f"fusion.{fusion}"}
    assert peak(model(spot())["saliency"]) == pytest.approx((48, 72), abs=14)
    assert not model(np.full((60, 80, 3), (200, 30, 90), np.uint8))["saliency"].any()


def test_weights_are_learned_by_least_squares_after_the_picture_is_fused():
    random, node = np.random.default_rng(0), Weighted(memory=Memory())
    maps = {name: unit(random.random((20, 20), np.float32)) for name in "abc"}
    first = node(maps, Truth(density=2 * maps["a"] + maps["b"]))
    assert first == pytest.approx(sum(maps.values()), abs=1e-5)
    assert node.memory["weights"] == pytest.approx([2, 1, 0], abs=1e-3)


@pytest.mark.parametrize("form", ["masks", "fixations.csv"])
def test_truth_teaches_weights_into_a_memory(form):
    def scene(x):
        picture = spot(x, 0.5, colour=(150, 60, 60))
        picture[15:40, 60:85] = 255
        return picture

    rows = ["image,subject,x,y"]
    for index, x in enumerate((0.2, 0.5, 0.8)):
        save_picture(f"in/{index}.png", scene(x))
        save_picture(f"masks/{index}.png", np.uint8(255) * (scene(x)[..., 1] == 60))
        rows.append(f"{index}.png,0,{160 * x},60")
    Path("fixations.csv").write_text("\n".join(rows))
    settings = {"fusion": "fusion.weighted"}
    assert tectum.run("itti", "in", "out", settings, truth=form, memory="m.npz").ok
    assert peak(tectum.load("itti", settings)(scene(0.7))["saliency"])[1] < 45
    taught = tectum.load("itti", settings, memory="m.npz", frozen=True)
    assert peak(taught(scene(0.7))["saliency"]) == pytest.approx((112, 60), abs=10)
