"""The events of a live input, told and saved as they close."""

from collections import deque
from collections.abc import Iterable, Mapping
from typing import Any

import cv2

from tectum.media.files import atomic
from tectum.media.footage import Frame
from tectum.media.pipes import Behind
from tectum.media.writers import write_list
from tectum.report.clips import CLIP_SIZE, PADDING, clip_frames, write_clip
from tectum.report.digest import Digest
from tectum.report.film import film_size
from tectum.runner.following import LIVE, Playing
from tectum.runner.session import Moment
from tectum.values.arrays import Size, resize
from tectum.values.kinds import EVENTS
from tectum.values.temporal import Event

KEPT_SECONDS, KEPT_RATE = 45, 10  # the recent footage from which clips are cut


class Alerts:
    def __init__(self, playing: Playing, digest: Digest) -> None:
        self._root = playing.folder
        self._record = playing.record
        self._footage = playing.footage
        self._tell = playing.tell
        self._digest = digest
        self._names = playing.outputs(EVENTS)
        self._recent: deque[Frame] = deque(maxlen=KEPT_SECONDS * KEPT_RATE)
        self._saved: dict[str, list[dict[str, Any]]] = {}
        self._pipe: Behind[tuple[str, Event, list[Frame]]] = Behind(self._save, 1, depth=100)

    def add(self, moment: Moment) -> None:
        if not self._recent or moment.clock.time >= self._recent[-1].time + 0.95 / KEPT_RATE:
            self._recent.append(_packed(moment.frame, film_size(self._footage.size, CLIP_SIZE)))
        for name in self._names:
            for event in moment.values.get(LIVE + name, ()):
                self._pipe.put((name, event, list(self._recent)))

    def finish(self, results: Mapping[str, Any]) -> None:
        """Add the events that were still open."""
        self.close()
        for name in self._names:
            told = {(data["start"], data["end"]) for data in self._saved.setdefault(name, [])}
            fresh = (
                e for e in results.get(name, ()) if (round(e.start, 3), round(e.end, 3)) not in told
            )
            self._save((name, event, list(self._recent)) for event in fresh)
            self._write(name)
        self._record.events.sort(key=lambda event: -event["score"])

    def close(self) -> None:
        self._pipe.close()

    def _save(self, items: Iterable[tuple[str, Event, list[Frame]]]) -> None:
        record = self._record
        for name, event, frames in items:
            data = self._digest.describe(event)
            # Of an event that is longer than what is kept, the clip shows the end.
            shown = data if event.peak - PADDING >= frames[0].time else data | {"peak": event.end}
            write_clip(self._root / data["clip"], self._footage, shown, clip_frames(frames, shown))
            record.events.append(data | {"path": []})
            public = event.in_pixels(*self._footage.size).to_data()
            self._saved.setdefault(name, []).append(public)
            self._write(name)
            self._tell({"input": record.path, **public, "clip": str(self._root / data["clip"])})

    def _write(self, name: str) -> None:
        (self._root / name).mkdir(exist_ok=True)
        with atomic(self._root / name / f"{self._record.name}.json") as draft:
            write_list(draft, self._saved[name])


def _packed(frame: Frame, size: Size) -> Frame:
    """As a JPEG, a frame takes a twentieth of the memory."""
    packed = cv2.imencode(".jpg", frame.render(size, False))[1]

    def render(size: Size, grey: bool) -> Any:
        pixels: Any = cv2.imdecode(packed, cv2.IMREAD_COLOR)
        return resize(pixels, size[::-1])

    return frame._replace(render=render)
