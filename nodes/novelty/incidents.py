"""Follows what is surprising over time, and makes one event of each incident."""

import math
from dataclasses import field

import numpy as np

from tectum import (
    Box,
    CameraState,
    Changes,
    Clock,
    Crop,
    Crops,
    Descriptions,
    Event,
    NonNegative,
    Positive,
    Reason,
    Surprise,
    Visitors,
    node,
)
from tectum.nodes.camera.stabilise import LOST_TIME
from tectum.nodes.novelty.events import Closed, Ranked
from tectum.nodes.novelty.incident import APART, CAMERA, NEAR, Incident, Sighting
from tectum.nodes.scores.level import CAMERA_SCORE
from tectum.nodes.visits.boxes import distance
from tectum.nodes.visits.crops import forget_oldest
from tectum.nodes.visits.join import CALM, UNDESCRIBED

RELEASE = 0.8  # once over the threshold, a visitor stays an event down to this share of it
#: Seconds for which an event of a recording waits, since what its visitor left takes time to tell.
SEQUEL = 15.0
NONE_CLOSED = Closed(())


@node("novelty.incidents")
class Incidents:
    """Make an event of each visitor whose score reaches 1 / `sensitivity`.

    An event lasts at least `min_length` seconds, and closes after `gap` seconds of calm. What
    begins beside an event is a part of it. Visitors who are there together are one event, unless
    each is odd in a place of its own. A camera that is moved or covered is an event too.
    With `descriptions`, reasons name the visitor, and what is recognised as nothing ranks lower.
    """

    sensitivity: Positive = 1.0
    min_length: NonNegative = 0.5
    gap: NonNegative = 1.5
    _open: list[Incident] = field(default_factory=list, init=False)
    _owners: dict[int, Incident] = field(default_factory=dict, init=False)
    _waiting: list[Incident] = field(default_factory=list, init=False)
    _crops: dict[int | bytes, Crop] = field(default_factory=dict, init=False)
    _origins: dict[int, Box] = field(default_factory=dict, init=False)
    _first_judged: dict[int, float] = field(default_factory=dict, init=False)
    _descriptions: Descriptions = field(default=UNDESCRIBED, init=False)
    _interval: float = field(default=0.0, init=False)
    _events: list[Event] = field(default_factory=list, init=False)

    def __call__(
        self,
        surprise: Surprise,
        visitors: Visitors,
        clock: Clock,
        crops: Crops | None = None,
        changes: Changes | None = None,
        camera: CameraState | None = None,
        between: Changes | None = None,
        descriptions: Descriptions | None = None,
    ) -> Closed:
        camera = camera or CALM
        self._interval = self._interval if camera.gap else clock.dt
        self._descriptions = descriptions or UNDESCRIBED
        self._remember(visitors, crops, changes, between)
        if not (self._open or self._waiting or len(surprise.ids) or camera.lost):
            return NONE_CLOSED
        for identity in self._owners.keys() & visitors.awaited:
            self._owners[identity].awaited = clock.time
        over = math.inf if camera.gap else clock.time - self._interval
        closed = self._close(over, 0 if clock.live else SEQUEL)
        self._events += [] if clock.live or clock.saving else closed
        if camera.lost:
            self._add(_lost_view(camera, clock), clock.time)
        scores = zip(surprise.ids.tolist(), surprise.scores.tolist(), strict=True)
        for row, (identity, score) in enumerate(scores):
            self._first_judged.setdefault(identity, clock.time)
            if identity and score * self.sensitivity >= (
                RELEASE if identity in self._owners else 1
            ):
                self._add(self._sighting(surprise, row, visitors, clock), clock.time)
        forget_oldest(self._first_judged)
        return Closed(closed)

    def end_input(self) -> Ranked:
        events = self._events + self._close(math.inf, 0)
        return Ranked(sorted(events, key=lambda event: -event.score))

    def _remember(self, visitors: Visitors, crops: Crops | None, *lasting: Changes | None) -> None:
        if crops and crops.best:
            self._crops.update(crops.best.items())
            forget_oldest(self._crops)
        for changes in lasting:
            if changes and changes.crops:
                self._crops.update((_key(changes.items[n].box), crop) for n, crop in changes.crops)
                forget_oldest(self._crops)
        if visitors.approaches:
            self._origins.update((i, path[0][1]) for i, path in visitors.approaches.items() if path)
            forget_oldest(self._origins)

    def _sighting(self, surprise: Surprise, row: int, visitors: Visitors, clock: Clock) -> Sighting:
        """A stay has a box and a start of its own. All else takes those of its visitor."""
        identity = int(surprise.ids[row])
        reasons = surprise.reasons[row]
        box = surprise.boxes[row]
        since = clock.time
        picture = self._crops.get(_key(box)) or self._crops.get(identity)
        present = visitors.objects.ids.tolist()
        if reasons and reasons[0].since is not None and not math.isnan(reasons[0].value):
            since = reasons[0].since
        elif identity in present:
            box = visitors.objects.boxes[present.index(identity)]
            if self._first_judged[identity] == clock.time:
                since = float(visitors.starts[present.index(identity)])
        score = float(surprise.scores[row])
        return Sighting(identity, score, tuple(box.tolist()), reasons, since, picture)

    def _add(self, sighting: Sighting, time: float) -> None:
        incident = self._owners.get(sighting.visitor)
        if incident is None and sighting.visitor != CAMERA:
            beside = (one for one in self._open if distance(one.last, sighting.box) < NEAR)
            incident = next((one for one in beside if time < one.start + APART), None)
        if incident is None:
            incident = Incident(
                sighting.since,
                sighting.box,
                origin=self._origins.get(sighting.visitor, sighting.box),
            )
            self._open.append(incident)
        self._owners[sighting.visitor] = incident
        incident.add(sighting, time)

    def _close(self, time: float, sequel: float) -> list[Event]:
        """The events that were over by this time, and that no other incident can still join."""
        for incident in [one for one in self._open if max(one.end, one.awaited) + self.gap < time]:
            self._open.remove(incident)
            self._owners = {i: one for i, one in self._owners.items() if one is not incident}
            if incident.end - incident.start + self._interval > self.min_length + 1e-6:
                self._join(incident)
        ready = [
            one
            for one in self._waiting
            if one.end + sequel < time
            and not any(one.start - APART < other.start < one.end + sequel for other in self._open)
        ]
        self._waiting = [one for one in self._waiting if one not in ready]
        events = (one.event(self._descriptions, 1 / self.sensitivity) for one in ready)
        return [event for event in events if event]

    def _join(self, incident: Incident) -> None:
        rule = 1 / self.sensitivity, self._interval
        while other := next((o for o in self._waiting if o.belongs_with(incident, *rule)), None):
            self._waiting.remove(other)
            weaker, incident = sorted((incident, other), key=lambda one: one.score)
            incident.absorb(weaker)
        self._waiting.append(incident)


def _lost_view(camera: CameraState, clock: Clock) -> Sighting:
    since = max(clock.recording.offset, clock.time - LOST_TIME)
    kind = "camera.covered" if camera.covered else "camera.moved"
    reason = Reason(kind, CAMERA_SCORE, 0, 0, 0, since)
    return Sighting(CAMERA, CAMERA_SCORE, (0, 0, 1, 1), (reason,), since, camera.picture)


def _key(box: Box | np.ndarray) -> bytes:
    """A change is known by its box, at the precision at which that travels."""
    return np.asarray(box, np.float32).tobytes()
