"""Fusion by relaxation of four energies (Milanese, Gil and Pun 1995, 3.2)."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from tectum import Fraction, Map, Maps, node, resize
from tectum.nodes.fusion.iterative import Iterations
from tectum.nodes.fusion.normalizing import unit_stack

Stack = NDArray[np.float32]
SETTLED = 0.01  # the paper's bound on the largest update
EDGE = cv2.BORDER_REFLECT


@node("fusion.relaxation")
def relaxation(
    maps: Maps,
    top_down: Map | None = None,
    *,
    iterations: Iterations = 12,
    neighbourhood: Fraction = 0.15,
    alpha: Fraction = 0.5,
) -> Map:
    """Let the maps agree, smooth, compete and polarize, then average them: a near-binary map.

    `neighbourhood` is the side of the square outside which a place competes, as a share of the
    longest side. A `top_down` map in [0, 1] is mixed in, leaving `alpha` to the energies.
    """
    stack = starting_maps(maps)
    if not len(stack):
        return np.zeros_like(next(iter(maps.values())))
    side = int(neighbourhood * max(stack.shape[1:])) | 1
    bias = None if top_down is None else (1 - alpha) * (2 * resize(top_down, stack.shape[1:]) - 1)
    for _ in range(iterations):
        low, high = float(stack.min()), float(stack.max())
        push = descent(stack, side, low, high)
        if bias is not None:
            push = alpha * push + bias
        push *= np.where(push >= 0, high - stack, stack - low)  # Eq. 4
        stack += push
        if max(push.max(), -push.min()) < SETTLED:
            break
    return np.asarray(stack.mean(axis=0))


def starting_maps(maps: Maps) -> Stack:
    """The maps that are not empty, on one scale, on which the strongest 1% of places reach 1.

    Features have no common unit. A map counts for more the sparser it is, as the maps are to share
    a limited activity.
    """
    stack = unit_stack(maps)
    stack = stack[stack.any(axis=(1, 2))]
    if len(stack):
        stack /= stack.mean(axis=(1, 2), keepdims=True) ** 2
        stack /= max(np.quantile(stack.max(axis=0), 0.99), stack.max() / 10)
    return np.minimum(stack, 1)


def descent(stack: Stack, side: int, low: float, high: float) -> Stack:
    """Minus the gradients of E1 to E4, each scaled to a quarter at most, and summed."""
    inside = cv2.boxFilter(np.ones_like(stack[0]), -1, (side, side), normalize=False, borderType=0)
    outside = np.maximum(stack[0].size - inside, 1)

    def smoothing(layer: Any) -> Any:
        return -cv2.Laplacian(cv2.Laplacian(layer, -1, borderType=EDGE), -1, borderType=EDGE)

    def competition(layer: Any) -> Any:
        near = cv2.boxFilter(layer, -1, (side, side), normalize=False, borderType=0)
        return layer - (layer.sum() - near) / outside

    pushes = (
        stack.mean(axis=0) - stack,
        np.array([smoothing(layer) for layer in stack]),
        np.array([competition(layer) for layer in stack]),
        2 * stack - (low + high),
    )
    total = np.zeros_like(stack)
    for push in pushes:
        if (largest := max(push.max(), -push.min())) > 1e-6:
            total += push * (0.25 / largest)
    return total
