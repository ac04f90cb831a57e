import shutil
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest

import tectum
import toys
from scenes import save_picture, spot
from tectum import Clock, Image, Map, Origin, Truth, node
from tectum.graph.registry import registry
from tectum.testing import check_node

LOADS, SEEN = [], set()


@tectum.once
def weights(file: Path) -> float:
    LOADS.append(file.name)
    return float(file.read_text())


@node("author.heavy")
class Heavy:
    file: Path

    def __call__(self, image: Image) -> float:
        return weights(self.file)


@node("author.named")
def named(value: float, origin: Origin) -> float:
    SEEN.add(origin)
    return float(len(origin.name))


@node("author.hour")
def hour(clock: Clock) -> float:
    return clock.wall_clock.hour + clock.wall_clock.second / 100


def test_something_heavy_is_loaded_once_and_again_when_its_file_changes(write):
    for number in range(5):
        save_picture(f"in/{number}.png", spot(0.1 * number))
    graph = toys.graph({"x": "x"}, x=("author.heavy", {"image": "image"}, {"file": "w.txt"}))
    write("w.txt", "1")
    assert tectum.run(graph, "in", "out").ok and LOADS == ["w.txt"]
    write("w.txt", "22")
    assert tectum.load(graph)(spot())["x"] == 22 and len(LOADS) == 2


def test_a_still_node_is_told_each_pictures_name_and_time():
    graph = toys.graph({"x": "x"}, x=("author.named", {"value": "level"}))
    pictures = [save_picture(f"in/{name}.png", spot()) for name in ("a", "20260314_030000")]
    SEEN.clear()
    assert len(tectum.run(graph, "in", "out").inputs) == 2
    started = datetime(2026, 3, 14, 3).astimezone()
    assert {Origin("a", "in/a.png"), Origin(pictures[1].stem, str(pictures[1]), started)} == SEEN
    model = tectum.load(graph)
    assert (model(pictures[0])["x"], model(spot())["x"]) == (1, 0)


@pytest.mark.parametrize("kept", ["level", "name"])
def test_results_that_depend_on_a_name_follow_it_on_either_side_of_a_kept_wire(clip, kept):
    nodes = {"name": ("author.named", {"value": "level"}), "hour": ("author.hour",)}
    graph = toys.graph({"x": "x"}, **nodes, x=("toy.add", {"a": "name", "b": "hour"}))
    file = Path(shutil.copy(clip, "clip.mp4"))
    for name in ("20260314_030000", "door_20260314_030000"):
        file = file.rename(f"{name}.mp4")
        assert tectum.run(graph | {"keep": {"kept": kept}}, file, "out").ok
        last = Path(f"out/x/{name}.csv").read_text().split(",")[-1]
        assert float(last) == pytest.approx(len(name) + 3.11)


def test_check_node_catches_fixations_that_are_taken_for_pixels():
    @node("author.pixels")
    def as_pixels(saliency: Map, truth: Truth) -> float:
        x, y = truth.fixations.astype(int).T
        return float(
            saliency[y.clip(max=len(saliency) - 1), x.clip(max=saliency.shape[1] - 1)].mean()
        )

    @node("author.fractions")
    def as_fractions(saliency: Map, truth: Truth) -> float:
        x, y = (truth.fixations * saliency.shape[::-1]).astype(int).T
        return float(saliency[y, x].mean())

    check_node(as_fractions)
    with pytest.raises(AssertionError, match="they are fractions"):
        check_node(as_pixels)


def test_raw_values_are_those_on_the_wire():
    graph = toys.graph({"map": "map"}, map=("toy.map", {"image": "image"}, {"gain": 2}))
    raw = tectum.load(graph, {"image.size": 40}, raw=True)(spot())["map"]
    assert raw.shape == (30, 40) and 100 < raw.max() <= 510
    path = tectum.load("itti", save=["scanpath"], raw=True)(spot())["scanpath"]
    assert np.allclose(path.points[0], (0.3, 0.6), atol=0.08)


FAULTY = """
import tectum
def helper():
    return 1 / 0
@tectum.node("faulty.level")
class Level:
    early: bool = False
    def __post_init__(self):
        if self.early:
            helper()
    def __call__(self, values: tectum.Map) -> tectum.Map:
        return helper()
"""


@pytest.mark.parametrize(
    ("ending", "setting", "status"),
    [("", "blur.early=false", 1), ("", "blur.early=true", 2), ("helper()", "blur.early=false", 2)],
    ids=["call", "set-up", "import"],
)
def test_a_plugins_traceback_shows_its_own_frames_and_no_others(
    cli, write, ending, setting, status
):
    options = ["--plugin", write("p.py", FAULTY + ending), "--set", "blur=faulty.level"]
    arguments = ["itti", save_picture("a.png", spot()), "-o", "out", *options, "--set", setting]
    said = cli("run", *arguments, status=status).stderr
    frames = [line for line in said.splitlines() if line.startswith('  File "')]
    assert len(frames) == 2 and all("p.py" in line for line in frames) and "1 / 0" in said


def test_run_takes_a_loaded_model_with_its_settings_and_memory(clip):
    picture = save_picture("a.png", spot())
    model = tectum.load("itti", {"blur.sigma": 0.1})
    tectum.run(model, picture, "a", {"image.size": 100})
    tectum.run("itti", picture, "b", {"blur.sigma": 0.1, "image.size": 100})
    assert Path("a/saliency/a.png").read_bytes() == Path("b/saliency/a.png").read_bytes()
    learner = tectum.load(
        toys.graph({"n": "n"}, n=("toy.learn", {"value": "level"})), memory="m.npz"
    )
    tectum.run(learner, picture, "c")
    assert learner(spot())["n"] == 2


def test_every_type_of_a_built_in_node_is_public():
    contracts = [offer.item.contract for offer in registry.nodes() if offer.origin == "tectum"]
    kinds = {port.kind for contract in contracts for port in contract.ports.values()}
    kinds |= {kind for contract in contracts for kind in contract.outputs.values()}
    assert {kind.name for kind in kinds} - set(tectum.__all__) == {"float", "int", "bool"}
