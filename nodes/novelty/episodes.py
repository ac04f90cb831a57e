"""An event while it is still going on."""

from dataclasses import dataclass, field, replace

from tectum import Box, Event, Image, thumbnail
from tectum.nodes.visits.boxes import union

PATH_POINTS, PLATEAU = 200, 1.03


@dataclass(eq=False)
class Episode:
    start: float
    box: Box
    end: float = 0.0
    score: float = -1.0
    peak: float = 0.0
    path: list[tuple[float, Box]] = field(default_factory=list)
    #: Its picture, if `extend` is given none.
    thumbnail: bytes = b""
    _view: tuple[Image, Box] | None = None
    _shown: float = -1.0
    _spacing: float = 0.0

    def extend(self, time: float, box: Box, score: float, image: Image | None) -> bool:
        """Add a sighting, and say whether it is the best so far."""
        self.end, self.box = time, union(self.box, box)
        if not self.path or time >= self.path[-1][0] + self._spacing:
            self.path.append((time, box))
        if len(self.path) > PATH_POINTS:
            self.path, self._spacing = self.path[::2], 2 * (time - self.start) / PATH_POINTS
        # On a plateau, the first moment shows the thing better than the last, as it leaves.
        if score > PLATEAU * self._shown and (image is not None or self._view is None):
            self.peak = time
            if image is not None:
                self._view, self._shown = (image, box), score
        if score <= self.score:
            return False
        self.score = score
        return True

    def close(self, reasons: tuple[str, ...], *, clip: bool = True) -> Event:
        picture = thumbnail(*self._view) if self._view else self.thumbnail
        event = Event(self.start, self.end, self.score, self.box, reasons, self.peak)
        return replace(event, path=tuple(self.path), clip=clip, thumbnail=picture)
