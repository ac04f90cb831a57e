"""`features.motion` against the literal form of its equation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import map_coordinates

from tectum import Clock, Objects, TileMotion, Visitors
from tectum.nodes.features import motion

ROWS, COLUMNS = 6, 9
DT = 0.2


def random_visitors(random, count=4):
    corners = random.uniform(0, 0.6, (count, 2))
    boxes = np.c_[corners, corners + random.uniform(0.05, 0.4, (count, 2))].astype(np.float32)
    pairs = np.zeros((count, 2), np.float32)
    ones = np.ones(count, np.float32)
    ids = np.arange(count) + 1
    objects = Objects(ids, boxes, pairs, pairs, ones, ones, pairs, ones, ones, ones)
    return Visitors(objects, random.random(count) < 0.7, np.zeros(count), {})


def moving_around(speeds, y, x, across, down):
    return sorted(
        speed
        for (j, i), speed in np.ndenumerate(speeds)
        if abs(j - y) <= down and abs(i - x) <= across and speed >= motion.LEAST_SPEED
    )


def carried(trails, velocity):
    """Each tile takes what lay where its motion came from."""
    ys, xs = np.indices((ROWS, COLUMNS))
    came_from = [ys - velocity[..., 1] * DT * COLUMNS, xs - velocity[..., 0] * DT * COLUMNS]
    planes = [
        map_coordinates(trails[..., k], came_from, order=1, mode="grid-constant") for k in range(3)
    ]
    return np.dstack(planes)


def owner_of(tile, visitors):
    objects = visitors.objects.select(visitors.certain)
    touching = [
        (np.prod(box[2:] - box[:2]), identity)
        for identity, box in zip(objects.ids, objects.boxes, strict=True)
        if (np.maximum(box[:2], tile[:2]) < np.minimum(box[2:], tile[2:])).all()
    ]
    return min(touching, default=(0, 0))[1]


@given(st.integers(0, 10_000))
def test_each_moving_tile_has_the_speed_and_the_lingering_around_it(seed):
    random = np.random.default_rng(seed)
    describe = motion.MotionFeatures()
    lingering = np.zeros((ROWS, COLUMNS))
    trails = np.zeros((ROWS, COLUMNS, 3))
    window = (2 * motion.ACROSS + 1) * (2 * motion.DOWN + 1)
    for frame in range(5):
        velocity = random.normal(0, 0.1, (ROWS, COLUMNS, 2)).astype(np.float32)
        velocity *= random.choice([0, 0.01, 1], (ROWS, COLUMNS, 1))
        visitors = random_visitors(random)
        rows = describe(TileMotion(velocity), visitors, Clock(frame, frame * DT, DT))
        speeds = np.linalg.norm(velocity, axis=2)
        for y, x in np.ndindex(ROWS, COLUMNS):
            around = np.array(moving_around(speeds, y, x, motion.ACROSS, motion.DOWN))
            slow = np.exp(-around / motion.SLOW).sum() / window
            lingering[y, x] += rate(DT, motion.LINGER_TIME) * (slow - lingering[y, x])
        moving = speeds >= motion.LEAST_SPEED
        before = carried(trails, velocity)
        mean = before[..., :2] / np.maximum(before[..., 2:], 1e-12)
        jump = np.linalg.norm(velocity - mean, axis=2)
        before[jump > motion.ABRUPT + np.minimum(speeds, np.linalg.norm(mean, axis=2))] = 0
        now = np.dstack([velocity, np.ones_like(speeds)])
        trails = (before + rate(DT, motion.STEP_TIME) * (now - before)) * moving[..., None]
        ground = np.hypot(trails[..., 0], motion.FORESHORTENING * trails[..., 1])
        ground[moving] /= trails[moving, 2]
        established = motion.ESTABLISHED * rate((frame - 1) * DT, motion.STEP_TIME)
        assert len(rows) == moving.sum()
        assert rows.weights == pytest.approx(DT / motion.PASS_TIME)
        for n, (y, x) in enumerate(np.argwhere(moving)):
            around = moving_around(ground, y, x, motion.REACH, motion.REACH)
            body = around[int(motion.BODY * (len(around) - 1) + 0.5)] if around else 0
            bulk = (max(len(around), 1) / motion.WINDOW) ** motion.BULK
            past = min(1, before[y, x, 2] / established) if frame > 1 else 1
            trust = min(1, len(around) / motion.WHOLE) * past
            tile = np.array([x, y, x + 1, y + 1]) / (COLUMNS, ROWS, COLUMNS, ROWS)
            assert np.exp(rows["speed"][n]) == pytest.approx((body + motion.CRAWL) * bulk, rel=1e-3)
            assert rows["lingering"][n] == pytest.approx(lingering[y, x], abs=1e-5)
            assert rows.confidence[n] == pytest.approx(trust, abs=1e-4)
            assert rows.boxes[n] == pytest.approx(tile)
            assert rows.ids[n] == owner_of(tile, visitors)


def test_a_cut_in_the_recording_is_no_dash():
    """Across a cut, the flow matches one walker to another, far away."""
    describe = motion.MotionFeatures()
    visitors = random_visitors(np.random.default_rng(0))
    trusted = []
    for frame, speed in enumerate([0.04] * 8 + [0.25] + [0.04] * 4):
        velocity = np.full((ROWS, COLUMNS, 2), (speed, 0), np.float32)
        rows = describe(TileMotion(velocity), visitors, Clock(frame, frame * DT, DT))
        trusted += np.exp(rows["speed"][rows.confidence > 0]).tolist()
    assert max(trusted) == pytest.approx(0.04 + motion.CRAWL)


def rate(seconds, time):
    return 1 - np.exp(-seconds / time)
