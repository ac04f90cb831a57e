"""One input's truth, in each of the forms that it comes in."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count, repeat
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from tectum.errors import InputError
from tectum.media.datasets import Sample
from tectum.media.files import stamp
from tectum.media.footage import Footage
from tectum.truth.files import read_mot_truth, read_truth_frames
from tectum.values.arrays import resize
from tectum.values.truth import Truth, on_picture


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
    #: Each row's two numbers, end to end.
    cells: Sequence[float] = ()

    @property
    def rows(self) -> NDArray[np.float64]:
        return np.array(self.cells).reshape(-1, 2)

    def stamp(self) -> list[Any]:
        return list(self.rows.tolist())


@dataclass(frozen=True)
class Fixations(Rows):
    #: The frame of each row, from 0, if the table has that column.
    frames: Sequence[int] = ()
    #: A number for each row's viewer, or 0 if the table does not say.
    viewers: Sequence[int] = ()

    def __call__(self, footage: Footage) -> Iterator[Truth]:
        if footage.still or not self.frames:
            with self._named():
                viewers = self.viewers if any(self.viewers) else ()
                return repeat(Truth.from_fixations(self.rows, footage.size, viewers))
        points, inside = self._points(footage)
        rows = defaultdict(list)
        for row in np.flatnonzero(inside).tolist():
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
        return [*self.rows.tolist(), *self.frames]

    def _points(self, footage: Footage) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        with self._named():
            return on_picture(self.rows, footage.size)

    @contextmanager
    def _named(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"in {self.file.name}, {error}") from error


class Ranges(Rows):
    def __call__(self, footage: Footage) -> Iterator[Truth]:
        ranges = self.rows.tolist()
        return (Truth(abnormal=any(a <= frame <= b for a, b in ranges)) for frame in count())


class TrackFile(Answer):
    def __call__(self, footage: Footage) -> Iterator[Truth]:
        return read_mot_truth(self.file, footage.size)


class MapFile(Answer):
    """A picture: a mask if it is two-valued, fixations if those are dots, or else their density."""

    def __call__(self, footage: Footage) -> Iterator[Truth]:
        (grey,) = read_truth_frames(self.file, footage.size)
        if not grey.any():
            return repeat(Truth(mask=resize(grey > 0, footage.size[::-1])))
        top = int(grey.max())
        on = grey > top // 2
        neighbours = cv2.boxFilter(on.view(np.uint8), -1, (3, 3), normalize=False)[on]
        if np.count_nonzero(grey > 0.9 * top) < 0.5 * np.count_nonzero(grey > 0.1 * top):
            return repeat(Truth(density=resize(grey, footage.size[::-1]).astype(np.float32)))
        if neighbours.mean() < 3:
            return repeat(Truth.from_dots(on))
        return repeat(Truth(mask=resize(on, footage.size[::-1])))


class MaskVideo(Answer):
    """A video of masks, with CDnet's levels."""

    def __call__(self, footage: Footage) -> Iterator[Truth]:
        first, last = self._scored_frames()
        frame = -1
        for frame, grey in enumerate(read_truth_frames(self.file, footage.size)):
            yield Truth.from_levels(grey, footage.size) if first <= frame <= last else Truth()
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


@dataclass(frozen=True)
class FromReader(Answer):
    """What a data set's reader gives."""

    sample: Sample = field(kw_only=True)

    def __call__(self, footage: Footage) -> Iterator[Truth]:
        assert self.sample.truth
        count = 0
        for truth in self.sample.truth(footage.size):
            if footage.still:
                yield from repeat(truth)
            if not footage.is_lost(count):
                yield truth
            count += 1
        raise InputError(f"it has more frames than its truth {self.file.name}, which has {count}")

    def check_length(self, footage: Footage) -> None:
        length = self.sample.length() if self.sample.length and not footage.problem else 0
        if footage.count < length:
            raise InputError(
                f"it has only {footage.count} frames, and its truth {self.file.name} has {length}"
            )


class Missing(Answer):
    def __call__(self, footage: Footage) -> Iterator[Truth]:
        raise InputError(self.entry or f"there is no truth for it in {self.file}")

    def stamp(self) -> list[Any]:
        return []
