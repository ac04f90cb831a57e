"""Features of the motion field, which can still be read in a crowd."""

import math
from dataclasses import field

import numpy as np
from numpy.typing import NDArray

from tectum import CameraState, Clock, Feature, Features, Floats, TileMotion, Visitors, kernel, node

COLUMNS = (
    Feature("speed", resolution=0.1, span=(-5.5, 1.0)),
    Feature("lingering", resolution=0.04, span=(0.0, 1.0)),
)
#: Longest sides a second that are added to a speed before its logarithm; and the least that moves.
CRAWL, LEAST_SPEED = 0.01, 0.003
#: Seconds over which a velocity is averaged along its own path: half a step, which evens out gait.
STEP_TIME = 0.25
#: The ground is foreshortened by the sine of the camera's tilt, which is taken to be 34 degrees.
FORESHORTENING = 1.8
REACH = 2  # tiles to each side over which speed is pooled
WINDOW = (2 * REACH + 1) ** 2
#: A body's speed is this quantile of its tiles' speeds, which leaves out its swinging limbs.
BODY = 0.3
BULK = 0.25  # the power of the window's moving share by which that is scaled: a cart over a hand
WHOLE = 8  # moving tiles in the window, with which a measurement is fully trusted
#: And its path must go back for this share of that average, or of the footage so far:
#: one wrong flow vector has no past.
ESTABLISHED = 0.45
#: A velocity starts a new path if it differs from that average by the slower one's speed plus this,
#: in longest sides a second. No body turns so. A wrong match does, as at a cut in the recording.
ABRUPT = 0.05
#: Motion at this speed counts 37% as slow, and slow motion is averaged over these seconds.
SLOW, LINGER_TIME = 0.04, 2.0
ACROSS, DOWN = 2, 1  # tiles to each side over which slow motion is pooled
PASS_TIME = 0.5  # seconds of motion in a tile that count as one pass

NO_ROWS = Features.empty("motion", COLUMNS)

Indices = NDArray[np.intp]


@node("features.motion")
class MotionFeatures:
    """A row for each moving tile: the log of the ground speed around it, and how much lingers.

    Lingering is the running average of the share of the tiles around that move slowly.
    """

    _lingering: Floats = field(init=False)
    _age: float = field(default=0.0, init=False)  # seconds; the first frame has no flow
    _still: TileMotion | None = field(default=None, init=False)  # the last flow with no motion
    _rest: float = field(default=0.0, init=False)  # seconds for which nothing has moved
    #: For each tile: the weighted sum of the velocities along its path, as x, y and the weight.
    _trails: Floats | None = field(default=None, init=False)

    def __call__(
        self, flow: TileMotion, visitors: Visitors, clock: Clock, camera: CameraState | None = None
    ) -> Features:
        grid = flow.velocity.shape[:2]
        if self._trails is None or grid != self._lingering.shape or (camera and camera.gap):
            self._trails = np.zeros((*grid, 3), np.float32)
            self._lingering = np.zeros(grid, np.float32)
            self._age = -clock.dt
        age = self._age
        self._age += clock.dt
        if flow is self._still or not _moves(flow.velocity):
            self._still = flow
            self._rest += clock.dt
            return NO_ROWS
        if self._rest:
            self._trails[:] = 0
            self._lingering *= math.exp(-self._rest / LINGER_TIME)
            self._rest = 0.0
        established = ESTABLISHED * -math.expm1(-age / STEP_TIME)
        state = self._trails, self._lingering
        owners = visitors.objects.boxes, visitors.objects.ids * visitors.certain
        rows = _describe(flow.velocity, *state, *owners, established, clock.dt)
        return Features("motion", COLUMNS, *rows)


@kernel
def _moves(velocity: Floats) -> bool:
    count = 0
    for part in velocity.ravel():
        count += part != 0
    return count > 0


