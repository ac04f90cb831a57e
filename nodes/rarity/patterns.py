"""The rarity of local patterns, by their responses to filters learned by ICA."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tectum import FilterBank, Map, Maps, UsageError, node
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
        first = min(step // 2, min(level.shape[:2]) - 1)
        windows = sliding_window_view(np.atleast_3d(padded), filters.shape[1:])
        patches = windows[first::step, first::step][: shape[0], : shape[1]]
        responses = patches.reshape(-1, len(weights)) @ weights
        responses -= responses.mean(axis=0)
        found[f"rare{scale}"] = _mean_log(whitened(responses, 1e-5), 1.0).reshape(shape)
        found[f"energy{scale}"] = _mean_log(responses, 1e3).reshape(shape)
        level = halved(level)
    return on_grid(lab, found)


def _mean_log(rows: Map, gain: float) -> Map:
    terms = np.square(rows)
    terms *= gain
    terms += 1
    return np.log(terms, out=terms) @ np.full(rows.shape[1], 1 / rows.shape[1], np.float32)
