from pathlib import Path

import numpy as np
import pytest

import tectum
import toys
from scenes import save_video, traffic
from tectum.graph.registry import registry

PLUGIN = """
import tectum

SEEN = []

@tectum.hook
def tectum_upgrade_graph(data):
    SEEN.append(data)
    retired = [node for node in data.get("nodes", {}).values() if node.get("use") == "toy.retired"]
    for node in retired:
        node["use"] = "toy.scale"
    return data if retired else None

@tectum.hook
def tectum_upgrade_memory(stored, wanted):
    if stored.nodes == {"old": "toy.learn"}:
        return tectum.StoredMemory({"new": "toy.learn"}, {"new": stored.arrays["old"]})
"""


@pytest.fixture
def plugin(write):
    path = write("upgrades.py", PLUGIN).resolve()
    registry.add_file(path)
    yield registry.files[path]
    registry._forget(registry.files.pop(path).__name__)


def learner(name, size):
    graph = toys.graph({"x": name}, tick=("toy.fail",), **{name: ("toy.learn", {"value": "level"})})
    return graph | {"inputs": {"image": {"type": "Image", "size": size}}}


def test_a_plugin_rewrites_a_graph_but_not_the_callers_data(plugin):
    graph = toys.graph({"x": "x"}, x=("toy.retired", {"value": "level"}))
    assert tectum.load(graph)(toys.frames(4)[0]) == {"x": 8}
    assert graph["nodes"]["x"]["use"] == "toy.retired"


def test_built_in_graphs_are_not_passed(plugin):
    tectum.load({"extends": "itti"})
    assert plugin.SEEN == [{"extends": "itti"}]


def test_a_rewritten_file_keeps_its_line_numbers(plugin, write):
    text = "inputs: {v: float}\nnodes:\n  x:\n    use: toy.retired\n    in: {value: w}\n"
    with pytest.raises(tectum.GraphError, match=r'g.yaml:5: there is no node or input "w"'):
        tectum.load(write("g.yaml", text + "outputs: {x: x}"))


def test_a_hook_that_fails_leaves_the_usual_message(plugin):
    with pytest.warns(match="AttributeError"), pytest.raises(tectum.GraphError, match="a mapping"):
        tectum.load({"nodes": {"x": 3}})


def test_an_upgraded_memory_keeps_what_it_knew_and_the_old_file(plugin, clip):
    tectum.run(learner("old", 64), clip, "out", memory="m.npz")
    old, before = Path("m.npz").read_bytes(), tectum.read_archive(Path("m.npz"), "memory", 1)[0]
    new, more = learner("new", 32), save_video("more.mp4", traffic([], 1), 10)
    wide = save_video("wide.mp4", traffic([], 1, size=(320, 180)), 10)
    assert tectum.run(new, more, "out", memory="m.npz", frozen=True).ok
    assert "aspect ratio" in tectum.run(new, wide, "out", memory="m.npz").inputs[0].message
    assert Path("m.npz").read_bytes() == old and len(list(Path().glob("*.npz"))) == 1

    Path("m.before-upgrade.npz").write_text("mine")
    with pytest.warns(match="has learned 1 of the inputs"):
        assert tectum.run(new, [clip, more], "out", memory="m.npz").ok
    header, arrays = tectum.read_archive(Path("m.npz"), "memory", 1)
    assert header["id"] == before["id"] and np.array_equal(arrays["new:seen"], [130])
    assert Path("m.before-upgrade.npz").read_text() == "mine"
    assert Path("m.before-upgrade-2.npz").read_bytes() == old


def test_a_memory_that_no_plugin_can_make_fit_is_refused(plugin, clip):
    tectum.run(learner("old", 64), clip, "out", memory="m.npz")
    with pytest.raises(tectum.MemoryFileError, match='memory of "old"'):
        tectum.load(learner("other", 64), memory="m.npz")
