"""The hysteresis kernel against connected components."""

import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tectum.nodes.background.evidence import EVIDENT
from tectum.nodes.background.shapes import STRONG, _hysteresis


@given(st.integers(0, 10_000), st.integers(0, 4))
def test_a_region_is_kept_whole_if_enough_of_it_is_strong(seed, least):
    levels = np.array([0, EVIDENT, EVIDENT + 1, STRONG, STRONG + 1], np.uint8)
    evidence = np.random.default_rng(seed).choice(levels, (17, 23), p=[0.45, 0.2, 0.1, 0.1, 0.15])
    count, labels = cv2.connectedComponents((evidence > EVIDENT).view(np.uint8), connectivity=8)
    strong = [n for n in range(1, count) if (evidence[labels == n] > STRONG).sum() > least]
    found = _hysteresis(evidence, np.flatnonzero(evidence > STRONG), float(least))
    assert np.array_equal(found, np.isin(labels, strong))
