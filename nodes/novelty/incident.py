"""An incident while it is still going on."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from tectum import Box, Crop, Descriptions, Event, Reason
from tectum.nodes.novelty.episodes import Episode
from tectum.nodes.novelty.sentences import CIRCUMSTANCES, sentences
from tectum.nodes.visits.boxes import area, distance, union
from tectum.nodes.visits.crops import boxed, wholeness

NEAR = 0.05  # of the frame: incidents this close are in one place
SHARED = 0.5  # incidents are at one time if this share of the shorter lies within the other
APART = 60.0  # seconds between the starts of two incidents, from which they are always two
SETTLING = 5.0  # seconds around a loss of the view, in which all else is a part of that
LEAD = 15.0  # but not what began this many seconds before it, which would hide when it happened
RESUMED = 1.5  # seconds within which one that starts where another ended is that one going on
SAMPLES = 64  # that are kept of each reason
ABSENT = 1.0  # seconds without its main visitor, after which an incident follows another
UNRECOGNISED = 0.5  # the share of its score over the threshold that such an incident keeps
CAMERA = -1  # in place of a visitor's id


@dataclass(frozen=True)
class Sighting:
    """One visitor that is over the threshold, at one frame."""

    visitor: int
    score: float
    box: Box
    reasons: tuple[Reason, ...]
    #: The time from which it has been unusual.
    since: float
    picture: Crop | bytes | None

    @cached_property
    def view(self) -> float:
        """How well it shows the incident: by its score first, and then by being large and whole."""
        whole = 1 if self.visitor == CAMERA else wholeness(self.box)
        return float(self.score**3 * area(self.box) ** 0.25 * whole)


@dataclass(eq=False)
class Incident(Episode):
    #: Where it was first and last seen.
    origin: Box = (0, 0, 0, 0)
    last: Box = (0, 0, 0, 0)
    #: The highest score that it has for more than that visitors are few, or few at this hour.
    oddness: float = 0.0
    reasons: dict[str, list[Reason]] = field(default_factory=lambda: defaultdict(list))
    visitors: set[int] = field(default_factory=set)
    #: The last time at which one of them was awaited from the recording before.
    awaited: float = -math.inf
    #: The sighting that shows it best, and the time of that.
    best: tuple[Sighting, float] | None = None

    @property
    def main(self) -> int:
        """The visitor that its path follows: the one of its best view."""
        return self.best[0].visitor if self.best else 0

    def add(self, sighting: Sighting, time: float) -> None:
        if self.best is None or sighting.view > self.best[0].view:
            self.best = sighting, time
        if sighting.visitor == self.main or time > self.path[-1][0] + ABSENT + self._spacing:
            self.extend(time, sighting.box, sighting.score, None)
        if sighting.visitor == self.main or sighting.score >= self.score:
            self._note(sighting.reasons)
        self.score = max(self.score, sighting.score)
        own = (reason.score for reason in sighting.reasons if reason.kind not in CIRCUMSTANCES)
        self.oddness = max(self.oddness, *own, 0)
        self.visitors.add(sighting.visitor)
        self.start = min(self.start, sighting.since)
        self.end = time
        self.box = union(self.box, sighting.box)
        self.last = sighting.box

    def belongs_with(self, other: "Incident", threshold: float, interval: float) -> bool:
        """Whether the two are at one time, and are not each odd in a place of their own."""
        shared = min(self.end, other.end) - max(self.start, other.start) + interval
        earlier, later = sorted((self, other), key=lambda one: one.start)
        if CAMERA in self.visitors | other.visitors:
            led_up = CAMERA in earlier.visitors or later.start - earlier.start < LEAD
            return shared > -SETTLING and led_up
        if later.start - earlier.start > APART:
            return False
        if distance(earlier.last, later.origin) < NEAR and abs(later.start - earlier.end) < RESUMED:
            return True
        if self.visitors & other.visitors:
            return shared > -SETTLING
        shorter = min(self.end - self.start, other.end - other.start)
        distinct = min(self.oddness, other.oddness) >= threshold
        return shared >= SHARED * shorter and (distance(self.box, other.box) < NEAR or not distinct)

    def absorb(self, other: "Incident") -> None:
        self.origin = min(self, other, key=lambda one: one.start).origin
        self.last = max(self, other, key=lambda one: one.end).last
        self.start = min(self.start, other.start)
        self.end = max(self.end, other.end)
        self.box = union(self.box, other.box)
        self.oddness = max(self.oddness, other.oddness)
        for kind, reasons in other.reasons.items():
            if self.main in other.visitors or reasons[0].since is not None:
                self.reasons.setdefault(kind, reasons)
        self.visitors |= other.visitors

    def event(self, descriptions: Descriptions, threshold: float) -> Event | None:
        """None if all its visitors have turned out to be of classes that are not wanted."""
        assert self.best is not None
        described = [descriptions.by_id.get(identity) for identity in self.visitors]
        if all(one and not one.wanted for one in described):
            return None
        if all(one and one.label is None for one in described):
            self.score = threshold + UNRECOGNISED * (self.score - threshold)
        sighting, self.peak = self.best
        self.path = sorted((dict(self.path) | {self.peak: sighting.box}).items())
        if picture := sighting.picture:
            self.thumbnail = picture if isinstance(picture, bytes) else boxed(picture)
        return self.close(sentences(self.reasons, descriptions.by_id.get(self.main)))

    def _note(self, reasons: tuple[Reason, ...]) -> None:
        for reason in (reason for reason in reasons if not math.isnan(reason.value)):
            kept = self.reasons[reason.kind]
            kept.append(reason)
            if len(kept) > SAMPLES:
                best = max(kept, key=lambda one: one.score)
                kept[:] = [best, *kept[::-2][::-1]]
