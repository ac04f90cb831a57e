import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

import tectum
import toys
from scenes import save_picture, spot
from tectum import Clock, Image, Map, node


@node("spoiled.number")
def number(clock: Clock) -> float:
    return np.nan if clock.frame >= 10 else 0.0


@node("spoiled.map")
def spoiled_map(image: Image, clock: Clock, *, fault: str = "nan") -> Map:
    values = np.zeros(image.shape[:2], np.float32)
    faults = {"nan": values + np.nan, "inf": values - np.inf, "double": values.astype(float)}
    return faults.get(fault) if clock.frame >= 10 else values


@node("spoiled.boxes")
def spoiled_boxes(clock: Clock) -> tectum.Boxes:
    return tectum.Boxes(np.array([[0, 0, 1, number(clock)]]), np.ones(1))


@node("spoiled.events")
def spoiled_events(clock: Clock) -> tectum.Events:
    return [tectum.Event(0, 1, number(clock), (0, 0, 1, 1), ())]


@pytest.mark.parametrize(
    "culprit",
    [
        ("spoiled.number",),
        ("spoiled.boxes",),
        ("spoiled.events",),
        *(
            ("spoiled.map", {"image": "image"}, {"fault": f})
            for f in ("nan", "inf", "double", "none")
        ),
    ],
    ids=str,
)
def test_a_value_that_goes_wrong_late_fails_the_input_and_names_its_node(clip, culprit):
    (record,) = tectum.run(toys.graph({"x": "culprit"}, culprit=culprit), clip, "out").inputs
    assert record.status == "failed"
    assert 'in node "culprit"' in record.message and "at frame 10" in record.message


def test_the_maker_of_nan_is_blamed_and_wins_no_comparison(clip, write):
    graph = toys.graph(
        {"score": "score"}, made=("spoiled.number",), score=("toy.scale", {"value": "made"})
    )
    truth = write("labels.csv", "clip,first_frame,last_frame\nclip,10,119\n")
    found = tectum.compare(graph, clip, truth=truth)
    assert not found and 'in node "made"' in found.inputs[0].message


@dataclass(frozen=True)
class Boxes:
    corners: tuple


@node("namesake.boxes")
def own_boxes(image: Image) -> Boxes:
    return Boxes(())


@node("namesake.count")
def count_own(boxes: Boxes) -> int:
    return len(boxes.corners)


@node("namesake.width")
def width(picture: PIL.Image.Image) -> int:
    return picture.width


def test_a_plugins_type_does_not_pass_for_one_of_the_same_name():
    own = ("namesake.boxes", {"image": "image"})
    with pytest.raises(tectum.GraphError, match=r"takes boxes: Boxes, but .* gives \S+\.Boxes"):
        tectum.load(toys.graph({"t": "t"}, own=own, t=("track.kalman", {"boxes": "own"})))
    graph = toys.graph({"n": "n"}, own=own, n=("namesake.count", {"boxes": "own"}))
    assert tectum.load(graph)(spot())["n"] == 0
    with pytest.raises(tectum.UsageError, match="nothing can write"):
        tectum.run(graph, save_picture("a.png", spot()), "out", save=["own"])


def test_a_plugins_type_can_be_an_input_and_leaves_ours_alone():
    graph = tectum.Graph()
    graph.output(n=graph.add("n", count_own, {"boxes": graph.input("given", Boxes)}))
    assert tectum.load(graph)(given=Boxes((1, 2)))["n"] == 2
    with pytest.raises(tectum.GraphError, match=r"takes picture: PIL\.Image\.Image"):
        tectum.load(toys.graph({"w": "w"}, w=("namesake.width", {"picture": "image"})))
    assert tectum.load("center")(spot())["saliency"].shape == (120, 160)


@pytest.mark.parametrize(
    ("graph", "settings", "message"),
    [
        ("novelty", {"detail.start": 20}, "Set image.start"),
        ("burlone", {"grey.end": 20}, "no effect"),
        ("milanese", {"grey.repeat": 3}, "no effect"),
        ("novelty", {"image.start": 20, "image.end": 10}, "after its start"),
        ("saliency", {"prior": "off", "prior.weight": 0.5}, '"prior" is off'),
        ("itti", {"blur.values": "color", "fusion.peak_floor": 0.1}, "no output depends"),
        ("collins", {"morphology.mask": "model", "fill": "background.fill"}, "no output depends"),
    ],
)
def test_a_setting_that_has_no_effect_is_refused(graph, settings, message):
    with pytest.raises(tectum.GraphError, match=message):
        tectum.load(graph, settings)
    with pytest.raises(tectum.GraphError, match=message):
        tectum.compare(graph, "any", settings=settings)


