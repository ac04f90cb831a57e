"""Tells real objects from light, insects, rain and leaves, by how they look and move."""

import math
from dataclasses import field

import numpy as np

from tectum import CameraState, Clock, Objects, Visitors, node
from tectum.nodes.visits.candidate import Candidate

COMPANY = 2.0  # seconds after a certain visitor was seen, in which doubtful ones are listed too
PATIENCE = 3.0  # seconds for which a track that is not seen is remembered


@node("visits.confirm")
class Confirm:
    """Pass on a track once it has a sharp outline, and has gone steadily farther than a branch can.

    While such a visitor is about, what has moved less is passed on too, as doubtful.
    """

    _candidates: dict[int, Candidate] = field(default_factory=dict, init=False)
    _company_until: float = field(default=-math.inf, init=False)
    #: The last value. While nobody is there it is given again, which costs nothing to keep.
    _visitors: Visitors | None = field(default=None, init=False)

    def __call__(
        self, objects: Objects, clock: Clock, camera: CameraState | None = None
    ) -> Visitors:
        night = camera is None or camera.night
        approaches = {}
        listed = {}
        for row, identity in enumerate(objects.ids.tolist()):
            if objects.size[row] == 0:
                continue
            if identity not in self._candidates:
                self._candidates[identity] = Candidate(clock.time)
            candidate = self._candidates[identity]
            if not candidate.certain:
                candidate.observe(objects, row, clock, night=night)
            candidate.seen = clock.time
            if candidate.certain:
                self._company_until = clock.time + COMPANY
            if not candidate.listed and clock.time < self._company_until:
                candidate.listed = candidate.certain or candidate.is_plausible(clock.dt)
                if candidate.listed:
                    approaches[identity] = tuple(candidate.path[:-1])
            if candidate.listed:
                listed[row] = candidate
        oldest = clock.time - PATIENCE
        self._candidates = {i: one for i, one in self._candidates.items() if one.seen > oldest}
        if listed or self._visitors is None or len(self._visitors.starts):
            self._visitors = Visitors(
                objects if len(listed) == len(objects) else objects.select(list(listed)),
                np.array([one.certain for one in listed.values()], np.bool_),
                np.array([one.path[0][0] for one in listed.values()], np.float64),
                approaches,
            )
        return self._visitors
