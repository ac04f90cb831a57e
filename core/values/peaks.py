"""A long series of numbers, in bounded memory."""

import math

POINTS = 1500  # the most that are held


class Peaks:
    """A series as the highest value in each span of time. Spans double as it grows."""

    def __init__(self, span: float) -> None:
        self.span = span
        self.highest: dict[int, float] = {}

    def add(self, time: float, value: float) -> None:
        place = int(time / self.span + 1e-6)
        if math.isfinite(value) and value > self.highest.get(place, -math.inf):
            self.highest[place] = value
            if len(self.highest) > POINTS:
                points, self.highest, self.span = self.points(), {}, 2 * self.span
                for point in points:
                    self.add(*point)

    def points(self) -> list[tuple[float, float]]:
        return [(round(place * self.span, 6), float(v)) for place, v in self.highest.items()]
