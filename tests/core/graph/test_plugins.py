import os
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

import tectum
from scenes import save_picture, spot
from tectum import Image, Map, Maps, node

BRIGHTEST = """
import numpy as np
from tectum import Image, Map, Maps, node

@node("lab.brightest")
def brightest(maps: Maps, *, gain: float = 1.0) -> Map:
    return gain * np.max(list(maps.values()), axis=0)
"""


@pytest.fixture
def install(write, monkeypatch):
    """Lays out what pip would, in a folder on the path of the commands that a test runs."""
    monkeypatch.setenv("PYTHONPATH", str(Path("site").absolute()), prepend=os.pathsep)

    def install_package(name, entry, code):
        write(f"site/{name}.py", code)
        write(f"site/{name}-1.dist-info/METADATA", f"Name: {name}\nVersion: 1")
        write(f"site/{name}-1.dist-info/entry_points.txt", f"[tectum]\n{entry} = {name}")

    return install_package


@pytest.fixture
def pictures():
    return [save_picture(f"in/{n}.png", spot(0.2 * n)) for n in (1, 2, 3)]


def test_a_plugin_file_works_with_set_and_extends_and_workers(cli, write, pictures):
    write("lab.py", BRIGHTEST)
    write("g.yaml", "version: 1\nextends: itti\nnodes:\n  fusion: {use: lab.brightest}")
    cli("run", "itti", "in", "-o", "a", "--plugin", "lab.py", "--set", "fusion=lab.brightest")
    cli("run", "g.yaml", "in", "-o", "b", "--plugin", "lab.py", "--workers", 2)
    assert Path("a/saliency/2.png").read_bytes() == Path("b/saliency/2.png").read_bytes()
    assert "lab.py)" in cli("list", "lab", "--plugin", "lab.py").stdout


def test_a_changed_plugin_runs_its_inputs_again(write, pictures):
    def resumed():
        outcome = tectum.run(
            "itti", pictures[0], "out", {"fusion": "edit.brightest"}, plugins="e.py"
        )
        return outcome.inputs[0].resumed

    write("e.py", BRIGHTEST.replace("lab.", "edit."))
    assert [resumed(), resumed()] == [False, True]
    write("e.py", BRIGHTEST.replace("lab.", "edit.").replace("np.max", "np.min"))
    assert not resumed()


def test_a_node_defined_on_the_spot_works_with_workers(pictures):
    for level in (0.0, 0.5):  # as when a notebook's cell is run again

        @node("cell.ramp")
        def ramp(image: Image, *, level: float = level) -> Map:
            return np.maximum(image[..., 0] / np.float32(255), level)

    graph = tectum.Graph()
    graph.output(saliency=graph.add("ramp", ramp, {"image": graph.input("image", Image)}))
    assert tectum.run(graph, "in", "out", workers=2).ok
    assert np.median(cv2.imread("out/saliency/1.png", -1)) == 0


def test_a_worker_that_dies_fails_only_its_input(write, pictures):
    code = "    if image[72, 64, 0] > 200: import os; os._exit(1)\n    return image.mean()"
    write(
        "die.py",
        f'from tectum import *\n@node("die.hard")\ndef hard(image: Image) -> float:\n{code}',
    )
    graph = {
        "inputs": {"image": "Image"},
        "nodes": {"n": {"use": "die.hard", "in": {"image": "image"}}},
    }
    outcome = tectum.run(graph | {"outputs": {"x": "n"}}, "in", "out", plugins="die.py", workers=2)
    assert [record.status for record in outcome.inputs] == ["ok", "failed", "ok"]


def test_installed_plugins_are_imported_only_when_used(cli, install, pictures):
    install("good", "any_name", BRIGHTEST + "open('imported', 'w')")
    install("broken", "broken", "import no_such_module")
    assert cli("check", "itti").stderr == "" and not Path("imported").exists()
    done = cli("run", "itti", "in", "-o", "out", "--set", "fusion=lab.brightest", "--workers", 2)
    assert "plugin broken failed" in done.stderr
    listed = cli("list").stdout
    assert "lab.brightest  (from good)" in listed and "broken: ModuleNotFoundError" in listed


