"""How far variants agree on one input."""

from collections.abc import Mapping, Sequence
from itertools import combinations, islice
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from tectum.graph.registry import registry
from tectum.values.truth import Truth

Matrix = NDArray[np.float64]
MOST_TRACKERS = 12  # every pair of them is matched at every frame


class Agreement(Protocol):
    def add(self, values: Mapping[int, Any]) -> None:
        """By variant: what is compared of one frame."""

    def pairs(self) -> dict[tuple[int, int], float]:
        """From -1 to 1. Two variants of which either shows nothing are left out."""


class Correlation:
    """Of maps, pooled over frames; or of a number over time, which is added as one array."""

    def __init__(self, variants: Sequence[int]) -> None:
        self._variants = variants
        self._products = np.zeros((len(variants),) * 2)

    def add(self, values: Mapping[int, Any]) -> None:
        rows = np.array([np.ravel(values[v]) for v in self._variants], np.float64)
        rows -= rows[:, :1].copy()  # so that a flat one is exactly 0
        rows -= rows.mean(axis=1, keepdims=True)
        self._products += rows @ rows.T

    def pairs(self) -> dict[tuple[int, int], float]:
        sizes = np.sqrt(np.diag(self._products))
        return {
            (self._variants[i], self._variants[j]): self._products[i, j] / (sizes[i] * sizes[j])
            for i, j in combinations(np.flatnonzero(sizes).tolist(), 2)
        }


class SharedTracks:
    """The IDF1 of one tracker against another, which is the same both ways."""

    def __init__(self, variants: Sequence[int]) -> None:
        metric = registry.node("metric.tracking").target
        chosen = islice(variants, MOST_TRACKERS)
        self._metrics = {pair: metric() for pair in combinations(chosen, 2)}

    def add(self, values: Mapping[int, Any]) -> None:
        for (first, second), metric in self._metrics.items():
            metric(values[first], Truth(tracks=values[second]))

    def pairs(self) -> dict[tuple[int, int], float]:
        found = {pair: metric.end_input().idf1.value for pair, metric in self._metrics.items()}
        return {pair: value for pair, value in found.items() if np.isfinite(value)}
