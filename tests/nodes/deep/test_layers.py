"""A backbone's layers in the readout, and densities. None of this needs the extra."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tectum
from scenes import peak, save_picture, spot
from tectum import Image, Layers, Maps, Network, node
from tectum.nodes.deep import models
from tectum.nodes.fusion.layers import hidden_sums, sampled


@node("tiny.backbone")
def backbone(image: Image, *, weights: str = "first") -> Maps:
    """One of its channels shows what is blue."""
    blue = image[..., 2].astype(np.float32) - image[..., 1]
    stacks = {"fine": tectum.resize(blue, (15, 20))[None], "coarse": np.ones((2, 3, 4), "f")}
    return Layers(stacks, weights)


@given(st.integers(0, 10_000))
def test_weighting_layers_on_their_own_grids_equals_weighting_their_maps(seed):
    random = np.random.default_rng(seed)
    grids = [(3, 4, 5), (2, 2, 3), (1, 4, 5)]
    layers = Layers(
        {f"a.{n}": random.normal(size=grid).astype("f") for n, grid in enumerate(grids)}
    )
    shape = tuple(random.integers(5, 12, 2).tolist())
    maps = [cv2.resize(one, shape[::-1]) for stack in layers.stacks.values() for one in stack]
    literal = np.reshape(maps, (6, -1))
    weights = random.normal(size=(8, 4)).astype("f")
    network = Network((), np.zeros(8, "f"), weights, np.zeros(4, "f"), np.ones(4, "f"))
    found = hidden_sums(network, layers, 2, shape)
    assert found == pytest.approx(weights[2:].T @ literal, abs=1e-4)
    assert sampled(layers, shape, [3, 17]) == pytest.approx(literal[:, [3, 17]].T, abs=1e-4)
    assert layers["a.1.1"] == pytest.approx(cv2.resize(layers.stacks["a.1"][1], (5, 4)))
    assert len(list(layers)) == len(layers) == 6 and "a.1.2" not in layers


def test_one_command_fits_a_readout_to_another_backbone_and_it_then_refuses_others():
    def scene(n):
        picture = spot(0.2 + 0.05 * n, 0.7)
        picture[20:36, 120 - 8 * n :][:, :16, 2] += 25
        return picture

    rows = (f"{n},{128 - 8 * n},28\n" for n in range(0, 12, 2))
    Path("f.csv").write_text("image,x,y\n" + "".join(rows))
    for n in range(0, 12, 2):
        save_picture(f"in/{n}.png", scene(n))
    swap = {"backbone": backbone}
    with pytest.raises(tectum.UsageError, match="Use the graph and settings"):
        tectum.load("saliency-deep", swap)(scene(5))
    with pytest.warns(UserWarning, match="only 6 pictures"):
        assert tectum.run("saliency-deep", "in", "out", swap, truth="f.csv", memory="m.npz").ok
    refitted = tectum.load("saliency-deep", swap, memory="m.npz", frozen=True)
    assert peak(refitted(scene(5))["saliency"]) == pytest.approx((88, 28), abs=10)
    other = swap | {"backbone.weights": "second"}
    with pytest.raises(tectum.UsageError, match="Use the graph and settings"):
        tectum.load("saliency-deep", other, memory="m.npz", frozen=True)(scene(5))
    with pytest.raises(tectum.MemoryFileError, match="another backbone"):
        more = save_picture("more/0.png", scene(1))
        tectum.run("saliency-deep", more, "more-out", other, truth="f.csv", memory="m.npz")


def test_a_readout_refuses_to_run_without_its_backbone():
    with pytest.raises(tectum.UsageError, match="is given no backbone"):
        tectum.load("saliency-deep", {"backbone": "off"})(spot())


def test_layers_are_saved_as_one_file_on_their_own_grids():
    picture = save_picture("a.png", spot())
    assert tectum.run("saliency-deep", picture, "out", {"backbone": backbone}, save="backbone").ok
    assert [file.name for file in Path("out/backbone").iterdir()] == ["a.npz"]
    with np.load("out/backbone/a.npz") as saved:
        assert saved["fine"].shape == (1, 15, 20) and saved["coarse"].shape == (2, 3, 4)


def test_layers_are_checked_and_gathered_as_any_maps_are():
    graph = tectum.Graph()
    layers = graph.add("layers", backbone, {"image": graph.input("image", Image)})
    graph.output(saliency=graph.add("fusion", "fusion.sum", {"maps": [layers]}))
    blue = spot(colour=(0, 0, 255))
    assert peak(tectum.load(graph)(blue)["saliency"]) == pytest.approx((48, 72), abs=8)
    assert "NaN" in Layers({"a": np.full((1, 2, 2), np.nan, "f")}).fault()


@pytest.mark.parametrize("picture", [spot(), np.zeros((120, 160, 3), np.uint8)])
def test_a_density_adds_up_to_one_and_is_what_information_gain_scores(picture):
    graph = tectum.Graph(extends="saliency")
    graph.output(density=graph.add("density", "maps.density", {"values": "prior"}))
    assert tectum.run(graph, save_picture("a.png", picture), "out").ok
    density = np.load("out/density/a.npy")
    assert density.shape == (120, 160) and density.sum() == pytest.approx(1, abs=1e-4)
    assert density.min() >= 0.049 / density.size
    Path("f.csv").write_text("image,x,y\na,150,10\n")
    rows = tectum.compare(graph, "a.png", truth="f.csv")
    gain = next(row["mean"] for row in rows if row["metric"] == "information_gain")
    across, down = (np.exp(-8 * ((np.arange(n) + 0.5) / n - 0.5) ** 2) for n in (160, 120))
    centred = down[10] * across[150] / down.sum() / across.sum()
    assert gain == pytest.approx(np.log2(density[10, 150] / centred), abs=0.01)


@pytest.mark.parametrize("graph", ["saliency-deep", "saliency-large", "novelty-deep"])
def test_without_the_extra_one_line_says_what_to_install(graph, clip, monkeypatch):
    monkeypatch.setattr(models, "find_spec", lambda _: None)
    with pytest.raises(tectum.UsageError, match=r'pip install "\.\[deep\]"') as caught:
        tectum.run(graph, clip, "out")
    assert "\n" not in str(caught.value) and not Path("out").exists()


def test_a_folder_is_relative_to_its_graph_file_and_a_hub_name_is_not(write):
    for model, expected in ("./own", Path("graphs/own").absolute()), ("lab/net", "lab/net"):
        text = f"extends: saliency-deep\nnodes: {{backbone: {{with: {{model: {model}}}}}}}"
        graph = tectum.load(write("graphs/a.yaml", text)).graph
        assert graph.nodes["backbone"].parameters["model"] == expected
