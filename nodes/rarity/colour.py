"""Colour, and its rarity."""

from itertools import cycle, islice

import numpy as np
from numpy.typing import NDArray

from tectum import Map, Maps, node, resize
from tectum.nodes.rarity.grid import on_grid, whitened

BINS = 14


@node("rarity.colour")
def colour(lab: Maps) -> Maps:
    """Each colour, its distance from the picture's colours, and how rare it and its hue are."""
    shape = tuple(max(1, n // 2) for n in next(iter(lab.values())).shape)
    light, a, b = (resize(values, shape) for values in islice(cycle(lab.values()), 3))
    rows, chroma = np.dstack([light, a, b]).reshape(-1, 3), np.hypot(a, b)
    far = np.log1p(np.square(whitened(rows - rows[0], 2e-4)).sum(axis=1))
    hue = np.arctan2(b, a)
    vivid = np.square(chroma / (chroma + 0.1), dtype=np.float32)
    found = {
        "L": light,
        "a": a,
        "b": b,
        "chroma": chroma,
        "skin": np.exp(-np.square((hue - 0.85) / 0.3) - np.square((chroma - 0.25) / 0.15)),
        "far": far.reshape(shape),
        "rare": _self_information(rows).reshape(shape),
        "hue": np.log1p(angular_rarity(hue, vivid)),
    }
    return on_grid(lab, found)


def _self_information(rows: NDArray[np.float32]) -> Map:
    """Minus the log of each colour's share, by a histogram in which near colours count too."""
    scaled = rows * np.array([0.6, 0.7, 0.7], np.float32) + np.array([0, 0.46, 0.46], np.float32)
    strides = (BINS + 2) ** np.arange(2, -1, -1)
    cells = (1 + (scaled * BINS).astype(np.intp).clip(0, BINS - 1)) @ strides
    counts = np.bincount(cells, minlength=(BINS + 2) ** 3) / len(rows)
    for stride in strides:
        counts[stride:-stride] += 0.3 * (counts[: -2 * stride] + counts[2 * stride :])
    return np.asarray(-np.log(counts + 1e-3)[cells], np.float32)


def angular_rarity(angles: Map, weights: Map, bins: int = 24) -> Map:
    """Each pixel's weight over the picture's mean weight at about its angle, from -pi to pi."""
    cells = ((angles / (2 * np.pi) + 1.5) * bins).astype(np.intp) % bins
    totals = np.bincount(cells.ravel(), weights.ravel(), bins) / cells.size
    totals = np.convolve(np.tile(totals, 3), np.array([1, 6, 15, 20, 15, 6, 1]) / 64, "same")[
        bins:-bins
    ]
    shares = bins * totals + 0.05 * totals.sum() + 1e-4
    return np.asarray(weights / shares[cells], np.float32)
