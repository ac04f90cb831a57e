"""The parts of the frame to watch."""

from dataclasses import field
from typing import Annotated

import cv2
import numpy as np
from annotated_types import MinLen

from tectum import Fraction, Image, Mask, node

Polygon = Annotated[tuple[tuple[Fraction, Fraction], ...], MinLen(3)]


@node("motion.zones")
class Zones:
    """A mask of what lies in a `watch` polygon, if there is any, and in no `ignore` polygon.

    A polygon is a list of [x, y] points, as fractions of the frame.
    """

    watch: tuple[Polygon, ...] = ()
    ignore: tuple[Polygon, ...] = ()
    _allowed: Mask | None = field(default=None, init=False)

    def __call__(self, image: Image) -> Mask:
        if self._allowed is None:
            canvas = np.full(image.shape[:2], not self.watch, np.uint8)
            for polygons, value in ((self.watch, 1), (self.ignore, 0)):
                for polygon in polygons:
                    corners = np.rint(np.array(polygon) * canvas.shape[::-1] - 0.5).astype(np.int32)
                    cv2.fillPoly(canvas, [corners], value)
            self._allowed = canvas.view(np.bool_)
        return self._allowed
