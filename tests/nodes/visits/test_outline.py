"""The tests that tell an object from light and from foliage."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tectum.nodes.visits.outline import PROBES, SWAY, camouflage_of, outline_of


@given(st.integers(0, 10_000))
def test_camouflage_is_the_share_of_the_difference_that_nearby_background_explains(seed):
    random = np.random.default_rng(seed)
    image, plate = random.integers(0, 256, (2, 30, 40, 3), dtype=np.uint8)
    mask = random.random((30, 40)) < 0.6
    x0, y0 = random.integers(SWAY, 10, 2)
    x1, y1 = random.integers(11, (41, 31))
    stride = 1 + min(x1 - x0, y1 - y0) // PROBES
    probed = np.zeros_like(mask)
    probed[y0:y1, x0:x1][stride // 2 :: stride, stride // 2 :: stride] = True
    own, nearest = [], []
    for y, x in np.argwhere(probed & mask):
        gaps = abs(plate.astype(int) - image[y, x]).max(axis=2)
        own.append(gaps[y, x])
        nearest.append(gaps[y - SWAY : y + SWAY + 1 : 2, x - SWAY : x + SWAY + 1 : 2].min())
    literal = (sum(own) - sum(nearest)) / max(sum(own), 1)
    assert camouflage_of(image, plate, mask, x0, y0, x1, y1) == pytest.approx(literal)


@pytest.mark.parametrize(("blur", "share"), [(0.3, 1), (8, 0)], ids=["object", "light"])
def test_an_object_has_a_sharp_outline_and_a_pool_of_light_has_none(blur, share):
    plate = np.full((80, 80, 3), 90, np.uint8)
    mask = np.zeros((80, 80), bool)
    mask[30:50, 28:50] = True
    glow = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), blur)
    picture = (plate + 100 * glow[..., None]).astype(np.uint8)
    assert outline_of(picture, plate, mask, 28, 30, 50, 50) == (2 * (20 + 22), share)


def test_the_edge_of_the_frame_is_no_outline():
    mask = np.zeros((40, 40), bool)
    mask[:10, :12] = True
    picture = np.dstack([mask * np.uint8(200)] * 3)
    assert outline_of(picture, 0 * picture, mask, 0, 0, 12, 10) == (10 + 12, 1)
