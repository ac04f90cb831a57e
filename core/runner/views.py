"""What a camera looks at, as a small grey picture by which its footage is known."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tectum.media.footage import Frame
from tectum.values.arrays import Floats, Image, resize, to_grey

SIZE = 96, 64  # width and height, whatever the footage's own
SAMPLES = 8  # frames of which the median is taken, at most; at least half as many if there are
FIRST_SPACING = 0.5  # seconds between two of them; it doubles as the footage goes on
BLACK = 16.0  # added to grey levels before their logarithm, so that noise in the dark is no edge
EDGE = 0.25  # the gradient of that logarithm at which an edge counts half
BARE = 0.03  # with a mean edge strength under this, a view shows too little to be told from others
TREND = 6.0  # pixels: the deviation of the blur that gives the broad trend of the edges
SHIFT = 2  # pixels by which two pictures of one view may lie apart
GREY, DARK = 1.5, 50.0  # the chroma and the grey level under which it is night
#: Correlations over which two views are one, and under which they are two. Lamps and infrared
#: leave few of the day's edges, so a day and a night are one over the lower, and never two.
SAME, DIFFERENT = 0.33, 0.2
FRESH = 0.6  # a view that correlates less with all that are known of a camera is noted too
MOST_VIEWS = 24  # that are noted of one camera
CHANGED = 20  # grey levels by which a pixel differs, if something else is there
#: One frame follows another if they differ by under this share of what moves in the two.
FOLLOWING = 0.5


@dataclass(frozen=True, eq=False)
class View:
    scene: Image  # the median over time
    first: Image
    last: Image
    night: bool

    def to_bytes(self) -> bytes:
        """One byte for the night, and a JPEG of the three pictures."""
        pictures = np.vstack([self.scene, self.first, self.last])
        return (
            bytes([self.night])
            + cv2.imencode(".jpg", pictures, [cv2.IMWRITE_JPEG_QUALITY, 75])[1].tobytes()
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        pictures: Any = cv2.imdecode(
            np.frombuffer(data[1:] or b"?", np.uint8), cv2.IMREAD_GRAYSCALE
        )
        if pictures is None or pictures.shape != (3 * SIZE[1], SIZE[0]):
            raise ValueError("it is not a view")
        scene, first, last = np.vsplit(pictures, 3)
        return cls(scene, first, last, bool(data[0]))

    @cached_property
    def _edges(self) -> Floats:
        """Edges as vectors at twice their angle, since infrared may reverse a contrast."""
        levels = cv2.GaussianBlur(np.log(self.scene + np.float32(BLACK)), (0, 0), 0.8)
        across = cv2.Sobel(levels, cv2.CV_32F, 1, 0)
        down = cv2.Sobel(levels, cv2.CV_32F, 0, 1)
        doubled = np.dstack([across**2 - down**2, 2 * across * down])
        return np.asarray(doubled / (across**2 + down**2 + EDGE**2)[..., None], np.float32)

    @cached_property
    def _pattern(self) -> Floats:
        """The edges less their broad trend, which unrelated scenes share, at unit length."""
        detail = self._edges - cv2.GaussianBlur(self._edges, (0, 0), TREND)
        return np.asarray(
            detail / (np.linalg.norm(detail[SHIFT:-SHIFT, SHIFT:-SHIFT]) + 1e-6), np.float32
        )

    @cached_property
    def bare(self) -> bool:
        return bool(np.linalg.norm(self._edges, axis=2).mean() < BARE)

    def correlation(self, other: "View") -> float:
        """The highest over the small shifts by which a mount sags, or a lens refocuses."""
        inner = other._pattern[SHIFT:-SHIFT, SHIFT:-SHIFT]
        windows = sliding_window_view(self._pattern, inner.shape)
        return float(np.einsum("abcijk,ijk->abc", windows, inner).max())

    def agrees_with(self, known: "list[View]") -> bool:
        least = {self.night: SAME, not self.night: DIFFERENT}
        return any(self.correlation(view) > least[view.night] for view in known)

    def contradicts(self, known: "list[View]") -> bool:
        """Whether it is plainly of another scene. If that cannot be told, it is not."""
        comparable = any(view.night == self.night and not view.bare for view in known)
        unlike = (self.correlation(view) < DIFFERENT for view in known)
        return comparable and not self.bare and all(unlike)

    def adds_to(self, known: "list[View]") -> bool:
        """Whether a camera of which these are known is better known with this one too."""
        alike = [view for view in known if view.night == self.night]
        if self.bare or len(alike) >= MOST_VIEWS // 2:
            return not known
        return all(self.correlation(view) < FRESH for view in alike)

    def opens_like(self, other: "View") -> bool:
        return not _changed(self.first, other.first)

    def follows(self, earlier: "View") -> bool:
        """Whether what moves at its start is where it was at the other's end."""
        moving = _changed(self.first, self.scene) + _changed(earlier.last, earlier.scene)
        return _changed(self.first, earlier.last) <= FOLLOWING * moving


class ViewFinder:
    """Takes a few frames, spread evenly over footage of a length that is not known."""

    def __init__(self) -> None:
        self._samples: list[Image] = []
        self._spacing = FIRST_SPACING
        self._due = 0.0

    def add(self, frame: Frame) -> None:
        self._last = frame
        if frame.time >= self._due:
            self._samples.append(_small(frame))
            if len(self._samples) > SAMPLES:
                self._samples = self._samples[::2]
                self._spacing *= 2
            self._due = frame.time + self._spacing

    def view(self) -> View:
        last = _small(self._last)
        scene = np.median([*self._samples, last], axis=0).astype(np.uint8)
        grey = to_grey(scene)
        chroma = np.abs(scene - grey[..., None].astype(np.float32)).mean()
        night = bool(chroma < GREY or grey.mean() < DARK)
        return View(grey, to_grey(self._samples[0]), to_grey(last), night)


def _small(frame: Frame) -> Image:
    return resize(frame.render(SIZE, False), SIZE[::-1])


def _changed(one: Image, other: Image) -> int:
    return int(np.count_nonzero(cv2.absdiff(one, other) > CHANGED))
