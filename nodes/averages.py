"""Running averages."""

import math


def learning_rate(count: int, dt: float, time: float) -> float:
    """The weight of the `count`th value, `dt` seconds after the last, in an average over `time`.

    The average starts as a plain one, which settles faster, and goes on as an exponential one.
    """
    return max(1 / count, -math.expm1(-dt / time))
