"""What people say is in a picture or a frame."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from tectum.errors import InputError
from tectum.values.arrays import Image, Map, Mask, Size, resize
from tectum.values.geometry import Boxes, Tracks
from tectum.values.temporal import Box

#: One degree of visual angle, as a share of the longest side, in a usual eye-tracking set-up.
DEGREE = 0.03
#: The IoU at which MOTChallenge takes a track to be on a distractor.
ON_DISTRACTOR = 0.5


@dataclass(frozen=True)
class ClipLabels:
    """What happens in a whole clip from a fixed camera."""

    kind: str  # incident, busy, empty or quiet
    incidents: tuple[tuple[float, float], ...] = ()  # start and end, in seconds
    sightings: tuple[tuple[float, Box], ...] = ()  # the time and box of something that moves


@dataclass(frozen=True, eq=False)
class Truth:
    """Whatever is known of one frame; the rest is None.

    Fixations and boxes are fractions of the frame, from its top left. Maps and masks have the
    input's own size, which need not be the graph's working size.
    """

    supplied: ClassVar[bool] = True

    label: str | None = None  # the name of the subfolder that a picture is in
    fixations: NDArray[np.float64] | None = None  # (n, 2): x and y, from 0 to under 1
    density: Map | None = None  # of fixations, smoothed
    mask: Mask | None = None  # the target, what moves, or, with `abnormal`, what is abnormal
    scored: Mask | None = None  # where `mask` is known, if not everywhere
    abnormal: bool | None = None  # the frame is in a labelled range
    tracks: Tracks | None = None  # their velocities are 0
    others: NDArray[np.float64] | None = None  # the fixations on the other inputs
    #: Each viewer's fixations on a picture, in order, if the truth tells viewers apart.
    scanpaths: tuple[NDArray[np.float64], ...] | None = None
    #: Labelled boxes that are not among `tracks`. A distractor has the score 1, and the others 0.
    ignored: Boxes | None = None
    clip: ClipLabels | None = None
    _smoothed: dict[tuple[float, ...], Map] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def from_fixations(
        cls, pixels: NDArray[np.float64], size: Size, viewers: Sequence[Hashable] = ()
    ) -> Self:
        """From (n, 2) places in pixels from 0, and whose each is. Those off the picture go."""
        points, inside = on_picture(pixels, size)
        paths: dict[Hashable, list[int]] = {}
        for row in np.flatnonzero(inside).tolist() if viewers else ():
            paths.setdefault(viewers[row], []).append(row)
        scanpaths = tuple(points[rows] for rows in paths.values())
        return cls(fixations=points[inside], scanpaths=scanpaths or None)

    @classmethod
    def from_dots(cls, dots: Mask) -> Self:
        """From a mask that is set at each fixated pixel."""
        return cls(fixations=(np.argwhere(dots)[:, ::-1] + 0.5) / dots.shape[::-1])

    @classmethod
    def from_levels(cls, grey: Image, size: Size) -> Self:
        """From CDnet's levels: 255 moves; 0 and 50 do not; 85 and 170 are not scored."""
        moves = grey > 212
        known = moves | (grey < 68)
        return cls(mask=resize(moves, size[::-1]), scored=resize(known, size[::-1]))

    def without_distractors(self, found: Tracks) -> Tracks:
        """Pairs tracks with all labelled boxes, and drops those that get a distractor."""
        if self.ignored is None or self.tracks is None or not len(found):
            return found
        from scipy.optimize import linear_sum_assignment

        overlaps = _iou(np.concatenate([self.ignored.boxes, self.tracks.boxes]), found.boxes)
        overlaps[overlaps < ON_DISTRACTOR] = 0
        rows, columns = linear_sum_assignment(overlaps, maximize=True)
        is_distractor = np.r_[self.ignored.scores > 0, np.zeros(len(self.tracks), bool)]
        dropped = columns[is_distractor[rows] & (overlaps[rows, columns] > 0)]
        kept = np.delete(np.arange(len(found)), dropped)
        return Tracks(found.ids[kept], found.boxes[kept], found.velocities[kept])

    def attention(self, shape: tuple[int, ...], sigma: float = DEGREE) -> Map | None:
        """Where attention should go, at this shape: the fixations smoothed, or else the mask."""
        if self.fixations is None:
            known = self.mask if self.density is None else self.density
            return None if known is None else resize(known.astype(np.float32), shape)
        if (key := (*shape, sigma)) in self._smoothed:
            return self._smoothed[key]
        sigma *= max(shape)
        down, across = (
            np.exp(-0.5 * (((np.arange(n) + 0.5)[:, None] - n * places) / sigma) ** 2)
            for n, places in zip(shape, self.fixations.T[::-1], strict=True)
        )
        # Far tails would be denormal numbers, on which arithmetic is many times slower.
        down, across = (np.where(g > 1e-9, g, 0).astype(np.float32) for g in (down, across))
        return self._smoothed.setdefault(key, np.asarray(down @ across.T, np.float32))


def on_picture(pixels: NDArray[np.float64], size: Size) -> tuple[NDArray[np.float64], Mask]:
    """Fixations as fractions; and which of them are not looks off the screen."""
    points = (pixels + 0.5) / size
    inside = np.asarray(((points >= 0) & (points < 1)).all(axis=1))
    if not inside.size:
        raise InputError("it has no fixations")
    if inside.mean() < 0.5:
        raise InputError("most of its fixations lie outside the picture")
    if np.max(pixels) <= 1 < min(size) / 8:
        raise InputError("its fixations must be in pixels, not fractions")
    return points, inside


def _iou(first: NDArray[np.float64], second: NDArray[np.float64]) -> NDArray[np.float64]:
    low = np.maximum(first[:, None, :2], second[:, :2])
    high = np.minimum(first[:, None, 2:], second[:, 2:])
    both = (high - low).clip(0).prod(axis=2)
    areas = [(boxes[:, 2:] - boxes[:, :2]).prod(axis=1) for boxes in (first, second)]
    return np.asarray(both / (areas[0][:, None] + areas[1] - both).clip(1e-18))
