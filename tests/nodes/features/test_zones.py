"""Which rows lie in the zones, against a count of pixels."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tectum import Features
from tectum.nodes.features.zones import Within
from tectum.nodes.motion.zones import INSIDE, Zones


def kept(boxes, mask):
    ones = np.ones(len(boxes), np.float32)
    boxes = np.array(boxes, np.float32)
    rows = Features("table", (), ones[:, None][:, :0], boxes, np.arange(len(boxes)), ones, ones)
    return Within()({"rows": rows}, mask)["rows"].ids.tolist()


@given(st.integers(0, 10_000))
def test_a_box_is_kept_if_enough_of_it_is_in_the_zones_or_of_them_in_it(seed):
    random = np.random.default_rng(seed)
    mask = np.kron(random.random((4, 5)) < random.random(), np.ones((6, 8), bool))
    boxes = np.sort(random.uniform(-0.1, 1.1, (30, 2, 2)).clip(0, 1), axis=1).reshape(-1, 4)
    boxes = boxes[(boxes[:, :2] < boxes[:, 2:]).all(axis=1)]
    y, x = np.indices(mask.shape)
    literal = []
    for n, (x0, y0, x1, y1) in enumerate(boxes * (40, 24, 40, 24)):
        touched = (x + 1 > x0) & (x < x1) & (y + 1 > y0) & (y < y1)
        both = (touched & mask).sum()
        if both > INSIDE * touched.sum() or both > INSIDE * mask.sum():
            literal.append(n)
    assert kept(boxes, mask) == literal


def test_a_large_visitor_who_covers_a_small_zone_is_in_it():
    door = ((0.5, 0.5), (0.55, 0.5), (0.55, 0.55), (0.5, 0.55))
    assert kept([(0.2, 0.2, 0.9, 0.9), (0.1, 0.1, 0.4, 0.9)], Zones(watch=(door,))()) == [0]
