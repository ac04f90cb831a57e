"""Which still regions are no objects."""

import numpy as np
import pytest

from tectum.nodes.background.ghosts import ghosts

REGION = np.s_[10:30, 15:35]
GROUND = np.random.default_rng(0).integers(90, 110, (3, 50, 60), np.uint8)
OBJECT, LIT = GROUND.copy(), GROUND.copy()
OBJECT[:, *REGION] = 200
LIT[:, *REGION] += 15


@pytest.mark.parametrize("seen", [0, 60], ids=["unproven", "proven"])
@pytest.mark.parametrize(
    ("frame", "model", "gone"),
    [(OBJECT, GROUND, False), (GROUND, OBJECT, True), (LIT, GROUND, True)],
    ids=["object", "ghost", "light"],
)
def test_only_an_object_stays(frame, model, gone, seen):
    still = np.zeros(GROUND.shape[1:], np.bool_)
    still[REGION] = True
    watched = np.full(still.shape, seen, np.float32)
    found = ghosts(still, still, frame, model.astype(np.float32), watched)
    assert np.array_equal(found, still & gone)
