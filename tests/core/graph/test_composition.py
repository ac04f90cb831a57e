import pytest

import tectum
import toys

(TEN,) = toys.frames(10)


@pytest.fixture
def nested(write):
    write("parts/number.txt", "5")
    write(
        "parts/inner.yaml",
        """
        inputs: {x: float}
        nodes:
          file:        {use: toy.read, with: {file: number.txt}}
          inner_scale: {use: toy.scale, in: {value: x}, with: {gain: 3}}
          sum:         {use: toy.add, in: {a: inner_scale, b: file}}
        outputs: {y: sum}
        """,
    )
    return write(
        "outer.yaml",
        """
        inputs: {image: Image}
        nodes:
          level: {use: toy.level, in: {image: image}}
          part:  {use: parts/inner.yaml, in: {x: level}}
          scale: {use: toy.scale, in: {value: part}, with: {gain: 10}}
        outputs: {x: scale}
        """,
    )


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, 350),
        ({"part.inner_scale.gain": 1}, 150),
        ({"part": {"inner_scale": {"gain": 1}}}, 150),
        ({"*scale.gain": 1}, 15),
        ({"*scale": "toy.count"}, 1),  # the old type's gain goes with it
        ({"scale.step": 4, "scale": "toy.count"}, 4),
        ({"scale": toys.Count}, 1),
        ({"scale": "off"}, 35),
        ({"part.file": "off"}, 300),
        ({"scale.value": "level"}, 100),
    ],
)
def test_settings_reach_into_subgraphs(nested, settings, expected):
    assert tectum.load(nested, settings)(TEN)["x"] == expected


def test_extends_lists_only_what_differs(nested, write):
    write("sub/mine.yaml", "extends: ../outer.yaml\nnodes: {part: {with: {inner_scale.gain: 0}}}")
    write("swap.yaml", "extends: sub/mine.yaml\nnodes: {scale: {use: toy.split}}")
    assert tectum.load("sub/mine.yaml")(TEN) == {"x": 50}
    assert tectum.load("swap.yaml")(TEN) == {"x": 4}


def test_save_reaches_any_node_or_port(nested):
    model = tectum.load(nested, save=["part.inner_scale", "level", "scale.value"])
    assert model(TEN) == {"part.inner_scale": 30, "level": 10, "scale.value": 35}


def test_a_saved_graph_stands_alone(nested):
    tectum.load(nested, {"part.inner_scale.gain": 1}).save("parts/flat.yaml")
    nested.unlink()
    assert tectum.load("parts/flat.yaml")(TEN) == {"x": 150}


def test_several_wires_gather_into_one_port():
    graph = toys.graph(
        {"all": "sum.maps"},
        a=("toy.map", {"image": "image"}),
        b=("toy.map", {"image": "image"}, {"gain": 2}),
        sum=("toy.total", {"maps": ["a", "b"]}),
    )
    assert list(tectum.load(graph)(TEN)["all"]) == ["a", "b"]
    assert list(tectum.load(graph, {"a": "off"})(TEN)["all"]) == ["b"]
