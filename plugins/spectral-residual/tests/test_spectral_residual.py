import numpy as np

import tectum
from tectum.testing import check_node


def test_the_node_keeps_the_contract():
    check_node("spectral.residual")


def test_a_break_in_a_pattern_stands_out():
    picture = np.tile(np.repeat(np.uint8([80, 160]), 16), (192, 8))
    picture[60:76, 176:192] = 20
    assert tectum.load("spectral-residual")(picture)["saliency"][68, 184] > 0.8
