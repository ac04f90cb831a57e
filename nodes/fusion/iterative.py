"""Fusions by local competition (Itti and Koch 2001)."""

from functools import lru_cache
from typing import Annotated

import numpy as np
from annotated_types import Ge, Gt, Le
from numpy.typing import NDArray

from tectum import Fraction, Map, Maps, node
from tectum.nodes.fusion.normalizing import uniqueness, unit_stack
from tectum.nodes.maps.shaping import blur_matrix

Iterations = Annotated[int, Ge(0), Le(200)]
Width = Annotated[float, Gt(0), Le(1)]
Stack = NDArray[np.float32]
EXCITATION, INHIBITION, DECAY = 0.5**2, 1.5**2, 0.02


@node("fusion.iterative")
def iterative(
    maps: Maps, *, iterations: Iterations = 10, center: Width = 0.02, surround: Width = 0.25
) -> Map:
    """Let each map's peaks compete through a difference of Gaussians, then add the maps.

    `center` and `surround` are the two sigmas, as shares of the longest side.
    """
    return np.asarray(_compete(unit_stack(maps), iterations, center, surround).sum(axis=0))


@node("fusion.venus")
def venus(
    maps: Maps,
    *,
    iterations: Iterations = 3,
    peak_floor: Fraction = 0.05,
    center: Width = 0.02,
    surround: Width = 0.25,
) -> Map:
    """Amplify each map as `fusion.amplified` does, then let its peaks compete (VENUS)."""
    stack = unit_stack(maps)
    stack *= np.array(uniqueness(stack, peak_floor), np.float32)[:, None, None]
    return np.asarray(_compete(stack, iterations, center, surround).sum(axis=0))


def _compete(stack: Stack, iterations: int, center: float, surround: float) -> Stack:
    """M <- max(M + M * DoG - 0.02, 0), one map at a time so that it stays in the cache."""
    side = max(stack.shape[1:])
    for layer in stack:
        for _ in range(iterations):
            push = _blur(layer, center * side, EXCITATION)
            push -= _blur(layer, surround * side, INHIBITION)
            layer += push
            np.maximum(layer - np.float32(DECAY), 0, out=layer)
    return stack


def _blur(values: Map, sigma: float, gain: float) -> Map:
    (down, up), (left, right) = (_blur_factors(n, sigma) for n in values.shape)
    return np.asarray(down @ (gain * (up @ values @ right.T)) @ left.T, np.float32)


@lru_cache(maxsize=32)
def _blur_factors(length: int, sigma: float) -> tuple[Map, Map]:
    """Two thin matrices whose product blurs one axis."""
    left, values, right = np.linalg.svd(blur_matrix(length, sigma))
    kept = values > 1e-5 * values[0]
    return left[:, kept] * values[kept], right[kept]
