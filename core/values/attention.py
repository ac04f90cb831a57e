"""Where attention goes, and what it was read from."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tectum.values.arrays import Floats, Image, Maps, finite_fault, resize, to_unit_range
from tectum.values.painting import PALETTE, outline


@dataclass(frozen=True, eq=False)
class ScanPath:
    """The places that are fixated, one after another."""

    points: NDArray[np.float64]  # (n, 2): x and y, in order
    saliency: NDArray[np.float64]  # (n,), from 0 to 1
    reach: NDArray[np.float64]  # the radius of the focus, in x and in y

    def in_pixels(self, width: int, height: int) -> Self:
        return replace(
            self, points=self.points * (width, height), reach=self.reach * (width, height)
        )

    def rows(self) -> list[list[float]]:
        table = np.c_[self.points.round(1), self.saliency.round(4)].tolist()
        return [[order, *row] for order, row in enumerate(table, 1)]

    def draw(self, canvas: Image) -> None:
        turn = np.linspace(0, 2 * np.pi, 40)
        circle = 0.5 * self.reach * np.c_[np.cos(turn), np.sin(turn)]
        if len(self.points) > 1:
            outline(canvas, self.points, PALETTE[-1], closed=False)
        for order, point in enumerate(self.points, 1):
            outline(canvas, point + circle, PALETTE[0], str(order))


@dataclass(frozen=True, eq=False)
class Network:
    """One hidden layer of rectified units. It gives the log of how likely a place is to be seen."""

    names: tuple[str, ...]  # of the maps that it reads
    mean: Floats  # of each feature
    weights: Floats  # (features, units), for features less their mean
    bias: Floats
    output: Floats
    #: Stands for the backbone whose channels are the last features, if there is one.
    backbone: str = ""

    def __call__(self, features: Floats, rest: Floats | None = None) -> Floats:
        """`features` is (features, places). If there are more, `rest` has their weighted sums."""
        hidden = self.weights[: len(features)].T @ features
        if rest is not None:
            hidden += rest
        hidden += (self.bias - self.mean @ self.weights)[:, None]
        return np.asarray(self.output @ np.maximum(hidden, 0, out=hidden), np.float32)

    def arrays(self) -> dict[str, Floats]:
        return {name: getattr(self, name) for name in ("mean", "weights", "bias", "output")}


@dataclass(frozen=True, eq=False)
class Density:
    """The probability that a fixation falls on each pixel. It adds up to 1, and is nowhere 0."""

    values: Floats

    def fault(self) -> str | None:
        return finite_fault(self, "values")

    def in_pixels(self, width: int, height: int) -> Self:
        values = resize(self.values, (height, width))
        return replace(self, values=values / np.float32(values.sum(dtype=np.float64)))


@dataclass(frozen=True, eq=False)
class Evidence:
    """The maps that a map was read from."""

    maps: Maps
    _explain: Callable[[Maps], Maps] | None = field(default=None, repr=False)

    def panels(self) -> Maps:
        """For the report: what each channel added. It is worked out only when it is asked for."""
        if self._explain:
            return self._explain(self.maps)
        return {name: to_unit_range(values) for name, values in self.maps.items()}


@dataclass(frozen=True)
class Match:
    """What an associative memory makes of one place. Places are fractions of the frame."""

    x: float
    y: float
    radius: float  # of the longest side
    label: str | None  # None if it is nothing that was taught
    r2: float


class Matches(tuple[Match, ...]):
    """Best first. It is empty if nothing has been taught."""
