import numpy as np

import tectum
from tectum.testing import check_node


def test_the_node_keeps_the_contract():
    check_node("mog2.background")


def test_it_drops_into_a_built_in_graph():
    frames = np.full((30, 60, 80), 60, np.uint8)
    frames[-1, 20:40, 30:50] = 220
    model = tectum.load("burlone-novelty", {"background": "mog2.background"}, save=["blobs"])
    *_, last = model.stream(frames, fps=10)
    assert last["blobs"].boxes.tolist() == [[30, 20, 50, 40]]