def test_a_stored_graph_with_such_an_option_opens_with_a_warning(write):
    file = write("g.yaml", "version: 1\nextends: burlone\ninputs: {grey: {start: 5}}\n")
    with pytest.warns(UserWarning, match="grey.start has no effect"):
        tectum.load(file)


def test_check_finds_a_weight_that_fits_no_map(cli):
    weighted = ["check", "itti", "--set", "fusion=fusion.weighted", "--set"]
    assert "is sound" in cli(*weighted, "fusion.weights={color: 2}").stdout
    said = cli(*weighted, "fusion.weights={colour: 2}", status=2).stderr
    assert '"colour" fits none' in said and "Traceback" not in said


def test_check_finds_a_node_that_changes_its_input():
    @node("spoiled.in_place")
    def in_place(values: Map) -> Map:
        values *= 0
        return values

    with pytest.raises(tectum.GraphError, match=r'"blur".*changes its input'):
        tectum.check("itti", {"blur": in_place})


def test_settings_that_these_inputs_or_maps_make_idle_are_named(clip):
    picture = save_picture("a.png", spot())
    for given, setting in [
        (picture, "image.start"),
        (picture, "image.rate"),
        (clip, "image.repeat"),
    ]:
        with pytest.warns(UserWarning, match=f"{setting} has no effect"):
            tectum.run(toys.graph({"x": "level"}), given, "out", {setting: 2})
    with pytest.raises(tectum.GraphError, match="`added` has no effect"):
        tectum.check("saliency", {"fusion.added": 0.5})


def test_check_says_which_outputs_a_run_cannot_write():
    with pytest.warns(UserWarning, match="nothing can write a value of the type Sighting"):
        tectum.check(toys.graph({"s": "s"}, s=("toy.observe", {"image": "image"})))


KERNELS = {
    "lab/__init__.py": "",
    "lab/constants.py": "GAIN = 2\nOFFSET = 0\n",
    "lab/inner.py": "from tectum import kernel\n@kernel\ndef inner(x):\n    return x + 1\n",
    "lab/outer.py": """
        from lab import constants
        from lab.constants import GAIN
        from lab.inner import inner
        from tectum import kernel
        @kernel
        def outer(x):
            return GAIN * inner(x) + constants.OFFSET
        """,
}


def test_a_kernel_follows_edits_to_other_files_and_is_otherwise_kept(write):
    for name, text in KERNELS.items():
        write(name, text)

    def call():
        script = "import logging, lab.outer as o; logging.basicConfig(level=20); print(o.outer(1))"
        environment = os.environ | {"NUMBA_CACHE_DIR": "cache", "PYTHONDONTWRITEBYTECODE": "1"}
        done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
        return int(done.stdout), b"Compiling" in done.stderr

    assert [call(), call()] == [(4, True), (4, False)]
    for name, old, new, result in [
        ("lab/constants.py", "GAIN = 2", "GAIN = 3", 6),
        ("lab/constants.py", "OFFSET = 0", "OFFSET = 1", 7),
        ("lab/inner.py", "x + 1", "x + 2", 10),
    ]:
        Path(name).write_text(Path(name).read_text().replace(old, new))
        assert call() == (result, True)


def test_an_edit_to_a_plugin_or_to_a_module_beside_it_outdates_its_results(write, cli, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    plugin = """
        import tectum
        from lab_constants import GAIN
        @tectum.node("edited.level")
        def level(image: tectum.Image) -> float:
            return GAIN + {}
        """
    write(
        "g.yaml",
        "version: 1\ninputs: {image: Image}\noutputs: {x: x}\n"
        "nodes: {x: {use: edited.level, in: {image: image}}}",
    )
    save_picture("a.png", spot())
    for gain, offset in [(1, 0), (2, 0), (2, 5)]:
        write("lab_constants.py", f"GAIN = {gain}")
        cli("run", "g.yaml", "a.png", "-o", "out", "--plugin", write("p.py", plugin.format(offset)))
        assert float(Path("out/x/a.csv").read_text().split(",")[-1]) == gain + offset
