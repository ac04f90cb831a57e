"""From two frames to a pyramid of motion masks."""

from dataclasses import field
from functools import cache
from typing import Annotated, Any, NamedTuple

import cv2
import numpy as np
from annotated_types import Ge, Le
from numpy.typing import NDArray

from tectum import (
    Clock,
    Image,
    LevelChanges,
    LevelMasks,
    Levels,
    Mask,
    NonNegative,
    kernel,
    node,
    to_grey,
)
from tectum.nodes.delay import Delay

WINDOW = np.ones((3, 3), np.uint8)


@node("alerting.pyramid")
def pyramid(image: Image, *, levels: Annotated[int, Ge(1), Le(8)] = 3) -> Levels:
    """A low-pass pyramid, by the cubic B-spline's two-scale filter [1 4 6 4 1] / 16."""
    built: list[Any] = [to_grey(image)]
    while len(built) < levels:
        built.append(cv2.pyrDown(built[-1]))
    return Levels(built)


class Derived(NamedTuple):
    levels: LevelChanges


@node("alerting.derivative")
class Derivative:
    """Each level minus the same level at least `span` seconds before; 0 takes the last frame."""

    span: NonNegative = 0.08
    _delay: Delay[Levels] = field(init=False)

    def __post_init__(self) -> None:
        self._delay = Delay(self.span)

    def __call__(self, levels: Levels, clock: Clock) -> Derived:
        _, before = self._delay.exchange(clock.time, levels)
        pairs = zip(levels, before, strict=True)
        changes: Any = (cv2.subtract(now, then, dtype=cv2.CV_16S) for now, then in pairs)
        return Derived(LevelChanges(changes))


@node("alerting.estimate")
def estimate(derivative: LevelChanges, *, theta1: NonNegative = 50) -> Levels:
    """The size of the derivative, or 255 where its sign changes within 3x3 pixels (Eq. 1 and 2)."""
    return Levels(
        _estimate(d, cv2.erode(d, WINDOW), cv2.dilate(d, WINDOW), theta1) for d in derivative
    )


@kernel
def _estimate(change: NDArray[np.int16], least: Any, most: Any, theta1: float) -> Image:
    out, bound = np.empty(change.shape, np.uint8), np.float32(-theta1)
    for y in range(change.shape[0]):
        for x in range(change.shape[1]):
            crossing = np.float32(least[y, x]) * np.float32(most[y, x]) < bound
            out[y, x] = 255 if crossing else abs(change[y, x])
    return out


class Relaxed(NamedTuple):
    mask: Mask
    masks: LevelMasks


@node("alerting.relax")
def relax(
    estimates: Levels,
    *,
    theta2: Annotated[float, Ge(1), Le(254)] = 25,
    iterations: Annotated[int, Ge(1), Le(20)] = 2,
) -> Relaxed:
    """From coarse to fine: diffuse each level, and push it up or down as the level above says."""
    relaxed: list[Any] = []
    for level in reversed(estimates):
        if relaxed:  # a relaxed level runs from 0 to 255, so its middle stands for theta2
            above = cv2.pyrUp(relaxed[-1], dstsize=level.shape[::-1])
            delta = cv2.LUT(above, increments(127.5))
        else:
            delta = cv2.LUT(level, increments(theta2))
        for _ in range(iterations):
            level = cv2.blur(level, (3, 3))
            _push(level, delta)
        relaxed.append(level)
    masks = LevelMasks(level > 127 for level in reversed(relaxed))
    return Relaxed(masks[0], masks)


@cache
def increments(theta2: float) -> NDArray[np.float32]:
    """Delta for each value above: a parabola from -1 up to 0 at theta2, then a sigmoid up to 1."""
    past = np.arange(256) / theta2 - 1
    return np.where(past < 0, -(past**2), np.tanh(past**2)).astype(np.float32)


@kernel
def _push(level: Any, delta: Any) -> None:
    """Eq. 4's factor keeps each value between 0 and 255."""
    for y in range(level.shape[0]):
        for x in range(level.shape[1]):
            value, step = np.float32(level[y, x]), delta[y, x]
            room = np.float32(255) - value if step >= 0 else value
            level[y, x] = np.int32(value + room * step + np.float32(0.5))
