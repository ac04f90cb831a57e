"""Tells real objects from light, insects, rain and leaves, by how they look and move."""

import math
from dataclasses import dataclass, field

import numpy as np

from tectum import Box, Clock, node
from tectum.nodes.visits.objects import Objects

#: A step is steady if it ends within this many of the thing's own sizes from where the last step
#: led, and its size changed by less than this factor. Rain, leaves and insects jump.
SWERVE, GROWTH = 0.4, 1.6
PIXEL = 0.003  # of the longest side: the jitter of any centroid
STEADY_TIME, STEADY_SHARE = 0.3, 0.5  # of steady steps that an object needs: seconds, and share
#: It must go this many of its own sizes, within these bounds in longest sides. Branches sway less.
TRAVEL, LEAST_TRAVEL, MOST_TRAVEL = 0.8, 0.02, 0.06
#: What looks this much like the background close by may be foliage, and must go farther.
CAMOUFLAGED, FARTHER = 0.55, 4
SHARP = 0.25  # the share of its outline that must be sharp; a pool of light has none
#: An insect by the lamp is brighter than the ground all over. What is so, and does not stand
#: upright, must be steady for longer.
GLOWING, UPRIGHT = 0.97, 1.3
GLOWING_TIME, GLOWING_SHARE = 0.9, 0.8
#: With this many seconds between frames, a thing may cross in one. It then counts at this size.
SLOW_FRAMES, LARGE = 0.6, 0.06
PATIENCE = 3.0  # seconds for which a track that is not seen is remembered
APPROACH = 100  # steps of its path that are remembered until a track is confirmed

Path = tuple[tuple[float, Box], ...]


@dataclass(frozen=True, eq=False)
class Visitors:
    """The real objects in a frame."""

    objects: Objects
    #: For each that was confirmed at this frame, by id: its path up to now, as (time, box).
    approaches: dict[int, Path]


@dataclass
class _Candidate:
    """The evidence that a track is a real object."""

    seen: float = 0.0  # the time of the last sighting
    confirmed: bool = False
    path: list[tuple[float, Box]] = field(default_factory=list)
    place: complex | None = None
    size: float = 0.0
    velocity: complex | None = None
    travel: complex = 0j
    sightings: int = 0
    steps: int = 0
    steady_steps: int = 0
    steady_time: float = 0.0
    sharpness: float = 0.0
    glow: float = 0.0
    camouflage: float = 0.0
    origin: complex = 0j

    def move(self, place: complex, size: float, time: float, dt: float) -> None:
        if self.place is not None:
            waited = time - self.seen
            step = place - self.place
            if self.velocity is not None:
                reach = PIXEL + size * max(SWERVE, dt)
                on_course = abs(step - self.velocity * waited) < reach
                self.steps += 1
                if on_course and 1 / GROWTH < size / self.size < GROWTH and waited < 1.5 * dt:
                    self.steady_steps += 1
                    self.steady_time += dt
                    self.travel += step
            self.velocity = step / waited
        else:
            self.origin = place
        self.place = place
        self.size = size

    def is_real(self, dt: float) -> bool:
        if self.sharpness < SHARP:
            return False
        glowing = self.glow > 0.5
        camouflaged = self.camouflage > CAMOUFLAGED
        if dt > SLOW_FRAMES and self.size > LARGE and not (glowing or camouflaged):
            return True
        time, share = (GLOWING_TIME, GLOWING_SHARE) if glowing else (STEADY_TIME, STEADY_SHARE)
        far = min(max(TRAVEL * self.size, LEAST_TRAVEL), MOST_TRAVEL)
        steady = self.steady_time >= time and self.steady_steps >= share * self.steps
        assert self.place is not None
        travel = min(abs(self.travel), abs(self.place - self.origin))
        return steady and travel >= far * (FARTHER if camouflaged else 1)


@node("visits.confirm")
class Confirm:
    """Pass on a track once it has a sharp outline and has moved steadily for about its own size."""

    _candidates: dict[int, _Candidate] = field(default_factory=dict, init=False)

    def __call__(self, objects: Objects, clock: Clock) -> Visitors:
        approaches = {}
        real = np.zeros(len(objects), np.bool_)
        for row, identity in enumerate(objects.ids.tolist()):
            candidate = self._candidates.get(identity)
            if candidate is None:
                candidate = self._candidates[identity] = _Candidate()
            if objects.size[row] == 0:
                continue
            if not candidate.confirmed:
                _weigh(candidate, objects, row, clock)
                if candidate.confirmed:
                    approaches[identity] = tuple(candidate.path[:-1])
            candidate.seen = clock.time
            real[row] = candidate.confirmed
        oldest = clock.time - PATIENCE
        self._candidates = {i: one for i, one in self._candidates.items() if one.seen > oldest}
        return Visitors(objects if real.all() else objects.select(real), approaches)


def _weigh(candidate: _Candidate, objects: Objects, row: int, clock: Clock) -> None:
    x0, y0, x1, y1 = objects.boxes[row].tolist()
    candidate.path = [*candidate.path[-APPROACH:], (clock.time, (x0, y0, x1, y1))]
    place = complex(*objects.centres[row].tolist())
    candidate.move(place, float(objects.size[row]), clock.time, clock.dt)
    upright = (y1 - y0) * clock.size[1] > UPRIGHT * (x1 - x0) * clock.size[0]
    glowing = objects.brightness[row] > GLOWING and not upright
    candidate.sightings += 1
    # Recent sightings count most: an object may come out of a shadow, or of its own lamps' light.
    rate = max(1 / candidate.sightings, -math.expm1(-clock.dt))
    candidate.sharpness += rate * (float(objects.sharpness[row]) - candidate.sharpness)
    candidate.glow += rate * (bool(glowing) - candidate.glow)
    candidate.camouflage += (float(objects.camouflage[row]) - candidate.camouflage) / candidate.sightings
    candidate.confirmed = candidate.is_real(clock.dt)
