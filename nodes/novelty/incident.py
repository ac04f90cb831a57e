"""An incident while it is still going on."""

import math
from collections import defaultdict
from dataclasses import dataclass, field

from tectum import Box, Crop, Event, Reason
from tectum.nodes.novelty.episodes import Episode
from tectum.nodes.novelty.sentences import SCARCITY, sentences
from tectum.nodes.visits.boxes import distance, union
from tectum.nodes.visits.crops import boxed

NEAR = 0.05  # of the frame: incidents this close are in one place
SHARED = 0.5  # incidents are at one time if this share of the shorter lies within the other
APART = 60.0  # seconds between the starts of two incidents, from which they are always two
SETTLING = 5.0  # seconds around a loss of the view, in which all else is a part of that
SAMPLES = 64  # that are kept of each reason
ABSENT = 1.0  # seconds without its main visitor, after which an incident follows another
SHOWN = 0.8  # the share of its highest score from which a moment may give its picture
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


@dataclass(eq=False)
class Incident(Episode):
    #: Where it was last seen.
    last: Box = (0, 0, 0, 0)
    #: The highest score that it has for more than that visitors are few.
    oddness: float = 0.0
    reasons: dict[str, list[Reason]] = field(default_factory=lambda: defaultdict(list))
    #: The visitor that its path and its reasons follow: the one with the highest score.
    main: int = 0
    visitors: set[int] = field(default_factory=set)
    picture: Crop | bytes | None = None

    def add(self, sighting: Sighting, time: float) -> None:
        leads = sighting.score > self.score or time > self.path[-1][0] + ABSENT + self._spacing
        if sighting.score > self.score:
            self.main = sighting.visitor
        if leads or sighting.visitor == self.main:
            self.extend(time, sighting.box, sighting.score, None)
            self._note(sighting.reasons)
        if sighting.visitor == self.main and sighting.score > SHOWN * self.score:
            self.picture = sighting.picture or self.picture
        own = (reason.score for reason in sighting.reasons if reason.kind != SCARCITY)
        self.oddness = max(self.oddness, *own, 0)
        self.visitors.add(sighting.visitor)
        self.start = min(self.start, sighting.since)
        self.end = time
        self.box = union(self.box, sighting.box)
        self.last = sighting.box

    def belongs_with(self, other: "Incident", threshold: float, interval: float) -> bool:
        """Whether the two are at one time, and are not each odd in a place of their own."""
        shared = min(self.end, other.end) - max(self.start, other.start) + interval
        if CAMERA in self.visitors | other.visitors:
            return shared > -SETTLING
        if abs(self.start - other.start) > APART:
            return False
        if self.visitors & other.visitors:
            return shared > -SETTLING
        shorter = min(self.end - self.start, other.end - other.start)
        distinct = min(self.oddness, other.oddness) >= threshold
        return shared >= SHARED * shorter and (distance(self.box, other.box) < NEAR or not distinct)

    def absorb(self, other: "Incident") -> None:
        self.start = min(self.start, other.start)
        self.end = max(self.end, other.end)
        self.box = union(self.box, other.box)
        self.oddness = max(self.oddness, other.oddness)
        for kind, reasons in other.reasons.items():
            if self.main in other.visitors or kind.startswith(("camera.", "stays.")):
                self.reasons.setdefault(kind, reasons)
        self.visitors |= other.visitors

    def event(self) -> Event:
        if self.picture:
            self.thumbnail = (
                self.picture if isinstance(self.picture, bytes) else boxed(self.picture)
            )
        return self.close(*sentences(self.reasons))

    def _note(self, reasons: tuple[Reason, ...]) -> None:
        for reason in (reason for reason in reasons if not math.isnan(reason.value)):
            kept = self.reasons[reason.kind]
            kept.append(reason)
            if len(kept) > SAMPLES:
                kept[:] = sorted(kept, key=lambda one: -one.score)[::2]
