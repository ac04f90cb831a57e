"""How used each tile is to what it sees (Burlone 2006, Eq. 13 and 15)."""

import math
from dataclasses import field
from typing import NamedTuple

import numpy as np

from tectum import Clock, Curve, Exposure, Fraction, Map, Memory, Positive, Seconds, node, resize

SNAPSHOTS = 800


class Habituation(NamedTuple):
    habituation: Map
    novelty: Map  # 1 - habituation in the tiles that the exposure speaks of, else 0


def _merge_ratio(exposure: Exposure) -> Map:
    """Merges over frames since creation; 0 at creation."""
    return np.asarray(exposure.merged / np.maximum(exposure.age, 1e-6), np.float32)


def _with_novelty(exposure: Exposure, level: Map) -> Habituation:
    return Habituation(level * exposure.present, (1 - level) * exposure.present)


@node("novelty.habituation")
def habituation(exposure: Exposure, *, rate: Positive = 90.0) -> Habituation:
    """tanh(rate x merges / (2 x frames)): Eq. 15, turned so that it rises from 0 to 1.

    At the default rate, a quarter-second pass every 10 s reaches 0.8.
    """
    return _with_novelty(exposure, np.tanh(_merge_ratio(exposure) * np.float32(rate / 2)))


@node("novelty.sigmoid_habituation")
def sigmoid_habituation(exposure: Exposure, *, time_scale: Seconds = 60.0) -> Habituation:
    """VENUS's curve, Eq. 13: full after a sighting, then fading, the slower the more was merged.

    The printed H is doubled, to start from 1, and its t is idle time over `time_scale`.
    """
    decay = (1 - _merge_ratio(exposure)) * exposure.idle / np.float32(time_scale)
    return _with_novelty(exposure, (1 - np.tanh(decay / 2)) * (exposure.age > 0))


@node("novelty.running_average")
class RunningAverage:
    """VENUS's still habituation, Eq. 12: the average of earlier maps, and what exceeds it.

    The default `time` is a weight of 0.98 at 29.97 frames a second.
    """

    time: Seconds = 1.65
    memory: Memory

    def __call__(self, saliency: Map, clock: Clock) -> Habituation:
        seen = "average" in self.memory
        average = self.memory.array("average", saliency.shape, np.float32)
        if not seen:
            average[:] = saliency
        result = Habituation(average.copy(), np.maximum(saliency - average, 0))
        if not self.memory.frozen:
            average += -math.expm1(-clock.dt / self.time) * (saliency - average)
        return result


@node("novelty.combine")
def combine(motion: Map, still: Map, *, still_weight: Fraction = 0.5) -> Map:
    """Motion novelty plus a share of still novelty, up to 1, on the motion's tiles."""
    return np.minimum(motion + np.float32(still_weight) * resize(still, motion.shape), 1)


@node("novelty.mean")
def mean(novelty: Map) -> float:
    """The summed novelty of the moving tiles, over the number of tiles."""
    return float(novelty.sum()) / novelty.size


@node("novelty.curve")
class TileCurve:
    """A tile's value over the input (Fig. 25): that `at` (x, y), or the highest on average."""

    at: tuple[Fraction, Fraction] | None = None
    _history: list[tuple[float, Map]] = field(default_factory=list, init=False)
    _spacing: float = field(default=0.05, init=False)

    def __call__(self, values: Map, clock: Clock) -> None:
        if not self._history or clock.time >= self._history[-1][0] + self._spacing:
            self._history.append((clock.time, values))
        if len(self._history) > SNAPSHOTS:
            self._history, self._spacing = self._history[::2], 2 * self._spacing

    def end_input(self) -> Curve:
        times, maps = map(np.array, zip(*self._history, strict=True))
        rows, columns = maps.shape[1:]
        row, column = np.unravel_index(maps.sum(axis=0).argmax(), (rows, columns))
        if self.at is not None:
            row = np.minimum(int(self.at[1] * rows), rows - 1)
            column = np.minimum(int(self.at[0] * columns), columns - 1)
        place = f"the tile at x = {(column + 0.5) / columns:.2f}, y = {(row + 0.5) / rows:.2f}"
        return Curve(place, times, maps[:, row, column].astype(np.float64))
