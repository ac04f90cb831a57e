"""Puts what was observed in each of a camera's recordings on one clock, with one set of ids."""

import zlib
from collections.abc import Container
from dataclasses import field, replace
from typing import NamedTuple, TypeVar

import numpy as np

from tectum import Box, CameraState, Changes, Clock, Crops, Descriptions, Recording, Visitors, node
from tectum.nodes.normality.grid import ID_PERIOD
from tectum.nodes.visits.handover import Handover

T = TypeVar("T")

NO_CROPS, NO_CHANGES, CALM = Crops({}), Changes(), CameraState()
UNDESCRIBED = Descriptions({})


class Joined(NamedTuple):
    visitors: Visitors
    crops: Crops
    changes: Changes
    camera: CameraState
    descriptions: Descriptions


@node("visits.join")
class Join:
    """Give the kept values the input's times and ids. A visitor keeps its id across recordings.

    The remainder of an id, which picks its fold, depends on its own recording alone. The first
    frame of a recording that does not continue the last one has `camera.gap`.
    """

    _recording: Recording | None = field(default=None, init=False)
    _handover: Handover = field(default_factory=Handover, init=False)
    #: What is added to this recording's ids, once it has had one.
    _base: int | None = field(default=None, init=False)
    _highest: int = field(default=0, init=False)
    _time: float = field(default=0.0, init=False)

    def __call__(
        self,
        visitors: Visitors,
        clock: Clock,
        crops: Crops | None = None,
        changes: Changes | None = None,
        camera: CameraState | None = None,
        descriptions: Descriptions | None = None,
    ) -> Joined:
        camera = camera or CALM
        recording = clock.recording
        if self._recording is not None and recording.number != self._recording.number:
            self._handover.begin(self._time, continues=recording.continues)
            self._base = None
            if not recording.continues:
                camera = replace(camera, gap=True)
        self._recording = recording
        self._time = clock.time
        if len(visitors.starts):
            visitors = self._shifted(visitors, recording.offset)
        visitors, tracks = self._handover.follow(visitors, clock.time)
        if crops and crops.best:
            crops = Crops(self._of_tracks(crops.best, tracks))
        if descriptions and descriptions.by_id:
            descriptions = Descriptions(self._of_tracks(descriptions.by_id, tracks))
        if changes and changes.items:
            changes = self._changes(changes, recording.offset)
        described = descriptions or UNDESCRIBED
        return Joined(visitors, crops or NO_CROPS, changes or NO_CHANGES, camera, described)

    def _of_tracks(self, values: dict[int, T], tracks: Container[int]) -> dict[int, T]:
        base = self._base or 0
        return {self._id(own): value for own, value in values.items() if own + base in tracks}

    def _base_for(self, box: Box) -> int:
        """Past every id so far, with a remainder that is a hash of the start and the first box."""
        if self._base is None:
            started = self._recording and self._recording.started
            seed = int(started.timestamp()) % 2**32 if started else 0
            remainder = zlib.crc32(np.array(box, np.float32).tobytes(), seed) % ID_PERIOD
            self._base = self._highest + (remainder - self._highest) % ID_PERIOD
        return self._base

    def _id(self, own: int) -> int:
        shifted = own + (self._base or 0)
        self._highest = max(self._highest, shifted)
        return self._handover.id_of(shifted)

    def _shifted(self, visitors: Visitors, offset: float) -> Visitors:
        objects = visitors.objects
        base = self._base_for(objects.boxes[0])
        ids = objects.ids + base
        self._highest = max(self._highest, *ids.tolist())
        approaches = {
            own + base: tuple((time + offset, box) for time, box in path)
            for own, path in visitors.approaches.items()
        }
        starts = visitors.starts + offset
        return Visitors(replace(objects, ids=ids), visitors.certain, starts, approaches)

    def _changes(self, changes: Changes, offset: float) -> Changes:
        self._base_for(changes.items[0].box)
        items = tuple(
            replace(change, visitor=self._id(change.visitor), since=change.since + offset)
            for change in changes.items
        )
        return Changes(items, changes.crops)
