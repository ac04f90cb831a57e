"""Counts the objects that cross a line: a stateful node, with a value type and its writer."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tectum import Clock, Fraction, Image, InputInfo, Tracks, Writer, hook, node, outline, write_csv

Point = tuple[Fraction, Fraction]


class Crossing(NamedTuple):
    time: float
    track: int
    direction: int  # 1 towards the right of a line that is drawn downwards, or -1


@dataclass(frozen=True)
class Crossings:
    """All the crossings of one input. The report shows a value that has `draw` or `table`."""

    line: tuple[Point, Point]
    items: tuple[Crossing, ...]

    def draw(self, canvas: Image) -> None:
        outline(canvas, self.line, label=f"{len(self.items)} crossings", closed=False)

    def table(self) -> list[dict[str, int]]:
        return [
            {"direction": d, "count": sum(c.direction == d for c in self.items)} for d in (1, -1)
        ]


class Count(NamedTuple):
    total: int


@node("counter.line")
class LineCounter:
    """Count each track whose centre crosses the line from `start` to `end`.

    A centre must get `margin` of the frame clear of the line, so one that dithers counts once.
    """

    start: Point = (0.5, 0.0)
    end: Point = (0.5, 1.0)
    margin: Fraction = 0.02
    _sides: dict[int, int] = field(default_factory=dict, init=False)
    _found: list[Crossing] = field(default_factory=list, init=False)

    def __call__(self, tracks: Tracks, clock: Clock) -> Count:
        line = complex(*self.end) - complex(*self.start)
        centres = (tracks.boxes[:, :2] + tracks.boxes[:, 2:]) @ np.array([0.5, 0.5j])
        for track, centre in zip(tracks.ids.tolist(), centres.tolist(), strict=True):
            place = (centre - complex(*self.start)) / line  # along the line, and across it
            if abs(place.imag * line) >= self.margin:
                side = 1 if place.imag < 0 else -1
                if self._sides.get(track, side) != side and 0 <= place.real <= 1:
                    self._found.append(Crossing(clock.time, track, side))
                self._sides[track] = side
        if len(self._sides) > 10_000:  # identities only grow, so the oldest are long gone
            self._sides = dict(list(self._sides.items())[-5000:])
        return Count(len(self._found))

    def end_input(self) -> Crossings:
        return Crossings((self.start, self.end), tuple(self._found))


def write_crossings(path: Path, crossings: Crossings, info: InputInfo) -> None:
    write_csv(path, Crossing._fields, crossings.items)


@hook
def tectum_writers() -> list[Writer]:
    return [Writer(Crossings, ".csv", write_crossings)]


@hook
def tectum_graphs() -> list[Path]:
    return [Path(__file__).with_name("line-counter.yaml")]
