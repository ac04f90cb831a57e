"""The evidence that a track is a real object, and not light, an insect, rain or leaves."""

from dataclasses import dataclass, field

from tectum import Box, Clock, Objects
from tectum.nodes.averages import learning_rate

#: A step is steady if it ends within this many of the thing's own sizes from where the last step
#: led, and its size changed by less than this factor. Rain, leaves and insects jump.
SWERVE, GROWTH = 0.4, 1.6
PIXEL = 0.003  # of the longest side: the jitter of any centroid
STEADY_TIME, STEADY_SHARE = 0.3, 0.5  # of steady steps that an object needs: seconds, and share
SHARP = 0.15  # the share of its outline that must be sharp; a pool of light has none
BLURRED = 0.07  # and of a doubtful visitor, which is never judged: a fast car may have this little
#: At night, an insect by the lamp is brighter than the ground all over. What is so, and does not
#: stand upright, must be steady for longer.
GLOWING, UPRIGHT = 0.97, 1.3
GLOWING_TIME, GLOWING_SHARE = 0.9, 0.8
#: It must go TRAVEL + FOLIAGE x camouflage^2 of its own sizes, since a branch can swing that far.
TRAVEL, FOLIAGE = 0.3, 8.0
LEAST_TRAVEL = 0.015  # longest sides
SMALLEST, LARGEST = 0.018, 0.1  # longest sides: the bounds of the size in that sum
#: Or it must go this many sizes, this straight, in this many strides. A branch swings back
#: sooner, and the digits of a clock hop only once.
ONWARD, STRAIGHT, STRIDES = 1.2, 0.85, 5
STRIDE = 0.4  # seconds of one stride
#: With this many seconds between frames, a thing may cross in one. It then counts if it is
#: this large, and its camouflage is under this.
SLOW_FRAMES, LARGE, PLAIN = 0.6, 0.05, 0.4
SHUFFLE, SHUFFLE_TIME = 0.007, 1.5  # longest sides and seconds: of someone who stands about
JUMPY = 0.3  # seconds between frames, from which steadiness cannot be told
#: Seconds over which looks and steadiness are averaged: a thing may come out of shade or clutter.
RECENT = 1.5
APPROACH = 200  # steps of its path that are remembered until it is passed on


@dataclass
class Candidate:
    seen: float  # the time of the last sighting
    listed: bool = False
    certain: bool = False
    path: list[tuple[float, Box]] = field(default_factory=list)
    _sightings: int = 0
    _origin: complex = 0j
    _place: complex = 0j
    _velocity: complex = 0j
    _size: float = 0.0
    _mean_size: float = 0.0
    _travel: complex = 0j  # the sum of its steady steps
    _steady_time: float = 0.0
    _steadiness: float = 0.0
    _milestone: tuple[float, complex] = (0.0, 0j)
    _length: float = 0.0  # of the path through its milestones
    _strides: int = 0
    _sharpness: float = 0.0
    _glow: float = 0.0
    _camouflage: float = 0.0

    def observe(self, objects: Objects, row: int, clock: Clock, *, night: bool) -> None:
        x0, y0, x1, y1 = objects.boxes[row].tolist()
        self.path = [*self.path[-APPROACH:], (clock.time, (x0, y0, x1, y1))]
        self._sightings += 1
        self._move(complex(*objects.centres[row].tolist()), float(objects.size[row]), clock)
        upright = (y1 - y0) * clock.size[1] > UPRIGHT * (x1 - x0) * clock.size[0]
        glowing = night and not upright and bool(objects.brightness[row] > GLOWING)
        rate = learning_rate(self._sightings, clock.dt, RECENT)
        self._sharpness += rate * (float(objects.sharpness[row]) - self._sharpness)
        self._glow += rate * (glowing - self._glow)
        self._camouflage += (float(objects.camouflage[row]) - self._camouflage) / self._sightings
        self._mean_size += (self._size - self._mean_size) / self._sightings
        self.certain = self._is_certain(clock.dt)

    @property
    def _moved(self) -> bool:
        """Whether it has moved steadily for a little way."""
        glowing = self._glow > 0.5
        time, share = (GLOWING_TIME, GLOWING_SHARE) if glowing else (STEADY_TIME, STEADY_SHARE)
        steady = self._steady_time >= time and self._steadiness >= share
        return steady and abs(self._travel) >= LEAST_TRAVEL

    def is_plausible(self, dt: float) -> bool:
        """Whether it may be a visitor: it moved or shuffles, or frames are too few to tell."""
        shuffles = self._steady_time >= SHUFFLE_TIME and abs(self._travel) >= SHUFFLE
        shifted = dt > JUMPY and abs(self._place - self._origin) >= LEAST_TRAVEL
        return (self._moved or shuffles or shifted) and self._sharpness >= BLURRED

    def _is_certain(self, dt: float) -> bool:
        if dt > SLOW_FRAMES and self._size > LARGE and self._camouflage < PLAIN:
            return self._sharpness >= SHARP and self._glow <= 0.5
        if self._sharpness < SHARP or not self._moved:
            return False
        size = min(max(self._size, self._mean_size, SMALLEST), LARGEST)
        travel = min(abs(self._travel), abs(self._place - self._origin))
        straight = abs(self._milestone[1] - self._origin) >= STRAIGHT * self._length
        alike = 1 / GROWTH < self._size / self._mean_size < GROWTH
        onward = straight and alike and self._strides >= STRIDES and travel >= ONWARD * size
        return onward or travel >= (TRAVEL + FOLIAGE * self._camouflage**2) * size

    def _move(self, place: complex, size: float, clock: Clock) -> None:
        if self._sightings == 1:
            self._origin = place
            self._milestone = clock.time, place
        else:
            waited = clock.time - self.seen
            step = place - self._place
            if self._sightings > 2:
                reach = PIXEL + size * max(SWERVE, clock.dt)
                on_course = abs(step - self._velocity * waited) < reach
                alike = 1 / GROWTH < size / self._size < GROWTH
                steady = on_course and alike and waited < 1.5 * clock.dt
                rate = learning_rate(self._sightings - 2, waited, RECENT)
                self._steadiness += rate * (steady - self._steadiness)
                self._steady_time += steady * clock.dt
                self._travel += steady * step
            self._velocity = step / waited
            if clock.time >= self._milestone[0] + STRIDE:
                stride = abs(place - self._milestone[1])
                self._length += stride
                self._strides = self._strides + 1 if stride > PIXEL else max(0, self._strides - 1)
                self._milestone = clock.time, place
        self._place = place
        self._size = size
