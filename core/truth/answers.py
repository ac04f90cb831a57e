"""One input's truth, in each of the forms that it comes in."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import count, repeat
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from tectum.errors import InputError, UsageError
from tectum.media.files import stamp
from tectum.media.footage import Footage
from tectum.media.inputs import PICTURES, Input
from tectum.media.tables import read_mot
from tectum.values.arrays import Image, resize
from tectum.values.geometry import Tracks
from tectum.values.truth import Truth


@dataclass(frozen=True)
class Answer:
    """Called with the opened input, it gives a Truth for each frame, without end."""

    #: The file that it comes from, and the entry there.
    file: Path
    entry: str = ""

    def __call__(self, footage: Footage) -> Iterator[Truth]:
        raise NotImplementedError

    def check_length(self, footage: Footage) -> None:
        """Refuse an input that has been read to its end, if it is too short for this truth."""

    def stamp(self) -> list[Any]:
        return stamp(self.file)


class Label(Answer):
    def __call__(self, footage: Footage) -> Iterator[Truth]:
        return repeat(Truth(label=self.entry))

    def stamp(self) -> list[Any]:
        return [self.entry]


@dataclass(frozen=True)
class Rows(Answer):
    rows: tuple[tuple[float, float], ...] = ()

    def stamp(self) -> list[Any]:
        return list(self.rows)


@dataclass(frozen=True)
class Fixations(Rows):
    #: The frame of each row, from 0, if the table has that column.
    frames: tuple[int, ...] = ()

    def __call__(self, footage: Footage) -> Iterator[Truth]:
        points, inside = self._points(footage)
        if footage.still or not self.frames:
            return repeat(Truth(fixations=points[inside]))
        rows = defaultdict(list)
        for row in np.flatnonzero(inside):
            rows[self.frames[row]].append(row)
        return (Truth(fixations=points[rows[n]] if n in rows else None) for n in count())

    def pooled(self, footage: Footage) -> NDArray[np.float64]:
        """Those of all frames."""
        points, inside = self._points(footage)
        return points[inside]

    def check_length(self, footage: Footage) -> None:
        """A tenth may lie past the end, as when a tracker ran on."""
        late = sum(frame >= footage.count for frame in self.frames)
        if not footage.still and late > len(self.frames) / 10:
            raise InputError(
                f"{self.file.name} has its fixations up to frame {max(self.frames)}, but it has "
                f"only {footage.count} frames"
            )

    def stamp(self) -> list[Any]:
        return [*self.rows, *self.frames]

    def _points(self, footage: Footage) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """As fractions; and which of them are not looks off the screen."""
        points = (np.array(self.rows) + 0.5) / footage.size
        inside = np.asarray(((points >= 0) & (points < 1)).all(axis=1))
        if inside.mean() < 0.5:
            raise InputError(f"most of its fixations in {self.file.name} lie outside the picture")
        if np.max(self.rows) <= 1 < min(footage.size) / 8:
            raise InputError(f"its fixations in {self.file.name} must be in pixels, not fractions")
        return points, inside


class Ranges(Rows):
    def __call__(self, footage: Footage) -> Iterator[Truth]:
        return (Truth(abnormal=any(a <= frame <= b for a, b in self.rows)) for frame in count())


class TrackFile(Answer):
    def __call__(self, footage: Footage) -> Iterator[Truth]:
        try:
            frames = read_mot(self.file)
        except UsageError as error:
            raise InputError(str(error)) from error
        for frame in count():
            rows = frames.get(frame, np.zeros((0, 6)))
            rows = rows[rows[:, 5] != 0]
            boxes, still = rows[:, 1:5] / (footage.size * 2), np.zeros((len(rows), 2))
            yield Truth(tracks=Tracks(rows[:, 0].astype(np.int64), boxes, still))


class MapFile(Answer):
    """A picture: a mask if it is two-valued, fixations if those are dots, or else their density."""

    def __call__(self, footage: Footage) -> Iterator[Truth]:
        (grey,) = _frames(self.file, footage)
        if not grey.any():
            return repeat(Truth(mask=resize(grey > 0, footage.size[::-1])))
        top = int(grey.max())
        on = grey > top // 2
        neighbours = cv2.boxFilter(on.view(np.uint8), -1, (3, 3), normalize=False)[on]
        if np.count_nonzero(grey > 0.9 * top) < 0.5 * np.count_nonzero(grey > 0.1 * top):
            return repeat(Truth(density=resize(grey, footage.size[::-1]).astype(np.float32)))
        if neighbours.mean() < 3:
            return repeat(Truth(fixations=(np.argwhere(on)[:, ::-1] + 0.5) / on.shape[::-1]))
        return repeat(Truth(mask=resize(on, footage.size[::-1])))


class MaskVideo(Answer):
    """CDnet's levels: 255 moves; 0 and 50 do not; 85 and 170 are not scored."""

    def __call__(self, footage: Footage) -> Iterator[Truth]:
        first, last = self._scored_frames()
        frame = -1
        for frame, grey in enumerate(_frames(self.file, footage)):
            if first <= frame <= last:
                mask, known = grey > 212, (grey > 212) | (grey < 68)
                shape = footage.size[::-1]
                yield Truth(mask=resize(mask, shape), scored=resize(known, shape))
            else:
                yield Truth()
        if frame < last:
            raise InputError(f"{self.file.name} has only {frame + 1} frames")
        yield from repeat(Truth())

    def _scored_frames(self) -> tuple[float, float]:
        roi = self.file.with_name("roi.txt")
        if not roi.is_file():
            return 0, np.inf
        words = roi.read_text(encoding="utf-8-sig", errors="replace").replace(",", " ").split()
        if len(words) != 2 or not all(word.isdecimal() for word in words):
            raise InputError(f"{roi} must hold the first and the last scored frame")
        return int(words[0]), int(words[1])


def _frames(file: Path, footage: Footage) -> Iterator[Image]:
    item = Input(file, file.stem, (file,) if file.suffix.lower() in PICTURES else ())
    try:
        with closing(item.open()) as truth:
            (width, height), size = truth.size, footage.size
            if abs(width * size[1] / (height * size[0]) - 1) > 0.02:
                raise InputError(f"it is {width}x{height}, and the input is {size[0]}x{size[1]}")
            yield from (frame.render(truth.size, True) for frame in truth.frames())
    except InputError as error:
        raise InputError(f"its truth {file.name} cannot be used: {error}") from error


class Missing(Answer):
    def __call__(self, footage: Footage) -> Iterator[Truth]:
        raise InputError(self.entry or f"there is no truth for it in {self.file}")

    def stamp(self) -> list[Any]:
        return []
