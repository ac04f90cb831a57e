"""Random masks for property tests: of any small size and density, in specks or in clumps."""

import numpy as np
from hypothesis import strategies as st
from scipy import ndimage


@st.composite
def masks(draw):
    """One in eleven is empty, and one is full."""
    shape = draw(st.integers(1, 40)), draw(st.integers(1, 40))
    noise = np.random.default_rng(draw(st.integers(0, 10_000))).random(shape)
    smooth = ndimage.gaussian_filter(noise, draw(st.sampled_from([0, 1, 2])))
    share = draw(st.integers(0, 10)) / 10
    return (smooth <= np.quantile(smooth, share)) & (share > 0)
