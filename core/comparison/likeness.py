"""How far variants agree on one input, and a picture of where they agree least."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tectum.comparison.variants import Variant
from tectum.media.footage import Frame
from tectum.values.arrays import Image, ImageOptions, Map, Size, resize, to_unit_range
from tectum.values.kinds import FLOAT, MAP, MASK
from tectum.values.peaks import Peaks

SIDE = 200
EVERY = 10  # frames


@dataclass
class Glimpse:
    """The variants side by side on one input. Keys are variant indices."""

    #: Correlations between the variants; NaN for those that have nothing to show.
    agreement: NDArray[np.float64]
    picture: Image | None = None
    time: float = 0
    maps: dict[int, Map] = field(default_factory=dict)
    series: dict[int, list[tuple[float, float]]] = field(default_factory=dict)

    @property
    def discord(self) -> float:
        known = self.agreement[np.isfinite(self.agreement)]
        return float(1 - known.mean()) if len(known) else 0.0


class Onlooker:
    """Follows the variants' numbers if all have one, or else their maps or masks."""

    def __init__(self, variants: Sequence[Variant], size: Size, rate: float) -> None:
        own = [variant for variant in variants if not variant.baseline]
        numbers = {v.index: name for v in own if (name := v.output(FLOAT))}
        arrays = {v.index: name for v in own if (name := v.output(MAP) or v.output(MASK))}
        self._numbers = numbers if len(numbers) == len(own) else {}
        self._arrays = {} if self._numbers else arrays
        self._peaks = {index: Peaks(1 / rate) for index in self._numbers}
        self._size, self._count = ImageOptions(size=SIDE).fit(size), len(variants)
        self._products = np.zeros((len(arrays),) * 2)
        self._most, self._glimpse = -1.0, Glimpse(np.zeros(0))

    def add(self, frame: Frame, values: Mapping[str, Any]) -> None:
        for index, name in self._numbers.items():
            if name in values:
                self._peaks[index].add(frame.time, values[name])
        if (
            frame.index % EVERY
            or not self._arrays
            or any(n not in values for n in self._arrays.values())
        ):
            return
        maps = {i: self._small(values[name]) for i, name in self._arrays.items()}
        stack = np.array([one.ravel() for one in maps.values()])
        if (spread := float(stack.var(axis=0).mean())) > self._most:
            picture = frame.render(self._size, False)
            self._most, self._glimpse = spread, Glimpse(np.zeros(0), picture, frame.time, maps)
        self._products += _products(stack)

    def end(self) -> Glimpse:
        glimpse, products = self._glimpse, self._products
        glimpse.series = {index: peaks.points() for index, peaks in self._peaks.items()}
        if glimpse.series:
            length = min(map(len, glimpse.series.values()))
            products = _products(
                np.array([[v for _, v in s[:length]] for s in glimpse.series.values()])
            )
        indices, sizes = list(self._numbers or self._arrays), np.sqrt(np.diag(products))
        glimpse.agreement = np.full((self._count,) * 2, np.nan)
        glimpse.agreement[np.ix_(indices, indices)] = products / np.outer(sizes, sizes).clip(1e-30)
        return glimpse

    def _small(self, values: Any) -> Map:
        return to_unit_range(resize(values.astype(np.float32), self._size[::-1]))


def _products(rows: NDArray[Any]) -> NDArray[np.float64]:
    centred = rows - rows.sum(axis=1, keepdims=True) / max(rows.shape[1], 1)
    return np.asarray(centred @ centred.T, np.float64)
