import shutil
from pathlib import Path

import numpy as np
import pytest

import tectum
from scenes import Pass, save_video, traffic

RELEASED = Path(__file__).parent.parent / "released/0.1.0"


def road(seconds, *others):
    cars = [
        Pass(t, speed=0.3 + 0.02 * np.sin(7 * t), size=0.1) for t in np.arange(-2, seconds, 2.5)
    ]
    return traffic([*cars, *others], seconds, size=(240, 180))


def events(graph, frames, **options):
    stream = tectum.load(graph, **options).stream(frames, fps=10)
    list(stream)
    return stream.results["events"]


def parameters(graph):
    return {name: node.parameters for name, node in tectum.load(graph).graph.nodes.items()}


def test_an_old_memory_still_knows_the_traffic_and_the_lawn():
    memory = {"memory": RELEASED / "road.npz", "frozen": True}
    assert not events("novelty", road(6), **memory)
    (event,) = events("novelty", road(8, Pass(2, y=0.2, size=0.1)), **memory)
    assert event.reasons[0].startswith("Went where none of")


def test_an_old_memory_goes_on_learning_and_is_kept_as_it_was():
    shutil.copy(RELEASED / "road.npz", "road.npz")
    clip = save_video("more.mp4", road(6), 10)
    assert not tectum.run("novelty", clip, "out", memory="road.npz").inputs[0].events
    assert Path("road.before-upgrade.npz").read_bytes() == (RELEASED / "road.npz").read_bytes()
    assert not events("novelty", road(6), memory="road.npz", frozen=True)


def test_a_graph_that_spells_out_the_old_model_keeps_its_settings():
    found = parameters(RELEASED / "spelled-out.yaml")
    assert found["customs"]["forget"] == 600
    assert found["events"] == {"sensitivity": 0.9, "min_length": 1, "gap": 1.5}
    assert found["zones"]["ignore"] == (((0, 0), (1, 0), (1, 0.3), (0, 0.3)),)
    assert found["background"] == parameters("novelty")["background"]
    assert len(events(RELEASED / "spelled-out.yaml", traffic([Pass(1)], 7))) == 1
    assert not events(RELEASED / "spelled-out.yaml", traffic([Pass(1, y=0.15)], 7))


def test_a_stage_that_was_swapped_stays_swapped():
    types = {node.type.name for node in tectum.load(RELEASED / "directional.yaml").graph.stages()}
    assert "motion.directional" in types and "motion.flow" not in types
    assert len(events(RELEASED / "directional.yaml", traffic([Pass(1)], 7))) == 1


def test_settings_of_stages_that_have_gone_are_left_out_with_a_warning():
    nodes = {
        "habituation": {"with": {"rate": 9}},
        "customs": {"with": {"warm_up": 5, "forget": 60}},
    }
    with pytest.warns(UserWarning, match="no longer has habituation, customs.warm_up"):
        found = parameters({"version": 1, "extends": "novelty", "nodes": nodes})
    assert found["customs"]["forget"] == 60


@pytest.mark.parametrize("graph", ["my-novelty.yaml", "saved-variant.yaml"])
def test_the_released_walkway_memory_tells_the_cart_from_the_walkers(shared, graph):
    released, ped2 = shared / "released/0.1.0", shared / "data/novelty/ped2"
    clips = [ped2 / "test/04.mp4", ped2 / "train/03.mp4"]
    memory = {"memory": released / "walkway-novelty.npz", "frozen": True}
    cart, walkers = tectum.run(released / graph, clips, "out", clips=0, **memory).inputs
    assert cart.events and not walkers.events
