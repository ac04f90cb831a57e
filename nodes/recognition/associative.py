"""The distributed associative memory, and the top-down map that it gives."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from tectum import (
    Count,
    Fraction,
    Image,
    Map,
    Memory,
    Positive,
    Regions,
    Truth,
    node,
    to_unit_range,
)
from tectum.nodes.recognition.spectra import View, edge_strength, settle, spectrum

START_RADII = (0.05, 0.1, 0.2)  # of the longest side
CUTOFF = 0.1  # singular values under this share of the largest are noise between examples


@dataclass(frozen=True)
class Match:
    """What the memory makes of one place. Places are fractions of the frame."""

    x: float
    y: float
    radius: float  # of the longest side
    label: str | None  # None if it is nothing that was taught
    r2: float


class Matches(tuple[Match, ...]):
    """Best first. It is empty if nothing has been taught."""


class Association(NamedTuple):
    """M = Y X+, with X's columns as the stimuli and Y's as their classes."""

    classes: list[str]
    matrix: NDArray[np.float64]
    basis: NDArray[np.float64]  # of the space that the stimuli span

    @classmethod
    def of(cls, stimuli: NDArray[Any], labels: NDArray[Any]) -> "Association":
        classes = np.unique(labels)
        # Each class counts alike, however many examples it has.
        members = classes[:, None] == labels
        weights = (members / np.sqrt(members.sum(axis=1, keepdims=True))).sum(axis=0)
        u, s, vt = np.linalg.svd(stimuli.T * weights, full_matrices=False)
        kept = s > CUTOFF * s[0]
        inverse = (vt[kept].T / s[kept]) @ u[:, kept].T
        return cls(classes.tolist(), (members * weights) @ inverse, u[:, kept])

    def recall(self, stimulus: NDArray[np.float64]) -> tuple[str, float]:
        """The class, and R2: the share of the stimulus's variance that the memory explains."""
        explained = np.sum((stimulus @ self.basis) ** 2) / (np.sum(stimulus**2) or 1)
        return self.classes[int((self.matrix @ stimulus).argmax())], float(explained)


@node("recognition.memory")
class AssociativeMemory:
    """Recognize taught objects at the `peaks` highest peaks of a saliency map.

    A picture whose truth has a label is an example of that class, and is learned. A match whose R2
    is under `min_r2` has no class.
    """

    peaks: Count = 12
    min_r2: Fraction = 0.75
    memory: Memory

    def __call__(self, image: Image, saliency: Map, truth: Truth | None = None) -> Matches:
        (height, width), side = image.shape[:2], max(image.shape[:2])
        edges = edge_strength(image)
        if truth and truth.label is not None and not self.memory.frozen and edges.any():
            whole = View(width / 2, height / 2, np.hypot(width, height) / 2)
            self._learn(spectrum(image, settle(edges, whole)), truth.label)
        if "labels" not in self.memory:
            return Matches()
        association, found = Association.of(self.memory["stimuli"], self.memory["labels"]), []
        for x, y in _peaks(saliency, self.peaks):
            for radius in START_RADII:
                view = settle(edges, View(x * width, y * height, radius * side))
                label, r2 = association.recall(spectrum(image, view))
                found.append((r2, view, label if r2 >= self.min_r2 else None))
        kept: list[tuple[float, View, str | None]] = []
        for r2, view, name in sorted(found, key=lambda match: -match[0]):
            if all(np.hypot(view.x - v.x, view.y - v.y) > 0.7 * v.radius for _, v, _ in kept):
                kept.append((r2, view, name))
        return Matches(
            Match(v.x / width, v.y / height, v.radius / side, n, r2) for r2, v, n in kept
        )

    def _learn(self, stimulus: NDArray[np.float64], label: str) -> None:
        self.memory["stimuli"] = np.array([*self.memory.get("stimuli", ()), stimulus])
        self.memory["labels"] = np.array([*self.memory.get("labels", ()), label])


def _peaks(saliency: Map, count: int) -> list[tuple[float, float]]:
    unit, window = (
        to_unit_range(saliency),
        np.ones((int(0.08 * max(saliency.shape)) | 1,) * 2, np.uint8),
    )
    rows, columns = np.nonzero((unit >= cv2.dilate(unit, window)) & (unit > 0.001))
    order = np.argsort(-unit[rows, columns], kind="stable")[:count]
    return [((columns[i] + 0.5) / unit.shape[1], (rows[i] + 0.5) / unit.shape[0]) for i in order]


@node("recognition.top_down")
def top_down(matches: Matches, like: Map, *, spread: Positive = 0.7) -> Map:
    """Eq. 5: a Gaussian of height R2 at each recognized object, `spread` of its radius wide.

    With nothing taught the map is 0.5, which neither helps nor hinders.
    """
    (height, width), (ys, xs) = like.shape, np.ogrid[: like.shape[0], : like.shape[1]]
    total = np.full(like.shape, 0 if matches else 0.5)
    for match in (match for match in matches if match.label is not None):
        squares = (xs + 0.5 - match.x * width) ** 2 + (ys + 0.5 - match.y * height) ** 2
        total = total + match.r2 * np.exp(
            -squares / (2 * (spread * match.radius * max(like.shape)) ** 2)
        )
    return np.asarray(np.minimum(total, 1), np.float32)


@node("recognition.label")
def label(regions: Regions, matches: Matches) -> Regions:
    """Give each region the class and the R2 of the nearest match."""
    if not matches:
        return regions
    places, named = np.array([(match.x, match.y) for match in matches]), []
    for region in regions.items:
        nearest = matches[int(np.hypot(*(places - region.outline.mean(axis=0)).T).argmin())]
        named.append(replace(region, label=nearest.label, r2=nearest.r2))
    return replace(regions, items=tuple(named))
