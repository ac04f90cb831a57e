"""Finds again, in a recording, the visitors who were in view when the one before it ended."""

from collections import deque
from dataclasses import dataclass

from tectum import Visitors

IN_VIEW = 1.5  # seconds before a recording's end, in which a visitor must have been seen
#: Seconds for which it is awaited. The new background starts with it in, and a slow one is late.
AWAITED = 10.0
#: It is sought within this many of its own sizes of its predicted place, plus this share of the
#: way that it should have gone. More would take a neighbour for it.
REACH, DRIFT = 1.0, 0.5
GROWTH = 2.5  # the most by which its size may differ, since it comes out of its ghost in pieces
BEYOND = 0.2  # longest sides outside the frame, from which it is taken to have left


@dataclass(frozen=True)
class Sighting:
    """A visitor at one frame, in longest sides."""

    time: float
    place: complex
    velocity: complex
    size: float
    start: float

    def predicted(self, time: float) -> complex:
        return self.place + self.velocity * (time - self.time)

    def mismatch(self, later: "Sighting") -> float:
        """Under 1 if the later one may be the same visitor."""
        opposed = (later.velocity * self.velocity.conjugate()).real < 0
        moving = min(abs(self.velocity), abs(later.velocity)) > self.size / 2
        if (opposed and moving) or not self.size / GROWTH < later.size < self.size * GROWTH:
            return 1.0
        expected = self.predicted(later.time)
        reach = REACH * self.size + DRIFT * abs(expected - self.place)
        return abs(later.place - expected) / reach

    def is_awaited(self, time: float) -> bool:
        offset = self.predicted(time) - complex(0.5, 0.5)
        inside = max(abs(offset.real), abs(offset.imag)) < 0.5 + BEYOND
        return inside and time < self.time + AWAITED


def sightings(visitors: Visitors, time: float) -> dict[int, Sighting]:
    objects = visitors.objects
    columns = objects.ids, objects.centres, objects.velocities, objects.size, visitors.starts
    return {
        identity: Sighting(time, complex(*centre), complex(*velocity), size, start)
        for identity, centre, velocity, size, start in zip(
            *(column.tolist() for column in columns), strict=True
        )
    }


class Handover:
    """Greedy nearest-neighbour association, with a constant-velocity prediction."""

    def __init__(self) -> None:
        #: By id: the last sighting of each visitor that has not been found again.
        self.awaited: dict[int, Sighting] = {}
        self._recent: deque[tuple[float, Visitors]] = deque()
        self._met: set[int] = set()

    def note(self, visitors: Visitors, time: float) -> None:
        self._recent.append((time, visitors))
        while self._recent[0][0] < time - IN_VIEW:
            self._recent.popleft()

    def begin(self, ended: float, *, continues: bool) -> None:
        """Start a recording. `ended` is the time of the last frame before it."""
        for time, visitors in self._recent:
            if time >= ended - IN_VIEW:
                self.awaited |= sightings(visitors, time)
        if not continues:
            self.awaited.clear()
        self._recent.clear()
        self._met.clear()

    def find(self, visitors: Visitors, time: float) -> dict[int, tuple[int, float]]:
        """For each newcomer that was awaited: the id and the start that it had."""
        self.awaited = {i: one for i, one in self.awaited.items() if one.is_awaited(time)}
        new = {i: one for i, one in sightings(visitors, time).items() if i not in self._met}
        self._met.update(new)
        pairs = [
            (before.mismatch(now), earlier, later)
            for earlier, before in self.awaited.items()
            for later, now in new.items()
        ]
        found: dict[int, tuple[int, float]] = {}
        for mismatch, earlier, later in sorted(pairs):
            if mismatch < 1 and earlier in self.awaited and later not in found:
                found[later] = earlier, self.awaited.pop(earlier).start
        return found
