"""Events from a map of novelty."""

from dataclasses import field
from typing import NamedTuple

import cv2
import numpy as np

from tectum import Clock, Event, Events, Fraction, Image, Map, NonNegative, node
from tectum.nodes.novelty.episodes import Episode


class Closed(NamedTuple):
    closed: Events  # those that ended at this frame


class Ranked(NamedTuple):
    ranked: Events  # all of the input's, best first


@node("novelty.events")
class NovelStretches:
    """An event for each stretch of time in which a patch of the map is over `threshold`.

    The patch must cover `min_area` of the frame. Pauses of up to `gap` seconds are bridged.
    The score is the highest mean novelty of a frame. Such events are many, so the report cuts
    clips of them only with `clips`.
    """

    threshold: Fraction = 0.7
    min_area: Fraction = 0.005
    gap: NonNegative = 1.0
    min_length: NonNegative = 0.4
    clips: bool = False
    _open: Episode | None = field(default=None, init=False)
    _area: float = field(default=0.0, init=False)
    _events: list[Event] = field(default_factory=list, init=False)

    def __call__(self, novelty: Map, clock: Clock, image: Image | None = None) -> Closed:
        over = self._open is not None and clock.time - clock.dt > self._open.end + self.gap
        closed = self._close() if over else []
        self._events += [] if clock.live else closed
        novel = (novelty > self.threshold).view(np.uint8)
        least, rows, columns = max(1, self.min_area * novel.size), *novel.shape
        if cv2.countNonZero(novel) < least:
            return Closed(closed)
        patches = cv2.connectedComponentsWithStats(novel)[2][1:]
        x, y, w, h, count = patches[patches[:, cv2.CC_STAT_AREA].argmax()].tolist()
        if count >= least:
            box = x / columns, y / rows, (x + w) / columns, (y + h) / rows
            self._open = self._open or Episode(clock.time, box)
            if self._open.extend(clock.time, box, float(novelty.sum()) / novelty.size, image):
                self._area = count / novel.size
        return Closed(closed)

    def end_input(self) -> Ranked:
        return Ranked(sorted(self._events + self._close(), key=lambda event: -event.score))

    def _close(self) -> list[Event]:
        episode, self._open = self._open, None
        if episode is None or episode.end - episode.start < self.min_length:
            return []
        return [episode.close((f"unfamiliar in {self._area:.1%} of the frame",), clip=self.clips)]
