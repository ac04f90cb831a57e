"""Nodes that give saved results as if they had computed them. `--against FOLDER` uses them."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from tectum.errors import InputError, UsageError
from tectum.graph.nodes import node
from tectum.media.formats import PICTURES, VIDEOS
from tectum.results import reading
from tectum.results.finding import FRAMES, find_result
from tectum.values.arrays import Map, Mask
from tectum.values.geometry import Tracks
from tectum.values.temporal import Clock, Events, Origin, Visits

T = TypeVar("T")

STILLS = {*PICTURES, ".npy"}
SEQUENCES = {*VIDEOS, ".npy", FRAMES}
SCORES = {".csv", ".tsv", ".txt", ".npy"}
TRACKS = {".txt"}
LISTS = {".json"}
SPARE = 0.1  # the share by which a result may be longer, as when a decoder gave a few more frames


def _read(read: Callable[[Path], T], folder: Path, origin: Origin, suffixes: Collection[str]) -> T:
    """A bad file fails only its own input."""
    try:
        return read(find_result(folder, origin, suffixes))
    except (UsageError, OSError) as error:
        raise InputError(str(error)) from error


class _Frames:
    """One input's saved frames, read in step with it."""

    def __init__(self, folder: Path, origin: Origin) -> None:
        is_picture = Path(origin.path).suffix.lower() in PICTURES
        self.path = find_result(folder, origin, SEQUENCES | STILLS if is_picture else SEQUENCES)
        self._frames: Iterator[NDArray[Any]] = reading.read_frames(self.path)
        self._count = 0

    def at(self, frame: int) -> NDArray[Any]:
        while self._count <= frame:
            if (values := next(self._frames, None)) is None:
                raise InputError(f"its result {self.path} has only {self._count} frames")
            self._last = values
            self._count += 1
        return self._last

    def check_length(self) -> None:
        spare = sum(1 for _ in islice(self._frames, self._count))
        _check_length(self.path, self._count + spare, self._count)


def _check_length(path: Path, saved: int, played: int) -> None:
    """A result of other footage, or of another rate, would be scored against the wrong frames."""
    if saved > played * (1 + SPARE) + 1:
        raise InputError(f"it has only {played} frames, and its result in {path} has more")


@dataclass(kw_only=True, eq=False)
class _SavedFrames:
    folder: Path
    whole: bool = False
    _frames: _Frames | None = field(default=None, init=False)

    def _at(self, clock: Clock, origin: Origin) -> tuple[NDArray[Any], Path]:
        self._frames = self._frames or _Frames(self.folder, origin)
        return self._frames.at(clock.frame), self._frames.path

    def end_input(self) -> None:
        if self.whole and self._frames:
            self._frames.check_length()


@node("results.map")
def saved_map(origin: Origin, *, folder: Path) -> Map:
    """A picture's map, from a picture or a .npy file of any size."""
    file = find_result(folder, origin, STILLS)
    return reading.as_map(reading.read_still(file), file)


@node("results.maps")
class SavedMaps(_SavedFrames):
    """Each frame's map, from a video, a folder of numbered pictures or a .npy file.

    If the `whole` input is played, a result that is much longer fails it.
    """

    def __call__(self, clock: Clock, origin: Origin) -> Map:
        return reading.as_map(*self._at(clock, origin))


@node("results.masks")
class SavedMasks(_SavedFrames):
    """Each frame's mask, in the same forms as for `results.maps`."""

    def __call__(self, clock: Clock, origin: Origin) -> Mask:
        return reading.as_mask(self._at(clock, origin)[0])


@node("results.scores")
class SavedScores:
    """Each frame's score, from a table, a list of numbers or a .npy file."""

    folder: Path
    whole: bool = False
    _scores: dict[int, float] | None = field(default=None, init=False)
    _played: int = field(default=0, init=False)

    def __call__(self, clock: Clock, origin: Origin) -> float:
        if self._scores is None:
            self._scores = _read(reading.read_scores, self.folder, origin, SCORES)
        if clock.frame not in self._scores:
            raise InputError(
                f"its result in {self.folder} has {len(self._scores)} scores, and none for frame "
                f"{clock.frame}, counted from 0"
            )
        self._played = clock.frame + 1
        return self._scores[clock.frame]

    def end_input(self) -> None:
        if self.whole and self._scores:
            _check_length(self.folder, len(self._scores), self._played)


@node("results.tracks")
class SavedTracks:
    """Each frame's tracks, from a MOTChallenge file."""

    folder: Path
    _frames: dict[int, NDArray[np.float64]] | None = field(default=None, init=False)

    def __call__(self, clock: Clock, origin: Origin) -> Tracks:
        if self._frames is None:
            self._frames = _read(reading.read_tracks, self.folder, origin, TRACKS)
        rows = self._frames.get(clock.frame, np.zeros((0, 6)))
        boxes = rows[:, 1:5] / (clock.size * 2)
        return Tracks(rows[:, 0].astype(np.int64), boxes, np.zeros((len(rows), 2)))


def _in_fractions(read: Callable[[Path], Any], folder: Path, clock: Clock, origin: Origin) -> Any:
    width, height = clock.size
    return [item.in_pixels(1 / width, 1 / height) for item in _read(read, folder, origin, LISTS)]


@node("results.events")
class SavedEvents:
    """An input's events, from a JSON file as `run` writes it. All come at the first frame."""

    folder: Path
    _given: bool = field(default=False, init=False)

    def __call__(self, clock: Clock, origin: Origin) -> Events:
        found = (
            [] if self._given else _in_fractions(reading.read_events, self.folder, clock, origin)
        )
        self._given = True
        return found


@node("results.visits")
class SavedVisits:
    """An input's visits, from a JSON file as `run` writes it. All come at the first frame."""

    folder: Path
    _given: bool = field(default=False, init=False)

    def __call__(self, clock: Clock, origin: Origin) -> Visits:
        found = (
            [] if self._given else _in_fractions(reading.read_visits, self.folder, clock, origin)
        )
        self._given = True
        return found
