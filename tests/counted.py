"""Nodes that count their calls, to show what a cache spares."""

from collections import Counter
from dataclasses import field

import numpy as np

import tectum
from tectum import Clock, Image, Map, Origin, node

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


def still(first="reused.grey"):
    graph = tectum.Graph()
    values = graph.add("grey", first, {"image": graph.input("image", Image)})
    fused = graph.add("fusion", "fusion.sum", {"maps": [values]})
    graph.output(saliency=graph.add("blur", "maps.blur", {"values": fused}))
    return graph


@node("reused.beside")
def beside(image: Image, origin: Origin) -> Map:
    return grey(image)