@kernel
def _describe(
    velocity: Floats,
    trails: Floats,
    lingering: Floats,
    boxes: Floats,
    owners: NDArray[np.int64],
    established: float,
    dt: float,
) -> tuple[Floats, Floats, NDArray[np.int64], Floats, Floats]:
    rows, columns = lingering.shape
    ys, xs = np.nonzero(velocity[..., 0] ** 2 + velocity[..., 1] ** 2 >= LEAST_SPEED**2)
    _linger(lingering, velocity, ys, xs, dt)
    speeds, history = _ground_speeds(trails, velocity, ys, xs, dt)
    values = np.empty((len(ys), 2), np.float32)
    tiles = np.empty((len(ys), 4), np.float32)
    ids = np.empty(len(ys), np.int64)
    confidence = np.empty(len(ys), np.float32)
    around = np.empty(WINDOW, np.float32)
    for n in range(len(ys)):
        y, x = ys[n], xs[n]
        count = _sorted_speeds(speeds, y, x, around)
        speed = around[int(BODY * (count - 1) + 0.5)] if count else 0
        values[n, 0] = np.log(speed + CRAWL) + BULK * np.log(max(count, 1) / WINDOW)
        values[n, 1] = lingering[y, x]
        confidence[n] = min(1.0, count / WHOLE)
        if history[n] < established:
            confidence[n] *= history[n] / established
        tiles[n] = x / columns, y / rows, (x + 1) / columns, (y + 1) / rows
        ids[n] = _owner(tiles[n], boxes, owners)
    weights = np.full(len(ys), min(1.0, dt / PASS_TIME), np.float32)
    return values, tiles, ids, weights, confidence


@kernel
def _ground_speeds(
    trails: Floats, velocity: Floats, ys: Indices, xs: Indices, dt: float
) -> tuple[Floats, Floats]:
    """Carry the trails along the flow, and add the new velocities.

    Give the speed of each tile's average, and the weight that each moving tile had before.
    """
    rows, columns, _ = trails.shape
    rate = 1 - np.exp(-dt / STEP_TIME)
    step = dt * max(rows, columns)
    before = trails.copy()
    trails[:] = 0
    speeds = np.zeros((rows, columns), np.float32)
    history = np.empty(len(ys), np.float32)
    for n in range(len(ys)):
        y, x = ys[n], xs[n]
        from_x = x - velocity[y, x, 0] * step
        from_y = y - velocity[y, x, 1] * step
        left, top = int(np.floor(from_x)), int(np.floor(from_y))
        for j in range(max(0, top), min(rows, top + 2)):
            for i in range(max(0, left), min(columns, left + 2)):
                share = (1 - abs(from_y - j)) * (1 - abs(from_x - i))
                for k in range(3):
                    trails[y, x, k] += share * before[j, i, k]
        if _is_abrupt(velocity[y, x], trails[y, x]):
            trails[y, x] = 0
        history[n] = trails[y, x, 2]
        trails[y, x, 0] += rate * (velocity[y, x, 0] - trails[y, x, 0])
        trails[y, x, 1] += rate * (velocity[y, x, 1] - trails[y, x, 1])
        trails[y, x, 2] += rate * (1 - trails[y, x, 2])
        across, down = trails[y, x, 0], FORESHORTENING * trails[y, x, 1]
        speeds[y, x] = np.sqrt(across * across + down * down) / trails[y, x, 2]
    return speeds, history


@kernel
def _is_abrupt(velocity: Floats, trail: Floats) -> bool:
    new = complex(velocity[0], velocity[1]) * trail[2]
    usual = complex(trail[0], trail[1])
    return bool(abs(new - usual) > ABRUPT * trail[2] + min(abs(new), abs(usual)))


@kernel
def _linger(lingering: Floats, velocity: Floats, ys: Indices, xs: Indices, dt: float) -> None:
    rows, columns = lingering.shape
    kept = np.exp(-dt / LINGER_TIME)
    for j in range(rows):
        for i in range(columns):
            lingering[j, i] *= kept * (lingering[j, i] > 1e-6)  # denormal numbers are slow
    for n in range(len(ys)):
        y, x = ys[n], xs[n]
        speed = np.sqrt(velocity[y, x, 0] ** 2 + velocity[y, x, 1] ** 2)
        slow = (1 - kept) * np.exp(-speed / SLOW) / ((2 * ACROSS + 1) * (2 * DOWN + 1))
        for j in range(max(0, y - DOWN), min(rows, y + DOWN + 1)):
            for i in range(max(0, x - ACROSS), min(columns, x + ACROSS + 1)):
                lingering[j, i] += slow


@kernel
def _sorted_speeds(speeds: Floats, y: int, x: int, out: Floats) -> int:
    """Put the speeds of the moving tiles around one into `out`, in order, and count them."""
    count = 0
    for j in range(max(0, y - REACH), min(speeds.shape[0], y + REACH + 1)):
        for i in range(max(0, x - REACH), min(speeds.shape[1], x + REACH + 1)):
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
