"""What is gone, or new, from one recording to the next."""

import zlib
from dataclasses import field
from typing import NamedTuple

import numpy as np

from tectum import Change, Changes, Clock, Mask, View, Views, node, resize
from tectum.nodes.motion.zones import Watched
from tectum.nodes.visits.comparison import differences
from tectum.nodes.visits.crops import crop_of

HELD = 1.0  # seconds for which a change is given, once it has been found
ENLARGED = 3  # times, for its picture


class Compared(NamedTuple):
    changes: Changes
    #: At the frame at which the two sides of a pause in the footage are compared: its id. Else 0.
    pause: int


NOTHING = Compared(Changes(), 0)


@node("visits.between")
class Between:
    """Compare the end of each recording with the start of the next, if both have a date.

    The changes count from the start of the later one. In place of a visitor's id, they have that
    of the pause, which is negative.
    """

    _number: int | None = field(default=None, init=False)
    _began: float = field(default=0.0, init=False)
    _end: View | None = field(default=None, init=False)
    #: The end of the recording before, until it has been compared.
    _earlier: View | None = field(default=None, init=False)
    _held: Compared = field(default=NOTHING, init=False)
    _until: float = field(default=0.0, init=False)

    def __call__(self, views: Views, clock: Clock, zones: Mask | None = None) -> Compared:
        recording = clock.recording
        if recording.number != self._number:
            self._number = recording.number
            self._began = clock.time
            self._earlier = self._end
            self._end = None
            self._held = NOTHING
        if recording.started is None:
            return NOTHING
        self._end = views.end or self._end
        if views.start and self._earlier:
            compared = self._compare(self._earlier, views.start, zones)
            self._earlier = None
            self._held = Compared(Changes(compared.changes.items), 0)
            self._until = clock.time + HELD
            return compared._replace(pause=0) if recording.continues else compared
        return self._held if clock.time < self._until else NOTHING

    def _compare(self, earlier: View, later: View, zones: Mask | None) -> Compared:
        found = differences(earlier, later)
        if found is None:
            return NOTHING
        if zones is not None:
            watched = Watched(zones)
            found = [one for one in found if watched.holds(np.array([one.box]))[0]]
        pause = -2 - zlib.crc32(later.jpeg)  # 0 is nobody, and -1 is the camera
        items = tuple(Change(one.kind, pause, self._began, one.box) for one in found)
        crops = []
        for place, (_, box, picture) in enumerate(found):
            shape = ENLARGED * picture.shape[0], ENLARGED * picture.shape[1]
            crops.append((place, crop_of(resize(picture, shape), box)))
        return Compared(Changes(items, tuple(crops)), pause)
