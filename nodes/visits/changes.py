"""Things that visitors leave or take, and visitors that lie still."""

from collections import defaultdict, deque
from dataclasses import dataclass, field, replace
from typing import Literal

import cv2
import numpy as np

from tectum import (
    CameraState,
    Change,
    Changes,
    Clock,
    Image,
    Mask,
    Seconds,
    Visitors,
    node,
    to_rgb,
)
from tectum.nodes.background.shapes import square
from tectum.nodes.visits.boxes import area, distance
from tectum.nodes.visits.crops import crop_of
from tectum.nodes.visits.regions import SHARP, is_light, is_lost, sharpness_of
from tectum.nodes.visits.settled import (
    LEAST_AREA,
    SETTLE,
    Region,
    SettledScene,
    box_around,
    differs,
)

INTERVAL = 0.95  # seconds between two looks
KNOWN = 1.0  # seconds for which what a change replaces must have stood still
HIDDEN = 15.0  # seconds for which others may hide a thing
BEFORE = 1.5  # seconds before a region came to rest, from which a visitor there may be its cause
RECENT = 2 * SETTLE + BEFORE  # seconds for which sightings are held
#: What was taken must have stood for this many seconds; it is reported for this many.
STOOD, MISSED = 4.0, 15.0
#: A thing that covers less than this share of its visitor's box is not that visitor.
PART = 0.45
SEEN = 0.25  # a thing is in view, and whole, while no more than this share of it is not
NEAR = 0.01  # of the frame: boxes that are closer than this touch


@dataclass
class _Thing:
    change: Change
    mask: Mask
    before: Image
    after: Image
    #: The area of the box of the visitor who brought it.
    carrier: float
    seen: float


@dataclass
class _Touch:
    areas: list[float] = field(default_factory=list)  # of the visitor's box, at each sighting
    #: The visitor's path began here, so what is missing is that visitor.
    set_out: bool = False


@node("visits.changes")
class LastingChanges:
    """Find the parts of the scene that changed where a visitor was, and have stayed so.

    A new outline is a thing that was left, or the visitor at rest. A lost outline is a thing that
    was taken. After `hold` seconds, a change is part of the scene.
    """

    hold: Seconds = 120.0
    _scene: SettledScene | None = field(default=None, init=False)
    _things: list[_Thing] = field(default_factory=list, init=False)
    _sightings: deque[tuple[float, Visitors]] = field(default_factory=deque, init=False)
    _looked: float = field(default=0.0, init=False)
    _changes: Changes = field(default=Changes(), init=False)

    def __call__(
        self, visitors: Visitors, image: Image, clock: Clock, camera: CameraState | None = None
    ) -> Changes:
        camera = camera or CameraState()
        if self._scene is None or camera.lost or camera.mode_changed or camera.gap:
            self._scene = SettledScene(to_rgb(image), clock.time)
            self._things = []
            self._changes = Changes()
            self._looked = clock.time
        if len(visitors.objects):
            self._sightings.append((clock.time, visitors))
        while self._sightings and self._sightings[0][0] < clock.time - RECENT:
            self._sightings.popleft()
        if camera.light_changed:  # what settles after a switch is light, unless someone goes there
            self._sightings.clear()
        if clock.time - self._looked < INTERVAL or camera.disturbed:
            return self._changes
        self._looked = clock.time
        picture = to_rgb(image)
        self._things = [one for one in self._things if self._holds(one, picture, clock.time)]
        known = {thing.change.box for thing in self._things}
        for region in self._scene.update(picture, clock.time):
            self._consider(region, picture, clock.time)
        items = tuple(_named(thing) for thing in self._things)
        self._changes = Changes(items) if items or self._changes.items else self._changes
        crops = tuple(
            (n, crop_of(picture, c.box)) for n, c in enumerate(items) if c.box not in known
        )
        return Changes(items, crops) if crops else self._changes

    def _holds(self, thing: _Thing, picture: Image, time: float) -> bool:
        """It may be hidden for a while. A part through which the old scene shows has gone."""
        places = np.flatnonzero(thing.mask)
        if differs(picture, thing.after, places).mean() < SEEN:
            thing.seen = time
        there = differs(picture, thing.before, places)
        if there.mean() < 1 - SEEN:
            thing.mask.ravel()[places] = there
            opened = cv2.morphologyEx(thing.mask.view(np.uint8), cv2.MORPH_OPEN, square(3))
            thing.mask = opened.view(np.bool_)
            thing.change = replace(thing.change, box=box_around(thing.mask))
        lasts = MISSED if thing.change.kind == "taken" else self.hold
        large = np.count_nonzero(thing.mask) >= LEAST_AREA * thing.mask.size
        return bool(large) and time < min(thing.change.since + lasts, thing.seen + HIDDEN)

    def _consider(self, region: Region, picture: Image, time: float) -> None:
        if region.reverts or region.stood < KNOWN:
            return
        if is_light(picture, region.before, region.mask):
            return
        new, old = sharpness_of(picture, region.before, region.mask)
        touches = self._touches(region) if max(new, old) >= SHARP else {}
        if not any(touch.areas for touch in touches.values()):
            return
        kind: Literal["left", "taken"] = "taken" if is_lost(new, old) else "left"
        moved_on = region.recent or any(touch.set_out for touch in touches.values())
        if kind == "taken" and (region.stood < STOOD or moved_on):
            return
        for thing in self._things:
            if distance(thing.change.box, region.box) < NEAR and thing.change.kind == kind:
                fresh = region.mask & ~thing.mask
                thing.before[fresh] = region.before[fresh]
                thing.after[region.mask] = picture[region.mask]
                thing.mask |= region.mask
                thing.change = replace(thing.change, box=box_around(thing.mask))
                return
        visitor = max(touches, key=lambda identity: len(touches[identity].areas))
        change = Change(kind, visitor, region.since, region.box)
        # The track may have stayed with the thing, and its owner have gone on under another id.
        lingered = (
            t.areas for t in touches.values() if 3 * len(t.areas) >= len(touches[visitor].areas)
        )
        carrier = max(float(np.quantile(areas, 0.75)) for areas in lingered)
        pictures = region.before.copy(), picture.copy()
        self._things.append(_Thing(change, region.mask, *pictures, carrier, time))

    def _touches(self, region: Region) -> dict[int, _Touch]:
        """By id, the visitors that were at a region when it changed, or since."""
        box = region.box
        found: dict[int, _Touch] = defaultdict(_Touch)
        for time, visitors in self._sightings:
            for identity, path in visitors.approaches.items():
                if path and distance(path[0][1], box) < 0:
                    found[identity].set_out = True
            objects = visitors.objects.select(visitors.certain)
            for identity, own in zip(objects.ids.tolist(), objects.boxes.tolist(), strict=True):
                if time > region.since - BEFORE and distance(own, box) < NEAR:
                    found[identity].areas.append(area(own))
        return found


def _named(thing: _Thing) -> Change:
    """What is about as large as its visitor is that visitor at rest."""
    change = thing.change
    resting = change.kind == "left" and area(change.box) > PART * thing.carrier
    return replace(change, kind="stopped") if resting else change
