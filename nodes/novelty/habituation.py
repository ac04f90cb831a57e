"""How used each tile is to what it sees (Burlone 2006, Eq. 13 and 15)."""

from dataclasses import field
from typing import NamedTuple

import numpy as np

from tectum import Clock, Curve, Fraction, Map, Positive, node
from tectum.nodes.novelty.pools import Exposure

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
