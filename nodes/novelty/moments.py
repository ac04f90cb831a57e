"""From surprise to a score for each frame, and to events."""

import math
from dataclasses import dataclass, field, replace
from operator import itemgetter
from typing import Any, NamedTuple

import cv2
import numpy as np

from tectum import Box, Clock, Event, Events, Image, NonNegative, Positive, Seconds, node
from tectum.nodes.novelty.customs import OVERRUN, WarmUp
from tectum.nodes.novelty.episodes import Episode
from tectum.nodes.novelty.events import Closed
from tectum.nodes.novelty.surprise import ODD, REASONS, STOP, Surprise
from tectum.nodes.novelty.traits import STILL
from tectum.nodes.novelty.wording import explain, usual_here

CAMERA, CAMERA_SCORE = "the camera was moved or covered", 3.0
SETTLING = 3.0  # seconds around a move of the camera, in which nothing else is an event
REACH = 0.08  # of the frame: how far an event may be from where it was last seen
RISE = 0.25  # seconds over which an event's score builds up


@node("novelty.level")
class Level:
    """The frame's highest surprise, averaged over about `time` seconds."""

    time: Seconds = 0.25
    _level: float = field(default=0.0, init=False)
    _count: int = field(default=0, init=False)

    def __call__(self, surprise: Surprise, clock: Clock, lost: bool | None = None) -> float:
        top = CAMERA_SCORE if lost else float(surprise.scores.max(initial=0))
        rate = -math.expm1(-clock.dt / self.time)
        self._level += (top - self._level) * max(rate, 1 / max(self._count, 1))
        self._count += 1
        return self._level


