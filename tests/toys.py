"""Small nodes for testing the machinery."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tectum import (
    Caveats,
    Clock,
    Fraction,
    Image,
    Lazy,
    Map,
    Maps,
    Memory,
    Visit,
    Visits,
    node,
    thumbnail,
    to_grey,
)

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


@dataclass(frozen=True, eq=False)
class Sighting:
    level: float
    row: np.ndarray


@node("toy.observe")
def observe(image: Image, *, gain: float = 1) -> Sighting:
    CALLS["observe"] += 1
    return Sighting(gain * float(image.mean()), image[0].copy())


class Verdict(NamedTuple):
    deviation: float
    hindsight: bool


class Worst(NamedTuple):
    worst: float


@node("toy.judge")
class Judge:
    """How far the level is from the mean of those that it has learned."""

    memory: Memory
    _worst: float = field(default=0, init=False)

    def __call__(self, sighting: Sighting) -> Verdict:
        sums = self.memory.array("sums", (2,))
        if not self.memory.frozen:
            sums += (sighting.level, 1)
        deviation = sighting.level - float(sums[0] / max(sums[1], 1))
        self._worst = max(self._worst, abs(deviation))
        return Verdict(deviation, self.memory.hindsight)

    def end_input(self) -> Worst:
        return Worst(self._worst)


class Closed(NamedTuple):
    closed: Visits


class Activity(NamedTuple):
    activity: Visits
    doubts: Caveats


@node("toy.visits")
class EverySecond:
    """A visit for each second, and a caveat if there are under two."""

    _second: int = field(default=0, init=False)
    _visits: list = field(default_factory=list, init=False)

    def __call__(self, clock: Clock) -> Closed:
        closed = [self._visit()] if clock.time >= self._second + 1 else []
        self._second += len(closed)
        self._visits += [] if clock.live else closed
        return Closed(closed)

    def end_input(self) -> Activity:
        doubts = [] if self._second else ["It is too short to judge."]
        return Activity([self._visit(), *self._visits], doubts)

    def _visit(self):
        start, crop = self._second, thumbnail(frames(90)[0], (0, 0, 1, 1), 32)
        path = ((start, (0, 0.5, 0.25, 1)), (start + 1, (0.25, 0.25, 0.5, 0.75)))
        return Visit(start + 1, start, start + 1, 0.5, path, "person", crop)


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
