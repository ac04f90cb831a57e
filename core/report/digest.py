"""Gathers what the report shows of one input while it plays, in bounded memory."""

from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from tectum.media.footage import Frame
from tectum.media.pipes import Behind
from tectum.media.writers import write_picture
from tectum.report.film import FILM_RATE, FILM_SECONDS, Painter, is_drawable, write_film
from tectum.runner.findings import describe_event
from tectum.runner.following import EXTRA, Playing
from tectum.runner.playback import PAGE_SIZE
from tectum.runner.session import Moment
from tectum.values.arrays import Image, ImageOptions, resize, to_rgb, to_unit_range
from tectum.values.kinds import EVENTS, FLOAT, IMAGE, INT, MAPS
from tectum.values.painting import heat
from tectum.values.peaks import Peaks
from tectum.values.temporal import Curve, Event

TILE_SIZE = 320  # the longest side
MOST_TILES = 100  # of one value; a network's layers are a thousand maps


class Digest:
    def __init__(self, playing: Playing) -> None:
        self._playing = playing
        self._session = playing.session
        self._footage = playing.footage
        self._record = playing.record
        self._folder = playing.record.folder
        self._first: Frame | None = None
        self._peaks: dict[str, Peaks] = {}
        self._events: list[Event] = []
        self._alerts: list[str] = []
        self._filmed: list[str] = []
        self._film: Behind[Moment] | None = None
        self._film_due = 0.0
        self._count = 0

    def add(self, moment: Moment) -> None:
        if self._first is None:
            self._start(moment)
        assert self._first is not None
        self._last = moment.frame
        time, values = moment.clock.time, moment.values
        for name, peaks in self._peaks.items():
            peaks.add(time, values[name])
        for name in self._alerts:
            self._events += values[name]
        if self._film and self._film_due <= time < self._first.time + FILM_SECONDS:
            self._film_due = time + 0.99 / FILM_RATE
            self._film.put(moment)

    def finish(self, values: Mapping[str, Any]) -> None:
        """`values` are those of the last frame and of the end of the input."""
        kinds, page = self._session.kinds, self._record.page
        if not self._footage.live:
            for name in (
                n for n in self._session.graph.outputs if n in values and n not in self._alerts
            ):
                self._events += values[name] if kinds[name] == EVENTS else ()
            ranked = sorted(self._events, key=lambda event: (-event.score, event.start))
            self._record.events = [self.describe(event) for event in ranked]
        page["series"] = {n.removeprefix(EXTRA): p.points() for n, p in self._peaks.items()}
        if not self._playing.shown:
            return
        page |= {"figures": [], "groups": [], "curves": [], "tables": []}
        painter = Painter(self._session)
        # The values are those of the last frame, and belong on its picture.
        size = ImageOptions(size=PAGE_SIZE).fit(self._footage.size)
        picture = cache(partial(self._last.render, size, False))
        if self._footage.still:
            page["figures"].append(self._figure(picture(), "Picture"))
        for name, value in values.items():
            caption, kind = name.removeprefix(EXTRA), kinds[name]
            if kind == MAPS:
                names = list(value)[:: 1 + (len(value) - 1) // MOST_TILES]
                tiles = self._tiles({n: to_unit_range(value[n]) for n in names})
                caption += f" ({len(names)} of {len(value):,})" * (len(names) < len(value))
                caption += ", each stretched to its own range"
                page["groups"].append({"caption": caption, "tiles": tiles})
            elif hasattr(value, "panels"):
                tiles = self._tiles(value.panels())
                page["groups"].append({"caption": caption, "tiles": tiles})
            elif kind == IMAGE:
                page["figures"].append(self._figure(to_rgb(resize(value, size[::-1])), caption))
            elif isinstance(value, Curve):
                points = np.c_[value.times, value.values].round(4).tolist()
                page["curves"].append({"caption": f"{caption}: {value.label}", "points": points})
            elif is_drawable(value) and (name not in self._filmed[:1] or self._footage.still):
                page["figures"].append(
                    self._figure(painter.paint(picture(), {name: value}), caption)
                )
            if hasattr(value, "table") and (rows := value.table()):
                page["tables"].append({"caption": caption, "rows": rows})

    def close(self) -> None:
        if self._film:
            self._film.close()

    def _start(self, moment: Moment) -> None:
        self._first, session = moment.frame, self._session
        kinds = {name: session.kinds[name] for name in moment.values}
        outputs = [name for name in kinds if name in session.graph.outputs]
        self._alerts = [
            name for name in outputs if kinds[name] == EVENTS and not self._footage.live
        ]
        if self._footage.still:
            return
        numbers = (name for name, kind in kinds.items() if kind in (FLOAT, INT))
        self._peaks = {name: Peaks(1 / self._footage.rate) for name in numbers}
        self._filmed = [name for name in outputs if is_drawable(moment.values[name])]
        if self._playing.shown and self._filmed:
            path = self._file("annotated.mp4")
            self._film = Behind(partial(write_film, path, session, self._footage, self._filmed), 4)
            caption = f"{', '.join(self._filmed)}, for up to {FILM_SECONDS} s"
            self._record.page["film"] = {"src": f"{self._folder}/{path.name}", "caption": caption}

    def describe(self, event: Event) -> dict[str, Any]:
        return describe_event(event, self._record, self._footage.size, self._playing.folder)

    def _tiles(self, maps: Mapping[str, Any]) -> list[dict[str, str]]:
        """All on one scale."""
        shape = ImageOptions(size=TILE_SIZE).fit(self._footage.size)[::-1]
        stack = np.vstack([resize(np.asarray(m, np.float32), shape) for m in maps.values()])
        tiles = np.vsplit(heat(to_unit_range(stack)), len(maps))
        return [self._figure(tile, name) for name, tile in zip(maps, tiles, strict=True)]

    def _figure(self, pixels: Image, caption: str) -> dict[str, str]:
        file = self._file(".jpg")
        write_picture(file, pixels)
        return {"src": f"{self._folder}/{file.name}", "caption": caption}

    def _file(self, name: str) -> Path:
        """A bare suffix gets the next number."""
        folder = self._playing.folder / self._folder
        folder.mkdir(parents=True, exist_ok=True)
        self._count += 1
        return folder / (f"{self._count}{name}" if name[0] == "." else name)