def test_two_plugins_that_claim_one_name_are_both_named(cli, install):
    install("one", "lab", BRIGHTEST)
    install("two", "lab", BRIGHTEST)
    done = cli("check", "itti", "--set", "fusion=lab.brightest", status=2)
    assert "claimed by both one and two" in done.stderr


def test_a_graph_built_in_python_is_checked_saved_and_drawn():
    graph = tectum.Graph("Mine.", extends="itti")
    graph.add("fusion", "fusion.iterative", iterations=3)
    graph.save("g.yaml")
    expected = tectum.load("itti", {"fusion": "fusion.iterative", "fusion.iterations": 3})(spot())
    assert np.array_equal(tectum.load("g.yaml")(spot())["saliency"], expected["saliency"])
    assert "<svg" in graph._repr_svg_() and "<svg" in tectum.load("collins")._repr_svg_()
    graph.add("blur", "maps.blur", sigma=-1)
    with pytest.raises(tectum.GraphError, match=r"graph\.nodes\.blur: blur\.sigma is -1"):
        graph.save("g.yaml")


def test_a_miswritten_node_is_explained():
    @node("cell.untyped")
    def untyped(maps: Maps, gain=2) -> Map: ...

    with pytest.raises(tectum.GraphError, match='"gain" must be a single parameter with a type'):
        tectum.load("itti", {"fusion": untyped})
    del tectum.graph.nodes.DEFINED[__name__, "cell.untyped"]


@pytest.mark.parametrize("base", ["itti", "burlone-saliency", "burlone-novelty"])
def test_new_graph_writes_a_variant_whose_lines_can_be_uncommented(cli, base):
    cli("new", "graph", "mine", "--from", base)
    Path("all.yaml").write_text(Path("mine.yaml").read_text().replace("\n  # ", "\n  "))
    for file in ("mine.yaml", "all.yaml"):
        assert (
            tectum.load(file).graph.to_data()["nodes"] == tectum.load(base).graph.to_data()["nodes"]
        )
    assert "exists already" in cli("new", "graph", "mine", "--from", base, status=2).stderr


@pytest.mark.parametrize("plugins", [[], ["mine.py"]])
def test_an_imported_module_gives_its_nodes_and_its_writers(write, pictures, plugins):
    write(
        "mine.py",
        """
        import tectum

        class Width(int): ...

        @tectum.node("mine.width")
        def width(image: tectum.Image) -> Width:
            return Width(image.shape[1])

        @tectum.hook
        def tectum_writers():
            return [tectum.Writer(Width, ".txt", lambda path, n, _: path.write_text(str(n)))]
        """,
    )
    write(
        "g.yaml",
        """
        version: 1
        inputs: {image: Image}
        nodes: {width: {use: mine.width, in: {image: image}}}
        outputs: {width: width}
        """,
    )
    script = f"import mine, tectum; tectum.run('g.yaml', 'in', 'out', plugins={plugins})"
    subprocess.run([sys.executable, "-c", script], check=True)
    assert Path("out/width/2.txt").read_text() == "160"


def test_a_class_may_take_its_parameters_in_its_own_init():
    @node("lab.filled")
    class Filled:
        def __init__(self, level: float = 0.25):
            self.level = level

        def __call__(self, image: Image) -> float:
            return self.level

    graph = tectum.Graph()
    graph.output(level=graph.add("fill", Filled, {"image": graph.input("image", Image)}))
    assert tectum.load(graph)(spot())["level"] == 0.25
    assert tectum.load(graph, {"fill.level": 2})(spot())["level"] == 2


@pytest.mark.parametrize(("use", "advice"), [("absent.node", "--plugin"), ("part", '"part.yaml"')])
def test_an_unknown_name_points_to_the_plugin_or_file_that_was_meant(write, use, advice):
    write("part.yaml", "version: 1\nextends: itti")
    with pytest.raises(tectum.UsageError, match=advice):
        tectum.load("itti", {"fusion": use})
