"""Features of the motion field, which can still be read in a crowd."""

from dataclasses import field

import numpy as np
from numpy.typing import NDArray

from tectum import Clock, Feature, Features, TileMotion, Visitors, kernel, node

Floats = NDArray[np.float32]

COLUMNS = (
    Feature("speed", resolution=0.08, span=(-5.5, 1.0)),
    Feature("lingering", resolution=0.04, span=(0.0, 1.0)),
)
#: Longest sides a second that are added to a speed before its logarithm; and the least that moves.
CRAWL, LEAST_SPEED = 0.01, 0.003
ACROSS, DOWN = 2, 1  # tiles to each side over which motion is pooled
WINDOW = (2 * ACROSS + 1) * (2 * DOWN + 1)
#: A body's speed is this quantile of its tiles' speeds, which leaves out its swinging limbs.
BODY = 0.3
BULK = 0.25  # the power of the window's moving share by which that is scaled: a cart over a hand
WHOLE = 7  # moving tiles in the window, with which a measurement is fully trusted
#: Motion at this speed counts 37% as slow, and slow motion is averaged over these seconds.
SLOW, LINGER_TIME = 0.04, 2.0
PASS_TIME = 0.5  # seconds of motion in a tile that count as one pass


@node("features.motion")
class MotionFeatures:
    """A row for each moving tile: the log of the speed around it, and how much lingers there.

    Lingering is the running average of the share of the tiles around that move slowly.
    """

    _lingering: Floats | None = field(default=None, init=False)

    def __call__(self, flow: TileMotion, visitors: Visitors, clock: Clock) -> Features:
        if self._lingering is None:
            self._lingering = np.zeros(flow.velocity.shape[:2], np.float32)
        owners = visitors.objects.ids * visitors.certain
        rows = _describe(flow.velocity, self._lingering, visitors.objects.boxes, owners, clock.dt)
        return Features("motion", COLUMNS, *rows)


@kernel
def _describe(
    velocity: Floats, lingering: Floats, boxes: Floats, owners: NDArray[np.int64], dt: float
) -> tuple[Floats, Floats, NDArray[np.int64], Floats, Floats]:
    rows, columns = lingering.shape
    speeds = np.sqrt(velocity[..., 0] ** 2 + velocity[..., 1] ** 2)
    ys, xs = np.nonzero(speeds >= LEAST_SPEED)
    _linger(lingering, speeds, ys, xs, dt)
    values = np.empty((len(ys), 2), np.float32)
    tiles = np.empty((len(ys), 4), np.float32)
    ids = np.empty(len(ys), np.int64)
    confidence = np.empty(len(ys), np.float32)
    around = np.empty(WINDOW, np.float32)
    for n in range(len(ys)):
        y, x = ys[n], xs[n]
        count = _sorted_speeds(speeds, y, x, around)
        speed = around[int(BODY * (count - 1) + 0.5)]
        values[n, 0] = np.log(speed + CRAWL) + BULK * np.log(count / WINDOW)
        values[n, 1] = lingering[y, x]
        confidence[n] = min(1.0, count / WHOLE)
        tiles[n] = x / columns, y / rows, (x + 1) / columns, (y + 1) / rows
        ids[n] = _owner(tiles[n], boxes, owners)
    weights = np.full(len(ys), min(1.0, dt / PASS_TIME), np.float32)
    return values, tiles, ids, weights, confidence


@kernel
def _linger(
    lingering: Floats, speeds: Floats, ys: NDArray[np.intp], xs: NDArray[np.intp], dt: float
) -> None:
    kept = np.exp(-dt / LINGER_TIME)
    for j in range(lingering.shape[0]):
        for i in range(lingering.shape[1]):
            lingering[j, i] *= kept * (lingering[j, i] > 1e-6)  # denormal numbers are slow
    for n in range(len(ys)):
        y, x = ys[n], xs[n]
        slow = (1 - kept) * np.exp(-speeds[y, x] / SLOW) / WINDOW
        lingering[max(0, y - DOWN) : y + DOWN + 1, max(0, x - ACROSS) : x + ACROSS + 1] += slow


@kernel
def _sorted_speeds(speeds: Floats, y: int, x: int, out: Floats) -> int:
    """Put the speeds of the moving tiles around one into `out`, in order, and count them."""
    count = 0
    for j in range(max(0, y - DOWN), min(speeds.shape[0], y + DOWN + 1)):
        for i in range(max(0, x - ACROSS), min(speeds.shape[1], x + ACROSS + 1)):
            if speeds[j, i] >= LEAST_SPEED:
                place = count
                while place and out[place - 1] > speeds[j, i]:
                    out[place] = out[place - 1]
                    place -= 1
                out[place] = speeds[j, i]
                count += 1
    return count


@kernel
def _owner(tile: Floats, boxes: Floats, owners: NDArray[np.int64]) -> int:
    """The id of the smallest box that touches the tile, or 0."""
    owner = 0
    smallest = np.inf
    for n in range(len(boxes)):
        x0, y0, x1, y1 = boxes[n, 0], boxes[n, 1], boxes[n, 2], boxes[n, 3]
        touches = x0 < tile[2] and tile[0] < x1 and y0 < tile[3] and tile[1] < y1
        if touches and owners[n] and (x1 - x0) * (y1 - y0) < smallest:
            owner = owners[n]
            smallest = (x1 - x0) * (y1 - y0)
    return owner
