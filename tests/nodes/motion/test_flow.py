"""Sparse optical flow, on a texture that moves by a known step."""

import cv2
import numpy as np
import pytest

from tectum import Clock
from tectum.nodes.camera.alignment import shifted
from tectum.nodes.motion.flow import Flow, _tile_changes
from tectum.nodes.motion.lucas_kanade import CONVERGED, ITERATIONS, SIDE, follow, pyramid

NOISE = np.random.default_rng(0).integers(0, 256, (30, 40), np.uint8)
TEXTURE = cv2.resize(NOISE, (160, 120), interpolation=cv2.INTER_CUBIC)
PATCH = np.s_[30:90, 50:110]


def step_found(last, now):
    """The median step of the tiles that moved, in pixels."""
    flow = Flow()
    flow(last, Clock(0, 0.0, 0.1))
    velocity = flow(now, Clock(1, 0.1, 0.1)).velocity
    return np.median(velocity[velocity.any(axis=2)], axis=0) * 160 * 0.1


def test_a_tile_changes_by_its_mean_absolute_difference():
    gaps = cv2.absdiff(TEXTURE, TEXTURE[::-1]).reshape(12, 10, 20, 8).mean(axis=(1, 3))
    assert np.array_equal(
        _tile_changes(TEXTURE, TEXTURE[::-1].copy(), 12, 20), np.floor(gaps + 0.5)
    )


def test_a_tile_is_followed_as_by_opencv():
    last = shifted(TEXTURE, 2.3, -1.6)
    chosen = np.zeros((24, 32), np.bool_)
    chosen[8:16, 8:24] = True
    centres = (np.argwhere(chosen)[:, ::-1] * 5 + 2).astype(np.float32)
    criteria = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, ITERATIONS, CONVERGED
    places, _, residuals = cv2.calcOpticalFlowPyrLK(
        TEXTURE, last, centres, None, winSize=(SIDE, SIDE), criteria=criteria
    )
    found = follow(pyramid(TEXTURE), pyramid(last), chosen)[chosen]
    assert found[:, :2] == pytest.approx(places - centres, abs=CONVERGED)
    assert found[:, 2] == pytest.approx(residuals.ravel(), abs=0.5)


@pytest.mark.parametrize(("dx", "dy"), [(0.6, -0.4), (-3.0, 2.0)])
def test_a_patch_is_followed_to_a_part_of_a_pixel(dx, dy):
    now = TEXTURE.copy()
    now[PATCH] = shifted(TEXTURE, -dx, -dy)[PATCH]
    assert step_found(TEXTURE, now) == pytest.approx((dx, dy), abs=0.1)


def test_shake_is_taken_out():
    now = shifted(TEXTURE, 2, 0)
    now[PATCH] = TEXTURE[PATCH]
    assert step_found(TEXTURE, now)[0] > 1  # the patch, against the rest
