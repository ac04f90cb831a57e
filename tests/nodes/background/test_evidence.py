"""The texture test, against its equation."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tectum.nodes.background.evidence import (
    CELL,
    LEAST_TEXTURE,
    SAME_TEXTURE,
    SURROUND,
    WINDOW,
    clear_where_texture_shows,
)


@given(st.integers(0, 10_000), st.integers(10, 30), st.integers(10, 30))
def test_a_cell_is_cleared_where_the_gradients_around_it_correlate(seed, height, width):
    random = np.random.default_rng(seed)
    background = random.uniform(80, 160, (height, width)).astype(np.float32)
    grey = (background + random.uniform(-25, 25, background.shape)).astype(np.uint8)
    evidence = np.where(random.random(grey.shape) < 0.1, 200, 50).astype(np.uint8)
    literal = evidence.copy()
    own, usual = (2 * np.array(np.gradient(one.astype(float))) for one in (grey, background))
    for top in range(0, height, CELL):
        for left in range(0, width, CELL):
            y = np.clip(top - SURROUND, 1, height - 1 - WINDOW)
            x = np.clip(left - SURROUND, 1, width - 1 - WINDOW)
            a, b = (one[:, y : y + WINDOW, x : x + WINDOW].ravel() for one in (own, usual))
            same = a @ b > SAME_TEXTURE * np.sqrt((a @ a) * (b @ b) + 1)
            cell = literal[top : top + CELL, left : left + CELL]
            if cell.max() == 200 and same and b @ b > (LEAST_TEXTURE * WINDOW) ** 2:
                cell[:] = 0
    clear_where_texture_shows(evidence, grey, background)
    assert np.array_equal(evidence, literal)
