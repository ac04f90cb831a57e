"""Fusion by relaxation of four energies (Milanese, Gil and Pun 1995, 3.2).

The energies, their gradients and Eq. 4 are the paper's. Its weights, a quarter each, are not: at
the top of the range E3 then cancels E4, so that no region can last. docs/papers.md measures both.
"""

from collections.abc import Callable, Iterator
from itertools import count, islice
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from tectum import Fraction, Map, Maps, node, resize
from tectum.nodes.fusion.iterative import Iterations
from tectum.nodes.fusion.normalizing import unit_stack

Stack = NDArray[np.float32]
SETTLED = 0.01  # the paper's bound on the largest update
EDGE = cv2.BORDER_REFLECT
FLAT = 1e-6  # a gradient under this is rounding noise, and is not scaled up

AGREEMENT = 0.5  # E1: with less, the maps are polarized while they still differ
SMOOTHNESS = 0.25  # E2, as published
COMPETITION = 0.15  # E3: more gives smaller regions, and `neighbourhood` more effect
FIRST_POLARITY = 0.002  # E4 at first: more settles sooner, and leaves E1 to E3 less time
POLARITY_GROWTH = 4.0  # for each iteration: less leaves the rims of regions moving after twelve
LAST_POLARITY = 1e6  # by here, only rounding leaves a place undecided
LARGEST_STEP = 0.8  # of the way to an extreme: 1 settles sooner, but ties all places at 0 or 1

SATURATED = 0.01  # the share of places that start at 1: more gives larger regions
MOST_STRETCH = 10  # a lone peak is raised by no more, or the noise around it would follow


class Weights(NamedTuple):
    """The largest push that each of E1 to E4 may give."""

    agreement: float
    smoothness: float
    competition: float
    polarity: float


class Iteration(NamedTuple):
    stack: Stack
    largest_update: float  # as a share of the range [m, M]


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

    A place competes with all outside a square around it, whose side is `neighbourhood` of the
    longest side. A `top_down` map in [0, 1] is mixed in, leaving `alpha` to the energies.
    """
    stack = starting_maps(maps)
    if not len(stack):
        return np.zeros_like(next(iter(maps.values())))
    for step in islice(relax(stack, neighbourhood, top_down, alpha), iterations):
        stack = step.stack
        if step.largest_update < SETTLED:
            break
    return np.asarray(stack.mean(axis=0))


def starting_maps(maps: Maps) -> Stack:
    """The maps that are not empty, on one scale, on which the strongest places reach 1.

    Features have no common unit. A map counts for more the sparser it is, as the maps are to share
    a limited activity.
    """
    stack = unit_stack(maps)
    stack = stack[stack.any(axis=(1, 2))]
    if len(stack):
        stack /= stack.mean(axis=(1, 2), keepdims=True) ** 2
        stack /= max(np.quantile(stack.max(axis=0), 1 - SATURATED), stack.max() / MOST_STRETCH)
    return np.minimum(stack, 1)


def annealed(iteration: int) -> Weights:
    """E4 starts weak and ends strong, so that the maps agree and compete before they polarize."""
    growth = min(iteration * np.log(POLARITY_GROWTH), np.log(LAST_POLARITY / FIRST_POLARITY))
    return Weights(AGREEMENT, SMOOTHNESS, COMPETITION, FIRST_POLARITY * float(np.exp(growth)))


def relax(
    stack: Stack,
    neighbourhood: float,
    top_down: Map | None = None,
    alpha: float = 1,
    weights: Callable[[int], Weights] = annealed,
) -> Iterator[Iteration]:
    """The maps after each iteration, without end. Their range [m, M] is stretched to [0, 1]."""
    side = int(neighbourhood * max(stack.shape[1:])) | 1
    bias = None if top_down is None else (1 - alpha) * (2 * resize(top_down, stack.shape[1:]) - 1)
    for iteration in count():
        update = descent(stack, side, weights(iteration))
        if bias is not None:
            update = alpha * update + bias
        update *= np.where(update >= 0, 1 - stack, stack)  # Eq. 4
        stack = stack + update
        stack -= stack.min()
        stack /= stack.max() or 1
        yield Iteration(stack, _largest(update))


def descent(stack: Stack, side: int, weights: Weights) -> Stack:
    """Delta: minus the gradients of E1 to E4, each scaled so that its largest is its weight."""

    def roughness(layer: Any) -> Any:
        return cv2.Laplacian(cv2.Laplacian(layer, -1, borderType=EDGE), -1, borderType=EDGE)

    def activity_outside(layer: Any) -> Any:
        near = cv2.boxFilter(
            layer, -1, (side, side), normalize=False, borderType=cv2.BORDER_CONSTANT
        )
        return np.float32(layer.sum(dtype=np.float64)) - near

    gradients = (
        stack - stack.mean(axis=0),
        np.array([roughness(layer) for layer in stack]),
        np.array([activity_outside(layer) for layer in stack]),
        1 - 2 * stack,
    )
    total = np.zeros_like(stack)
    for gradient, weight in zip(gradients, weights, strict=True):
        if (largest := _largest(gradient)) > FLAT:
            total -= gradient * (weight / largest)
    return total.clip(-LARGEST_STEP, LARGEST_STEP)


def _largest(values: Stack) -> float:
    return float(max(values.max(), -values.min()))