@dataclass
class _Oddity(Episode):
    last: Box = (0, 0, 0, 0)
    level: float = 0.0
    #: For each reason: its score summed over time, and a sample of its moments.
    sums: Any = field(default_factory=lambda: np.zeros(REASONS))
    sightings: dict[int, list[tuple[float, Surprise, int]]] = field(default_factory=dict)

    def add(
        self, surprise: Surprise, members: Any, box: Box, clock: Clock, image: Image | None
    ) -> None:
        scores = surprise.scores[members]
        tops, self.last = scores.max(axis=0), box
        self.level *= math.exp(-max(clock.dt, clock.time - self.end) / RISE)
        self.level -= float(tops.max()) * math.expm1(-clock.dt / RISE)
        self.extend(clock.time, box, self.level, image)
        self.sums += clock.dt * np.where(tops > ODD, tops, 0)
        for reason in np.flatnonzero(tops >= min(ODD, tops.max())).tolist():
            index = members[scores[:, reason].argmax()]
            merit = tops[reason]
            if reason == STOP:  # it is told at its longest, and began when the object came to rest
                index = members[surprise.traits.values[members, STILL].argmax()]
                merit = surprise.traits.values[index, STILL]
                self.start = min(self.start, clock.time - float(merit))
            seen = self.sightings.setdefault(reason, [])
            seen.append((float(merit), surprise, index))
            if len(seen) > 16:
                seen[:] = sorted(seen, key=itemgetter(0))[::2]

    def event(self) -> Event:
        """A figure is that of a typical moment, since the extreme one would overstate it."""
        ranked = {
            reason: sorted(seen, key=itemgetter(0)) for reason, seen in self.sightings.items()
        }
        typical = {r: seen[-1 if r == STOP else len(seen) // 2] for r, seen in ranked.items()}
        order = sorted(typical, key=lambda reason: (-self.sums[reason], -typical[reason][0]))
        told = order[:1] + [r for r in order[1:3] if self.sums[r] > 0.4 * self.sums.max()]
        reasons = tuple(explain(*typical[reason][1:], reason) for reason in told)
        return self.close(reasons, usual_here(*typical[told[0]][1:]) if told else "")


@dataclass(frozen=True)
class Rules:
    """What makes an event."""

    threshold: float
    min_length: float
    gap: float


class Found(NamedTuple):
    events: Events
    rules: Rules


class _Finder:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._open: list[_Oddity] = []
        self._camera: Episode | None = None

    def step(
        self, surprise: Surprise, clock: Clock, image: Image | None, *, lost: bool
    ) -> list[Event]:
        closed = self.close(clock.time - clock.dt)
        if lost:
            self._camera = self._camera or Episode(max(0, clock.time - 1), (0, 0, 1, 1))
            self._camera.extend(clock.time, (0, 0, 1, 1), CAMERA_SCORE, image)
            self._open = [one for one in self._open if one.start < clock.time - SETTLING]
        hot = np.flatnonzero(surprise.scores.max(axis=1) > ODD * self.rules.threshold)
        if len(hot) and self._camera is None:
            self._follow(surprise, hot, clock, image)
        return closed

    def close(self, time: float) -> list[Event]:
        """The events that were over by this time."""
        over = [one for one in self._open if one.end + self.rules.gap < time]
        self._open = [one for one in self._open if one.end + self.rules.gap >= time]
        long = (one for one in over if one.end - one.start >= self.rules.min_length - 1e-6)
        closed = [one.event() for one in long if one.score >= self.rules.threshold]
        if self._camera and self._camera.end + SETTLING < time:
            closed.append(self._camera.close((CAMERA,)))
            self._camera = None
        return closed

    def _follow(self, surprise: Surprise, hot: Any, clock: Clock, image: Image | None) -> None:
        tiles, grid = surprise.traits.tiles[hot], surprise.traits.grid
        marked = np.zeros(grid, np.uint8)
        marked[*tiles.T] = 1
        labels = cv2.connectedComponents(cv2.dilate(marked, np.ones((3, 3), np.uint8)))[1][*tiles.T]
        claimed: dict[int, Any] = {}
        for label in np.unique(labels):
            box = _box(tiles[labels == label], grid)
            owner = next(
                (i for i, one in enumerate(self._open) if _near(one.last, box)), len(self._open)
            )
            if owner == len(self._open):
                self._open.append(_Oddity(clock.time, box, clock.time, last=box))
            claimed[owner] = claimed.get(owner, False) | (labels == label)
        for owner, members in claimed.items():
            self._open[owner].add(surprise, hot[members], _box(tiles[members], grid), clock, image)


def _box(tiles: Any, grid: tuple[int, int]) -> Box:
    (top, left), (bottom, right) = (
        (tiles.min(axis=0) / grid).tolist(),
        ((tiles.max(axis=0) + 1) / grid).tolist(),
    )
    return left, top, right, bottom


def _near(a: Box, b: Box) -> bool:
    return max(a[0] - b[2], b[0] - a[2], a[1] - b[3], b[1] - a[3]) < REACH


@node("novelty.moments")
class Moments:
    """Follow each surprising thing, and make an event of it if its score reaches 1 / `sensitivity`.

    An event lasts at least `min_length` seconds, and closes after `gap` seconds of calm. A camera
    that is `lost` is an event of its own.
    """

    sensitivity: Positive = 1.0
    min_length: NonNegative = 0.5
    gap: NonNegative = 1.5
    _finder: _Finder = field(init=False)
    _events: list[Event] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        self._finder = _Finder(Rules(1 / self.sensitivity, self.min_length, self.gap))

    def __call__(
        self, surprise: Surprise, clock: Clock, image: Image | None = None, lost: bool | None = None
    ) -> Closed:
        closed = self._finder.step(surprise, clock, image, lost=bool(lost))
        self._events += [] if clock.live else closed
        return Closed(closed)

    def end_input(self) -> Found:
        return Found(self._events + self._finder.close(math.inf), self._finder.rules)


@node("novelty.hindsight")
def hindsight(events: Events, rules: Rules, warm_up: WarmUp) -> Events:
    """Judge the warm-up again by all that was learned, and rank the events. Later ones stand."""
    finder, again = _Finder(rules), []
    camera = [event for event in events if event.reasons == (CAMERA,)]
    for clock, surprise, image in warm_up.replay():
        if not any(e.start - SETTLING < clock.time < e.end + SETTLING for e in camera):
            again += finder.step(surprise, clock, image, lost=False)
    again = [event for event in again + finder.close(math.inf) if event.start <= warm_up.end]
    # What outlasts the frames that were kept cannot be judged again whole.
    stand = [
        e for e in events if e.start > warm_up.end or e.end > warm_up.end + OVERRUN or e in camera
    ]
    long = [event for event in stand if event.start <= warm_up.end and event not in camera]
    again = [e for e in again if not any(e.end > o.start and _near(e.box, o.box) for o in long)]
    if warm_up.unfinished is not None:
        doubt = f"The scene is hardly known: it has had {warm_up.unfinished:.0f} s of activity."
        again = [replace(event, usual=f"{event.usual} {doubt}") for event in again]
    return sorted(stand + again, key=lambda event: -event.score)
