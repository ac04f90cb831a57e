"""Two tests of a region: light has no outline of its own, and foliage looks like its surround."""

import numpy as np

from tectum import Image, Mask, kernel
from tectum.nodes.casts import INDEX

INSIDE, OUTSIDE = 4, 2  # pixels to either side of a mask's border within which an edge is sought
LEAST_STEP = 6  # grey levels, over the noise
#: The share of a region's difference from the other picture that must fall away across its border.
STEEP = 0.4
LINES = 24  # rows and columns along which a border is sought; more only cost time
SWAY = 4  # pixels by which the background itself may have moved
PROBES = 8  # pixels along the shorter side of a box at which that is tried


@kernel
def difference(a: Image, ay: int, ax: int, b: Image, by: int, bx: int) -> int:
    """The largest difference in any colour channel."""
    largest = 0
    for channel in range(3):
        one, other = a[INDEX(ay), INDEX(ax), channel], b[INDEX(by), INDEX(bx), channel]
        largest = max(largest, int(abs(np.int64(one) - np.int64(other))))
    return largest


@kernel
def _is_sharp(picture: Image, other: Image, y: int, x: int, dy: int, dx: int) -> bool:
    """At the border pixel (y, x), with (dy, dx) pointing out of the region."""
    height, width = picture.shape[:2]
    out_y = min(height - 1, max(0, y + OUTSIDE * dy))
    out_x = min(width - 1, max(0, x + OUTSIDE * dx))
    outer = difference(picture, out_y, out_x, other, out_y, out_x)
    for depth in range(0, INSIDE + 1, 2):
        in_y = min(height - 1, max(0, y - depth * dy))
        in_x = min(width - 1, max(0, x - depth * dx))
        inner = difference(picture, in_y, in_x, other, in_y, in_x)
        step = difference(picture, in_y, in_x, picture, out_y, out_x)
        if min(step, inner - outer) > LEAST_STEP + STEEP * inner:
            return True
        out_y, out_x, outer = in_y, in_x, inner
    return False


@kernel
def outline_of(
    picture: Image, other: Image, mask: Mask, x0: int, y0: int, x1: int, y1: int
) -> tuple[float, float]:
    """The length of the mask's border in a box, and the share of it that is sharp in `picture`.

    The border is sharp where the picture has an edge, and its difference from `other` ends there.
    The edges of the frame are no border.
    """
    height, width = mask.shape
    length = sharp = 0.0
    stride = 1 + (y1 - y0) // LINES
    for y in range(y0 + stride // 2, y1, stride):
        for x in range(max(0, x0 - 2), min(width - 1, x1 + 1)):
            if mask[y, x] != mask[y, x + 1]:
                way = 1 if mask[y, x] else -1
                length += stride
                sharp += stride * _is_sharp(picture, other, y, x + int(way < 0), 0, way)
    stride = 1 + (x1 - x0) // LINES
    for y in range(max(0, y0 - 2), min(height - 1, y1 + 1)):
        for x in range(x0 + stride // 2, x1, stride):
            if mask[y, x] != mask[y + 1, x]:
                way = 1 if mask[y, x] else -1
                length += stride
                sharp += stride * _is_sharp(picture, other, y + int(way < 0), x, way, 0)
    return length, float(sharp / np.maximum(length, 1))


@kernel
def camouflage_of(
    image: Image, plate: Image, mask: Mask, x0: int, y0: int, x1: int, y1: int
) -> float:
    """The share of a region's difference from the plate that the plate's nearby pixels explain.

    This is the test for a displaced background of Elgammal, Harwood and Davis (2000).
    """
    height, width = mask.shape
    stride = 1 + min(x1 - x0, y1 - y0) // PROBES
    whole = explained = 0.0
    for y in range(y0 + stride // 2, y1, stride):
        for x in range(x0 + stride // 2, x1, stride):
            if mask[y, x]:
                own = nearest = difference(image, y, x, plate, y, x)
                for j in range(max(0, y - SWAY), min(height, y + SWAY + 1), 2):
                    for i in range(max(0, x - SWAY), min(width, x + SWAY + 1), 2):
                        nearest = min(nearest, difference(image, y, x, plate, j, i))
                whole += own
                explained += own - nearest
    return explained / max(whole, 1)
