"""How `fusion.readout` reads a backbone's layers: as they are, each from its own grid."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from tectum import Floats, Layers, Network


def identity_of(layers: Layers | None) -> str:
    """A network can read only the channels that it was fitted to."""
    if layers is None:
        return ""
    widths = (f"{name}:{len(stack)}" for name, stack in layers.stacks.items())
    return " ".join([layers.weights or "unknown", *widths])


@lru_cache(maxsize=64)
def _interpolation(length: int, source: int) -> Floats:
    """Linear interpolation along one axis, as a (length, source) matrix."""
    places = ((np.arange(length) + 0.5) * source / length - 0.5).clip(0, source - 1)
    return np.asarray((1 - abs(places[:, None] - np.arange(source))).clip(0), np.float32)


def _on_grid(stack: Floats, shape: tuple[int, ...]) -> Floats:
    """(channels, places)."""
    count, height, width = stack.shape
    rows = stack.reshape(-1, width) @ _interpolation(shape[1], width).T
    return (_interpolation(shape[0], height) @ rows.reshape(count, height, -1)).reshape(count, -1)


def sampled(layers: Layers, shape: tuple[int, ...], places: NDArray[np.intp]) -> Floats:
    """(places, channels), at these flat indices of a grid."""
    return np.hstack([_on_grid(stack, shape)[:, places].T for stack in layers.stacks.values()])


def hidden_sums(
    network: Network, layers: Layers | None, first: int, shape: tuple[int, ...]
) -> Floats:
    """What the channels add to each unit at each place. They are the features from `first` on.

    They are weighted before they are interpolated, which gives the same for far less work.
    """
    if layers is None:
        return np.asarray(network.mean[first:] @ network.weights[first:])[:, None]
    by_grid: dict[tuple[int, ...], Floats] = {}
    for stack in layers.stacks.values():
        sums = np.tensordot(network.weights[first : first + len(stack)].T, stack, 1)
        by_grid[sums.shape] = by_grid.get(sums.shape, 0) + sums
        first += len(stack)
    total, *others = (_on_grid(sums, shape) for sums in by_grid.values())
    for other in others:
        total += other
    return total
