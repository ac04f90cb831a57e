"""How long visitors stay in one place, and how long things have been left or missing."""

import math
from dataclasses import field, replace
from typing import Literal

import numpy as np

from tectum import Box, CameraState, Change, Changes, Clock, Feature, Features, Visitors, node
from tectum.nodes.features.carried import Carried
from tectum.nodes.visits.boxes import area, distance

SHORTEST = 3.0  # seconds; a shorter stay is part of passing by
EXPECTED = 2.5  # seconds that a stay is taken to last, until a camera has shown longer ones
KINDS = ("stopped", "left", "taken")
TWINS: dict[str, Literal["left", "stopped"]] = {"stopped": "left", "left": "stopped"}
COLUMNS = tuple(
    Feature(kind, resolution=0.45, span=(1.0, 6.0), prior=math.log(EXPECTED)) for kind in KINDS
)
RANGE, WIDEST = 1.0, 0.1  # a stay ends this many own sizes away, or this many longest sides
SHARP = 0.25  # with less of an outline, a track has been left on a patch of light
QUEUE = 3.0  # a change this many times as large as a visitor in it is several, who all count
STILL = 0.4  # own sizes a second, under which a visitor is at rest as a recording ends
PATIENCE = 2.0  # seconds for which a visitor may be hidden

NO_ROWS = Features.empty("stays", COLUMNS)


@node("features.stays")
class Stays:
    """A row for each visitor at rest and each lasting change: the log of its seconds so far."""

    #: By id: where its present stay began, when, and its last sighting.
    _anchors: dict[int, tuple[complex, float, float]] = field(default_factory=dict, init=False)
    #: The changes of the last frame, and the visitors who were at rest in it.
    _last: list[Change] = field(default_factory=list, init=False)
    _carried: Carried = field(default_factory=Carried, init=False)
    _recording: int = field(default=0, init=False)

    def __call__(
        self,
        visitors: Visitors,
        clock: Clock,
        changes: Changes | None = None,
        camera: CameraState | None = None,
    ) -> Features:
        if camera and (camera.gap):
            self._anchors = {}
            self._last = []
            self._carried = Carried()
        if clock.recording.number != self._recording:
            self._recording = clock.recording.number
            self._carried = Carried(self._last)
        if camera and camera.lost:
            self._carried = Carried()
        self._carried.update(visitors, clock.time)
        items = [*(changes.items if changes else ()), *self._carried.stays]
        self._last = list(items)
        for stay in self._resting(visitors, clock) if len(visitors.starts) else ():
            if not any(_is_same(stay.box, change.box) for change in items):
                self._last.append(stay)
        given = len(items) - len(self._carried.stays)
        rows = self._last[:given] + [
            s for s in self._last[given:] if clock.time - s.since >= SHORTEST
        ]
        return _table(rows, clock) if rows else NO_ROWS

    def _resting(self, visitors: Visitors, clock: Clock) -> list[Change]:
        objects = visitors.objects
        oldest = clock.time - PATIENCE
        self._anchors = {i: kept for i, kept in self._anchors.items() if kept[2] > oldest}
        found: list[Change] = []
        looks = objects.size, objects.sharpness, visitors.certain
        columns = objects.ids, objects.centres, objects.velocities, *looks
        for row, (identity, centre, velocity, size, sharpness, certain) in enumerate(
            zip(*(column.tolist() for column in columns), strict=True)
        ):
            if not certain or sharpness < SHARP:
                continue
            place = complex(*centre)
            anchor, since, _ = self._anchors.get(identity, (place, clock.time, 0.0))
            if abs(place - anchor) > min(RANGE * size, WIDEST):
                anchor, since = place, clock.time
            self._anchors[identity] = anchor, since, clock.time
            if clock.time - since >= SHORTEST or abs(complex(*velocity)) < STILL * size:
                found.append(Change("stopped", identity, since, objects.boxes[row].tolist()))
        return found


def _is_same(stay: Box, change: Box) -> bool:
    return distance(stay, change) < 0 and area(change) < QUEUE * area(stay)


def _table(rows: list[Change], clock: Clock) -> Features:
    """A stay teaches by the square root of its length, so that one long stay is not the rule.

    A visitor at rest and a thing left are easily mistaken for each other, so each also teaches the
    other's column, by a row that is not judged.
    """
    judged = len(rows)
    rows = rows + [replace(row, kind=TWINS[row.kind]) for row in rows if row.kind in TWINS]
    since = np.array([row.since for row in rows])
    seconds = clock.time - since
    values = np.full((len(rows), len(KINDS)), np.nan, np.float32)
    for n, row in enumerate(rows):
        values[n, KINDS.index(row.kind)] = math.log(seconds[n])
    return Features(
        "stays",
        COLUMNS,
        values,
        boxes=np.array([row.box for row in rows], np.float32),
        ids=np.array([row.visitor for row in rows], np.int64),
        weights=np.minimum(1, clock.dt / np.sqrt(SHORTEST * seconds), dtype=np.float32),
        confidence=(np.arange(len(rows)) < judged).astype(np.float32),
        since=since,
    )
