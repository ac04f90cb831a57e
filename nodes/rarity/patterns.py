"""The rarity of local patterns, by their responses to filters learned by ICA."""

from typing import Any

import cv2
import numpy as np

from tectum import Map, Maps, UsageError, kernel, node
from tectum.nodes.ica.bank import FilterBank
from tectum.nodes.rarity.grid import halved, on_grid, stacked, whitened

#: For each scale, halving the picture each time: the step between two patches.
STEPS = (4, 2, 1)


@node("rarity.patterns")
def patterns(lab: Maps, bank: FilterBank) -> Maps:
    """At three scales: the mean of log(1 + z^2), with z the responses whitened over the picture.

    Each scale also gives the log energy of the responses as they are.
    """
    filters, level, found = bank.filters.get("joint"), stacked(lab), {}
    if filters is None or filters.shape[3:] != (len(lab),):
        raise UsageError("the bank needs joint filters over these maps: see ica.learn's `joint`.")
    side, weights = filters.shape[1], np.ascontiguousarray(filters.reshape(len(filters), -1).T)
    edge = side // 2
    for scale, step in enumerate(STEPS):
        padded = cv2.copyMakeBorder(level, edge, edge, edge, edge, cv2.BORDER_REFLECT)
        shape = tuple(max(1, n // step) for n in level.shape[:2])
        responses = (
            _patches(padded.reshape(len(padded), -1), side, len(lab), step, *shape) @ weights
        )
        responses -= responses.mean(axis=0)
        found[f"rare{scale}"] = _mean_log(whitened(responses, 1e-5), 1.0).reshape(shape)
        found[f"energy{scale}"] = _mean_log(responses, 1e3).reshape(shape)
        level = halved(level)
    return on_grid(lab, found)


@kernel
def _patches(lines: Any, side: int, depth: int, step: int, rows: int, columns: int) -> Map:
    out, run = np.empty((rows * columns, side * side * depth), np.float32), side * depth
    first = min(step // 2, len(lines) - side, lines.shape[1] // depth - side)
    for y in range(rows):
        for x in range(columns):
            patch = out[y * columns + x]
            for j in range(side):
                source, target = (
                    lines[first + y * step + j, (first + x * step) * depth :],
                    patch[j * run :],
                )
                for i in range(run):
                    target[i] = source[i]
    return out


@kernel
def _mean_log(rows: Map, gain: float) -> Map:
    """One logarithm of a product stands for a sum of them."""
    out = np.empty(len(rows), np.float32)
    for n in range(len(rows)):
        product = 1.0
        for value in rows[n]:
            product *= 1.0 + gain * value * value
        out[n] = np.log(min(product, 1e300)) / rows.shape[1]
    return out
