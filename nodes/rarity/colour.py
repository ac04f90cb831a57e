"""Colour, and its rarity."""

from itertools import cycle, islice

import numpy as np
from numpy.typing import NDArray

from tectum import Map, Maps, kernel, node, resize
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


@kernel
def _self_information(rows: NDArray[np.float32]) -> Map:
    """Minus the log of each colour's share, by a histogram in which near colours count too."""
    counts, cells = np.zeros((BINS + 2) ** 3), np.empty(len(rows), np.int64)
    for n in range(len(rows)):
        cell = 0
        for value in (rows[n, 0] * 0.6, rows[n, 1] * 0.7 + 0.46, rows[n, 2] * 0.7 + 0.46):
            cell = cell * (BINS + 2) + 1 + min(BINS - 1, max(0, int(value * BINS)))
        cells[n] = cell
        counts[cell] += 1 / len(rows)
    for stride in (1, BINS + 2, (BINS + 2) ** 2):
        counts[stride:-stride] += 0.3 * (counts[: -2 * stride] + counts[2 * stride :])
    table: Map = (-np.log(counts + 1e-3)).astype(np.float32)
    return np.take(table, cells)


@kernel
def angular_rarity(angles: Map, weights: Map) -> Map:
    """Each pixel's weight over the picture's mean weight at about its angle, from -pi to pi."""
    bins, flat, own = 24, angles.ravel(), weights.ravel()
    totals, cells = np.zeros(bins), np.empty(len(flat), np.int64)
    for n in range(len(flat)):
        cells[n] = int((flat[n] / (2 * np.pi) + 1.5) * bins) % bins
        totals[cells[n]] += own[n] / len(flat)
    for _ in range(3):
        totals = (np.roll(totals, 1) + 2 * totals + np.roll(totals, -1)) / 4
    shares = bins * totals + 0.05 * totals.sum() + 1e-4
    return (own / shares[cells]).astype(np.float32).reshape(angles.shape)
