"""Small nodes for testing the machinery."""

from collections import Counter
from dataclasses import field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tectum import Clock, Fraction, Image, Lazy, Map, Maps, Memory, node, to_grey

CALLS = Counter()


@node("toy.constant")
def constant(*, value: float = 1) -> float:
    CALLS["constant"] += 1
    return value


@node("toy.level")
def level(image: Image) -> float:
    CALLS["level"] += 1
    return float(image.mean())


@node("toy.scale")
def scale(value: float, *, gain: float = 2, share: Fraction = 1) -> float:
    CALLS["scale"] += 1
    return value * gain * share


@node("toy.add")
def add(a: float, b: float | None = None) -> float:
    return a + (b or 0)


class Halves(NamedTuple):
    low: float
    high: float


@node("toy.split")
def split(value: float) -> Halves:
    return Halves(value - 1, value + 1)


@node("toy.choose")
def choose(value: float, dark: Lazy[float], bright: Lazy[float]) -> float:
    return bright() if value > 100 else dark()


@node("toy.read")
def read(*, file: Path) -> float:
    return float(file.read_text())


@node("toy.map")
def as_map(image: Image, *, gain: float = 1) -> Map:
    return to_grey(image).astype(np.float32) * gain


@node("toy.total")
def total(maps: Maps) -> Map:
    return sum(maps.values())


@node("toy.wrong")
def wrong(image: Image) -> Map:
    return image.astype(float)


@node("toy.fail")
def fail(clock: Clock, *, frame: int = 3) -> float:
    return 1 / (clock.frame - frame)


class Totals(NamedTuple):
    of_input: float


class Grand(NamedTuple):
    of_run: float


@node("toy.count")
class Count:
    """Counts its calls."""

    step: float = 1
    _seen: float = field(default=0, init=False)

    def __call__(self, value: float) -> float:
        self._seen += self.step
        return self._seen

    def end_input(self) -> Totals:
        return Totals(self._seen)


@node("toy.gather")
class Gather:
    _sum: float = field(default=0, init=False)

    def __call__(self, value: float) -> None:
        self._sum += value

    def end_run(self) -> Grand:
        return Grand(self._sum)


@node("toy.learn")
class Learn:
    memory: Memory

    def __call__(self, value: float) -> float:
        seen = self.memory.array("seen", (1,))
        seen += 0 if self.memory.frozen else 1
        return float(seen[0])


def graph(outputs, **nodes):
    """Nodes are given as (type, wires) or (type, wires, parameters)."""
    return {
        "inputs": {"image": "Image"},
        "nodes": {
            name: dict(zip(("use", "in", "with"), parts, strict=False))
            for name, parts in {"level": ("toy.level", {"image": "image"}), **nodes}.items()
        },
        "outputs": outputs,
    }


def frames(*levels):
    return [np.full((8, 8), value, np.uint8) for value in levels]
