"""The parts of the frame to watch."""

from dataclasses import field
from typing import Annotated, Any, Self

import cv2
import numpy as np
from annotated_types import MinLen
from numpy.typing import NDArray

from tectum import Floats, Fraction, Image, Mask, kernel, node

Polygon = Annotated[tuple[tuple[Fraction, Fraction], ...], MinLen(3)]

SHAPE = (256, 256)  # of the mask, if no image gives it one
#: A box is in the zones if this share of it is, or if it covers this share of them.
INSIDE = 0.3


@node("motion.zones")
class Zones:
    """A mask of what lies in a `watch` polygon, if there is any, and in no `ignore` polygon.

    A polygon is a list of [x, y] points, as fractions of the frame.
    """

    watch: tuple[Polygon, ...] = ()
    ignore: tuple[Polygon, ...] = ()
    _allowed: Mask | None = field(default=None, init=False)

    def __call__(self, image: Image | None = None) -> Mask:
        if self._allowed is None:
            canvas = np.full(SHAPE if image is None else image.shape[:2], not self.watch, np.uint8)
            for polygons, value in ((self.watch, 1), (self.ignore, 0)):
                for polygon in polygons:
                    corners = np.rint(np.array(polygon) * canvas.shape[::-1] - 0.5).astype(np.int32)
                    cv2.fillPoly(canvas, [corners], value)
            self._allowed = canvas.view(np.bool_)
        return self._allowed


class Watched:
    """Tells which boxes lie in a mask of zones."""

    def __init__(self, mask: Mask) -> None:
        self.everything = bool(mask.all())
        self._mask = mask
        self._sums: Any = cv2.integral(mask.view(np.uint8))

    @classmethod
    def of(cls, mask: Mask, last: Self | None) -> Self:
        """The last one serves again while the mask is the same."""
        return last if last is not None and last._mask is mask else cls(mask)

    def holds(self, boxes: NDArray[Any]) -> NDArray[np.bool_]:
        return _holds(self._sums, np.ascontiguousarray(boxes, np.float32))


@kernel
def _holds(sums: NDArray[np.int32], boxes: Floats) -> NDArray[np.bool_]:
    """`sums` is the mask's integral image."""
    height, width = sums.shape[0] - 1, sums.shape[1] - 1
    held = np.empty(len(boxes), np.bool_)
    for n, box in enumerate(boxes):
        x0 = min(max(int(box[0] * width), 0), width - 1)
        y0 = min(max(int(box[1] * height), 0), height - 1)
        x1 = min(max(int(np.ceil(box[2] * width)), 1), width)
        y1 = min(max(int(np.ceil(box[3] * height)), 1), height)
        inside = sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0]
        held[n] = inside > INSIDE * min((x1 - x0) * (y1 - y0), sums[height, width])
    return held
