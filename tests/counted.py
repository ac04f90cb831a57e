"""Nodes that count their calls, to show what a cache spares."""

from collections import Counter
from dataclasses import field

import numpy as np

import tectum
from tectum import Clock, Image, Map, Origin, Truth, node
from tectum.nodes.maps.shaping import blur

CALLS = Counter()


@node("reused.grey")
def grey(image: Image, *, power: float = 1) -> Map:
    CALLS["grey"] += 1
    return image.mean(axis=2, dtype=np.float32) ** power


@node("reused.sum")
class Sum:
    """Gives the same array at every frame, changed in place."""

    _total: Map | None = field(default=None, init=False)

    def __call__(self, values: Map, clock: Clock) -> Map:
        if self._total is None:
            self._total = np.zeros_like(values)
        self._total += values * (1 + clock.last)
        return self._total


@node("reused.level")
def level(values: Map, *, gain: float = 1) -> float:
    return gain * float(values.std())


def still(first="reused.grey", last="maps.blur"):
    graph = tectum.Graph()
    values = graph.add("grey", first, {"image": graph.input("image", Image)})
    fused = graph.add("fusion", "fusion.sum", {"maps": [values]})
    graph.output(saliency=graph.add("blur", last, {"values": fused}))
    return graph


@node("reused.beside")
def beside(image: Image, origin: Origin) -> Map:
    return grey(image)


@node("reused.moved")
def move(values: Map, *, pixels: int = 0, sigma: float = 0.03) -> Map:
    CALLS["moved"] += 1
    if pixels > 50:
        raise ValueError("that is too far")
    return blur(np.roll(np.abs(values - np.median(values)), pixels, axis=1), sigma=sigma)


def moved():
    return still(last="reused.moved")


@node("reused.peaked")
def peaked(saliency: Map, truth: Truth) -> float:
    return -float(np.abs(saliency - np.median(saliency)).mean())
