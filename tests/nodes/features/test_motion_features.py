"""`features.motion` against the literal form of its equation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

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


def moving_around(speeds, y, x):
    return sorted(
        speed
        for (j, i), speed in np.ndenumerate(speeds)
        if abs(j - y) <= motion.DOWN and abs(i - x) <= motion.ACROSS and speed >= motion.LEAST_SPEED
    )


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
    rate = 1 - np.exp(-DT / motion.LINGER_TIME)
    for frame in range(4):
        velocity = random.normal(0, 0.04, (ROWS, COLUMNS, 2)).astype(np.float32)
        velocity *= random.choice([0, 0.03, 1], (ROWS, COLUMNS, 1))
        visitors = random_visitors(random)
        rows = describe(TileMotion(velocity), visitors, Clock(frame, frame * DT, DT))
        speeds = np.linalg.norm(velocity, axis=2)
        for y, x in np.ndindex(ROWS, COLUMNS):
            slow = sum(np.exp(-speed / motion.SLOW) for speed in moving_around(speeds, y, x))
            lingering[y, x] += rate * (slow / motion.WINDOW - lingering[y, x])
        moving = np.argwhere(speeds >= motion.LEAST_SPEED)
        assert len(rows) == len(moving)
        assert rows.weights == pytest.approx(DT / motion.PASS_TIME)
        for n, (y, x) in enumerate(moving):
            around = moving_around(speeds, y, x)
            body = around[int(motion.BODY * (len(around) - 1) + 0.5)]
            bulk = (len(around) / motion.WINDOW) ** motion.BULK
            tile = np.array([x, y, x + 1, y + 1]) / (COLUMNS, ROWS, COLUMNS, ROWS)
            assert np.exp(rows["speed"][n]) == pytest.approx((body + motion.CRAWL) * bulk, rel=1e-4)
            assert rows["lingering"][n] == pytest.approx(lingering[y, x], abs=1e-5)
            assert rows.confidence[n] == pytest.approx(min(1, len(around) / motion.WHOLE))
            assert rows.boxes[n] == pytest.approx(tile)
            assert rows.ids[n] == owner_of(tile, visitors)
