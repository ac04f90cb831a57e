"""The annotated video: per-frame outputs drawn over the footage."""

from collections import deque
from collections.abc import Iterable, Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from tectum.media.footage import Footage
from tectum.runner.delivery import deliver
from tectum.runner.session import Moment, Session
from tectum.values.arrays import Image, ImageOptions, Size
from tectum.values.geometry import Boxes, Tracks
from tectum.values.kinds import MAP
from tectum.values.painting import PALETTE, frame_box, heat, outline, tint

FILM_SECONDS = 120  # the page shows how a model behaves; the outputs hold all of it
FILM_RATE = 15
TRAIL = 30  # points


def film_size(size: Size, side: int = 512) -> Size:
    """H.264 needs even sides."""
    width, height = ImageOptions(size=side).fit(size)
    return max(2, width // 2 * 2), max(2, height // 2 * 2)


def is_drawable(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.dtype in (np.float32, bool)
    return isinstance(value, Boxes | Tracks) or hasattr(value, "draw")


class Painter:
    """Draws values over successive frames, remembering where each track has been."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._trails: dict[int, deque[tuple[float, float]]] = {}

    def paint(self, picture: Image, values: Mapping[str, Any]) -> Image:
        canvas, session = picture.copy(), self._session
        maps = [name for name in values if session.kinds[name] == MAP]
        for name in maps[:1]:
            kind = session.kinds[name]
            canvas = heat(
                deliver(kind, values[name], None, video_graph=session.video_graph), canvas
            )
        for value in values.values():
            if isinstance(value, np.ndarray) and value.dtype == bool:
                tint(canvas, value)
        for value in values.values():
            if isinstance(value, Tracks):
                self._tracks(canvas, value)
            elif isinstance(value, Boxes):
                for box, label in zip_longest(value.boxes.tolist(), value.labels):
                    frame_box(canvas, box, PALETTE[0], label or "")
            elif hasattr(value, "draw"):
                value.draw(canvas)
        return canvas

    def _tracks(self, canvas: Image, tracks: Tracks) -> None:
        ids = tracks.ids.tolist()
        self._trails = {i: self._trails.get(i) or deque(maxlen=TRAIL) for i in ids}
        for identity, box in zip(ids, tracks.boxes.tolist(), strict=True):
            colour = PALETTE[identity % len(PALETTE)]
            self._trails[identity].append(((box[0] + box[2]) / 2, box[3]))
            outline(canvas, list(self._trails[identity]), colour, closed=False)
            frame_box(canvas, box, colour, str(identity))


def write_film(
    path: Path, session: Session, footage: Footage, names: list[str], moments: Iterable[Moment]
) -> None:
    from tectum.media.encoder import Encoder

    size, painter = film_size(footage.size), Painter(session)
    with Encoder(path, size, min(footage.rate, FILM_RATE)) as video:
        for clock, values, frame in moments:
            canvas = painter.paint(frame.render(size, False), {n: values[n] for n in names})
            video.add(canvas, clock.time)
