"""Lays out line charts. `templates/parts.html.jinja` draws them as SVG."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

Points = Sequence[Sequence[float]]
LEFT, TOP, RIGHT, BOTTOM = 58, 10, 24, 38
CLOCK_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200, 86400)


def timecode(seconds: float, decimals: int = 1) -> str:
    minutes, rest = divmod(round(seconds, decimals), 60)
    width = 3 + decimals if decimals else 2
    return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{rest:0{width}.{decimals}f}"


@dataclass
class Chart:
    lines: Mapping[str, Points]
    x_label: str = "time"
    y_label: str = ""
    width: int = 1000
    height: int = 190
    #: Draw each series' points as labelled dots, not as a line.
    dots: bool = False
    x_most: float = 0
    #: Values of x with their labels, in place of round ones.
    ticks: Sequence[tuple[float, str]] = ()
    #: Stretches of x that are shaded.
    ranges: Points = ()

    def __post_init__(self) -> None:
        every = np.array([point for line in self.lines.values() for point in line] or [(0, 0)])
        self.x_most = max(self.x_most, float(every[:, 0].max()) * (1.15 if self.dots else 1)) or 1
        low, high = float(every[:, 1].min()), float(every[:, 1].max())
        margin = 0.1 * (high - low or 1)
        self.y_least = low - margin if self.dots else min(0, low)
        self.y_most = high + margin / 2

    def x(self, value: float) -> float:
        return round(LEFT + value / self.x_most * (self.width - LEFT - RIGHT), 1)

    def y(self, value: float) -> float:
        share = (value - self.y_least) / (self.y_most - self.y_least or 1)
        return round(self.height - BOTTOM - share * (self.height - TOP - BOTTOM), 1)

    def polyline(self, points: Points) -> str:
        return " ".join(f"{self.x(x)},{self.y(y)}" for x, y in points)

    def x_ticks(self) -> list[tuple[float, str]]:
        if self.ticks:
            return [(self.x(value), label) for value, label in self.ticks]
        if self.x_label != "time":
            return [(self.x(value), f"{value:g}") for value in _round_values(0, self.x_most)]
        step = next((s for s in CLOCK_STEPS if s * 10 >= self.x_most), math.ceil(self.x_most / 10))
        return [(self.x(t), timecode(t, 0)) for t in range(0, int(self.x_most) + 1, step)]

    def y_ticks(self) -> list[tuple[float, str]]:
        return [(self.y(v), f"{v:g}") for v in _round_values(self.y_least, self.y_most)]


@dataclass
class Intervals:
    """A row for each of any number of values, with its interval."""

    class Row(NamedTuple):
        label: str
        value: float
        low: float
        high: float
        stressed: bool

    rows: Sequence[Row]
    x_label: str

    def __post_init__(self) -> None:
        every = [x for row in self.rows for x in (row.value, row.low, row.high) if math.isfinite(x)]
        margin = 0.05 * (max(every) - min(every) or 1)
        self.least = min(every) - margin
        self.most = max(every) + margin

    def percent(self, value: float) -> float:
        return round(100 * (value - self.least) / (self.most - self.least), 2)

    def x_ticks(self) -> list[float]:
        return _round_values(self.least, self.most)


def _round_values(low: float, high: float) -> list[float]:
    span = high - low or 1
    unit = 10.0 ** math.floor(math.log10(span / 5))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor * 5.5 >= span)
    return [round(i * step, 12) for i in range(math.ceil(low / step), math.floor(high / step) + 1)]
