from typing import ClassVar

import numpy as np
import pytest

from tectum import Image, Map, Memory, node
from tectum.graph.registry import registry
from tectum.testing import check_node

BUILT_IN = [offer.name for offer in registry.nodes() if offer.origin == "tectum"]


@pytest.mark.parametrize("name", [name for name in BUILT_IN if not name.startswith("deep.")])
def test_every_built_in_node_keeps_the_contract(name, write):
    needs = {"track.detections": {"file": write("det.txt", "1,-1,5,5,9,9,0.9")}}
    needs["ica.learn"] = {"components": 3}
    if name.startswith("results."):
        needs[name] = {"folder": write("saved/sample.json", "[]").parent}
        write("saved/sample.txt", "1,1,5,5,9,9" if "tracks" in name else "1\n" * 12)
        if name != "results.scores":
            np.save("saved/sample.npy", np.ones((4, 4)))
    assert check_node(name, **needs.get(name, {})) is None


@node("bad.type")
def wrong_type(values: Map) -> Map:
    return values.astype(float)


@node("bad.mutates")
def mutates(image: Image) -> Image:
    image += 1
    return image


@node("bad.random")
def random(values: Map) -> float:
    return np.random.default_rng().random()


@node("bad.flat")
def flat(values: Map) -> Map:
    return (values - values.min()) / np.ptp(values)


@node("bad.tiny")
def tiny(values: Map) -> float:
    return float(values[10, 10])


@node("bad.shares")
class Shares:
    seen: ClassVar[list] = []

    def __post_init__(self):
        self.seen.clear()

    def __call__(self, value: float) -> int:
        self.seen.append(value)
        return len(self.seen)


@node("bad.reuses")
class Reuses:
    def __call__(self, values: Map) -> Map:
        self.total = getattr(self, "total", values * 0)
        self.total += values
        return self.total


@node("bad.memory")
class Unsavable:
    memory: Memory

    def __call__(self, value: float) -> None:
        self.memory["model"] = {"last": value}


@node("bad.thaws")
class Thaws:
    memory: Memory

    def __call__(self, value: float) -> None:
        self.memory.array("count", (1,))[0] += 1


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (wrong_type, "float64"),
        (mutates, "changes its inputs"),
        (random, "other results the second time"),
        (flat, "on flat inputs.*NaN"),
        (tiny, "on tiny inputs.*IndexError"),
        (Shares, "share state"),
        (Reuses, "gave at an earlier frame"),
        (Unsavable, "cannot be saved"),
        (Thaws, "learns while its memory is frozen"),
    ],
)
def test_each_breach_is_found(bad, reason):
    with pytest.raises(AssertionError, match=reason):
        check_node(bad)
