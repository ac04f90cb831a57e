"""Every visit, with its path, its best picture and its highest score."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tectum import (
    Box,
    Clock,
    Crops,
    Description,
    Descriptions,
    Mask,
    Surprise,
    Visit,
    Visitors,
    Visits,
    node,
)
from tectum.nodes.motion.zones import Watched

PATIENCE = 3.0  # seconds without a sighting, after which a visit is over
PATH_POINTS = 2000  # a longer path is thinned to half


@dataclass
class _Open:
    path: list[tuple[float, Box]]
    score: float = 0.0
    crop: bytes = b""
    description: Description | None = None


class Ended(NamedTuple):
    closed: Visits  # those that ended at this frame


class Listed(NamedTuple):
    visits: Visits  # in order of time: all of the input's, but for those that were saved


NONE_ENDED = Ended(())


@node("visits.activity")
class Activity:
    """List each visitor that entered the zones, whether or not it was unusual.

    With `descriptions`, each has a label, and those that are not wanted are left out.
    """

    _open: dict[int, _Open] = field(default_factory=dict, init=False)
    _visits: list[Visit] = field(default_factory=list, init=False)
    _watched: Watched | None = field(default=None, init=False)

    def __call__(
        self,
        visitors: Visitors,
        clock: Clock,
        surprise: Surprise | None = None,
        crops: Crops | None = None,
        zones: Mask | None = None,
        descriptions: Descriptions | None = None,
    ) -> Ended:
        if not (self._open or len(visitors.starts)):
            return NONE_ENDED
        if zones is not None:
            self._watched = Watched.of(zones, self._watched)
        objects = visitors.objects
        for identity, box in zip(objects.ids.tolist(), objects.boxes.tolist(), strict=True):
            if identity not in self._open:
                self._open[identity] = _Open([])
            visit = self._open[identity]
            if descriptions:
                visit.description = descriptions.by_id.get(identity, visit.description)
            if approach := visitors.approaches.get(identity):
                seen = visit.path[-1][0] if visit.path else -np.inf
                visit.path += [point for point in approach if point[0] > seen]
            if len(visit.path) >= PATH_POINTS:
                visit.path = visit.path[::2]
            visit.path.append((clock.time, tuple(box)))
        if surprise is not None:
            for identity, score in zip(
                surprise.ids.tolist(), surprise.scores.tolist(), strict=True
            ):
                if identity in self._open:
                    self._open[identity].score = max(self._open[identity].score, score)
        for identity, crop in crops.best.items() if crops else ():
            if identity in self._open:
                self._open[identity].crop = crop.jpeg
        closed = self._close(clock.time - PATIENCE, visitors.awaited)
        self._visits += [] if clock.live or clock.saving else closed
        return Ended(closed)

    def end_input(self) -> Listed:
        visits = self._visits + self._close(np.inf)
        return Listed(sorted(visits, key=lambda visit: (visit.start, visit.id)))

    def _close(self, time: float, awaited: tuple[int, ...] = ()) -> list[Visit]:
        closed = []
        unseen = [i for i, visit in self._open.items() if visit.path[-1][0] < time]
        for identity in (i for i in unseen if i not in awaited):
            visit = self._open.pop(identity)
            if visit.description and not visit.description.wanted:
                continue
            label = visit.description.label if visit.description else None
            times, boxes = zip(*visit.path, strict=True)
            if self._watched is None or self._watched.holds(np.array(boxes)).any():
                path = tuple(visit.path)
                closed.append(
                    Visit(identity, times[0], times[-1], visit.score, path, label, visit.crop)
                )
        return closed
