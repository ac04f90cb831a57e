"""Finds again, in a recording, the visitors who were in view when the one before it ended."""

import math
from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from tectum import Visitors

IN_VIEW = 1.5  # seconds before a recording's end, in which a visitor must have been seen
#: Seconds for which it is awaited. The new background starts with it in, and a slow one is late.
AWAITED = 10.0
#: It is sought within this many of its own sizes of its predicted place, plus this share of the
#: way that it should have gone. More would take a neighbour for it.
REACH, DRIFT = 1.0, 0.5
PIECES = 2.0  # of its sizes: a spare track this near to it or to its ghost is a piece of it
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
            return math.inf
        way = abs(self.velocity) * (later.time - self.time)
        return self.miss(later) / (REACH * self.size + DRIFT * way)

    def miss(self, later: "Sighting") -> float:
        return abs(later.place - self.predicted(later.time))

    def reaches(self, place: complex) -> bool:
        return abs(place - self.place) < PIECES * self.size

    def is_awaited(self, time: float) -> bool:
        offset = self.predicted(time) - complex(0.5, 0.5)
        inside = max(abs(offset.real), abs(offset.imag)) < 0.5 + BEYOND
        return inside and time < self.time + AWAITED


def _sightings(visitors: Visitors, time: float) -> dict[int, Sighting]:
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
        self._recent: deque[tuple[float, Visitors]] = deque()
        #: By id: the last sightings from before this recording; and those not yet found again.
        self._before: dict[int, Sighting] = {}
        self._awaited: dict[int, Sighting] = {}
        #: For each track of this recording that was found to be one of those: that one's id.
        self._earlier: dict[int, int] = {}
        self._met: set[int] = set()
        self._until = -math.inf

    def begin(self, ended: float, *, continues: bool) -> None:
        """Start a recording. `ended` is the time of the last frame before it."""
        for time, visitors in self._recent:
            if time >= ended - IN_VIEW:
                self._awaited |= _sightings(visitors, time)
        if not continues:
            self._awaited = {}
        self._before = dict(self._awaited)
        self._until = ended + AWAITED if self._before else -math.inf
        self._earlier = {}
        self._recent.clear()
        self._met.clear()

    def id_of(self, track: int) -> int:
        return self._earlier.get(track, track)

    def follow(self, visitors: Visitors, time: float) -> tuple[Visitors, list[int]]:
        """The visitors under the ids that they had before, and the track that each is."""
        self._awaited = self._awaited and {
            identity: one for identity, one in self._awaited.items() if one.is_awaited(time)
        }
        tracks = visitors.objects.ids.tolist()
        if time < self._until and not self._met.issuperset(tracks):
            self._match({i: s for i, s in _sightings(visitors, time).items() if i not in self._met})
            self._met.update(tracks)
        if not self._earlier.keys().isdisjoint(tracks):
            visitors, tracks = self._renamed(visitors, _sightings(visitors, time))
        if tracks:
            self._recent.append((time, visitors))
            while self._recent[0][0] < time - IN_VIEW:
                self._recent.popleft()
        if self._awaited:
            visitors = replace(visitors, awaited=tuple(self._awaited))
        return visitors, tracks

    def _match(self, new: dict[int, Sighting]) -> None:
        pairs = sorted(
            (before.mismatch(now), identity, track)
            for identity, before in self._before.items()
            for track, now in new.items()
        )
        for mismatch, identity, track in pairs:
            if mismatch < 1 and identity in self._awaited and track not in self._earlier:
                self._earlier[track] = identity
                del self._awaited[identity]
        for _, identity, track in pairs:
            before, now = self._before[identity], new[track]
            if now.start < before.time + IN_VIEW and before.reaches(now.place):
                self._earlier.setdefault(track, identity)

    def _renamed(self, visitors: Visitors, now: dict[int, Sighting]) -> tuple[Visitors, list[int]]:
        """A slow visitor parts from its ghost in pieces. The one that is on course stands for all.

        A piece that goes its own way is another visitor.
        """
        leaders: dict[int, Sighting] = {}
        pieces = set()
        known = [track for track in now if track in self._earlier]
        for track in sorted(known, key=lambda i: self._before[self._earlier[i]].miss(now[i])):
            identity = self._earlier[track]
            leader = leaders.setdefault(identity, now[track])
            if leader is now[track]:
                continue
            if any(one.reaches(now[track].place) for one in (self._before[identity], leader)):
                pieces.add(track)
            else:
                del self._earlier[track]
        tracks = [track for track in now if track not in pieces]
        rows = np.array([track not in pieces for track in now])
        ids = [self.id_of(track) for track in tracks]
        starts = [(self._before.get(i) or now[i]).start for i in ids]
        approaches = {self.id_of(i): path for i, path in visitors.approaches.items() if i in tracks}
        objects = replace(visitors.objects.select(rows), ids=np.array(ids, np.int64))
        return Visitors(objects, visitors.certain[rows], np.array(starts), approaches), tracks
