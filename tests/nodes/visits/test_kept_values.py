"""What is kept of the footage is small."""

import numpy as np
from recordings import observe
from street import street, walker

from tectum import TileMotion
from tectum.nodes.motion.flow import SPEED_STEP


def test_an_empty_scene_gives_the_very_same_values_again():
    rows = [values for _, values in observe(street([], 4))]
    assert all(a is b for a, b in zip(rows[-3], rows[-2], strict=True))


def test_the_flow_has_no_digits_that_are_only_noise():
    _, values = observe(street([walker(0)], 2))[-1]
    (flow,) = (value for value in values if isinstance(value, TileMotion))
    steps = flow.velocity / SPEED_STEP
    assert steps.any()
    assert np.array_equal(steps, np.rint(steps))
