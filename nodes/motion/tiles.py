"""The motion in each tile of the frame."""

import numpy as np
from numpy.typing import NDArray

from tectum import Count, Fraction, Mask, TileMotion, Tracks, kernel, node


def tile_grid(shape: tuple[int, ...], tile: float) -> tuple[int, int]:
    """Rows and columns of tiles that are as near to `tile` pixels as divides the frame."""
    return max(1, round(shape[0] / tile)), max(1, round(shape[1] / tile))


@node("motion.tiles")
def tiles(mask: Mask, tracks: Tracks, *, tile: Count = 8, coverage: Fraction = 0.25) -> TileMotion:
    """Give a tile the velocity of the tracked object that fills `coverage` of it (thesis 4.4.1)."""
    velocity = np.zeros((*tile_grid(mask.shape, tile), 2), np.float32)
    _spread(mask, tracks.boxes, tracks.velocities, coverage, velocity)
    return TileMotion(velocity)


@kernel
def _spread(
    mask: Mask,
    boxes: NDArray[np.float64],
    velocities: NDArray[np.float64],
    coverage: float,
    out: NDArray[np.float32],
) -> None:
    (height, width), (rows, columns, _) = mask.shape, out.shape
    side = max(height, width)
    areas = (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])
    for i in np.argsort(-areas):  # a small object within a large one's box keeps its tiles
        x0, y0, x1, y1 = boxes[i]
        for row in range(max(0, int(y0 * rows)), min(rows, int(np.ceil(y1 * rows)))):
            top, bottom = row * height // rows, (row + 1) * height // rows
            for column in range(
                max(0, int(x0 * columns)), min(columns, int(np.ceil(x1 * columns)))
            ):
                left, right = column * width // columns, (column + 1) * width // columns
                filled = np.count_nonzero(mask[top:bottom, left:right])
                if filled and filled >= coverage * (bottom - top) * (right - left):
                    out[row, column, 0] = velocities[i, 0] * width / side
                    out[row, column, 1] = velocities[i, 1] * height / side
