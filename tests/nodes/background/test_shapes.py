"""The kernels that work on runs, against the same operations on pixels."""

import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from masks import masks
from scipy import ndimage

from tectum.nodes.background.evidence import EVIDENT
from tectum.nodes.background.runs import fill_holes
from tectum.nodes.background.shapes import MOSTLY, STRONG, _close, _disc, _hysteresis, trimmed


@given(st.integers(0, 10_000), st.integers(0, 4))
def test_a_region_is_kept_whole_if_enough_of_it_is_strong(seed, least):
    levels = np.array([0, EVIDENT, EVIDENT + 1, STRONG, STRONG + 1], np.uint8)
    evidence = np.random.default_rng(seed).choice(levels, (17, 23), p=[0.45, 0.2, 0.1, 0.1, 0.15])
    count, labels = cv2.connectedComponents((evidence > EVIDENT).view(np.uint8), connectivity=8)
    strong = [n for n in range(1, count) if (evidence[labels == n] > STRONG).sum() > least]
    found = _hysteresis(evidence, float(least))
    assert np.array_equal(found, np.isin(labels, strong))


@given(masks(), st.sampled_from([1, 3, 9]))
def test_closing_is_by_a_disc(mask, side):
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))
    literal = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, disc)
    _close(mask, _disc(side))
    assert np.array_equal(mask, literal)


@given(masks(), st.integers(0, 30))
def test_only_small_holes_are_filled(mask, largest):
    holes = ndimage.label(ndimage.binary_fill_holes(mask) & ~mask)[0]
    literal = mask | ((holes > 0) & (np.bincount(holes.ravel())[holes] < largest))
    fill_holes(mask, float(largest))
    assert np.array_equal(mask, literal)


@given(masks(), st.integers(1, 600))
def test_a_rim_pixel_stays_if_it_differs_nearly_as_much_as_any_nearby(mask, most):
    distance = np.random.default_rng(most).integers(0, most, mask.shape, np.int16)
    strongest = ndimage.maximum_filter(distance.clip(0, 255), 5).astype(np.float32)
    inner = ndimage.binary_erosion(mask, border_value=1)
    literal = mask & (inner | (distance > np.rint(np.float32(MOSTLY) * strongest)))
    assert np.array_equal(trimmed(mask, distance), literal)
