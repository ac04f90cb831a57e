"""The distributed associative memory, and the top-down map that it gives."""

from dataclasses import replace
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from tectum import (
    Count,
    Fraction,
    Image,
    Map,
    Match,
    Matches,
    Memory,
    Positive,
    Regions,
    Truth,
    node,
    to_unit_range,
)
from tectum.nodes.recognition.framing import candidate_views, frame_example
from tectum.nodes.recognition.spectra import octaves, spectra

APART = 0.7  # of a better match's radius: nearer is the same object; more hides its neighbours
PEAK_WINDOW = 0.08  # of the longest side: less spends several peaks on one object
CUTOFF = 0.1  # singular values under this share of the largest are noise between examples


class Association(NamedTuple):
    """M = Y X+, with X's columns as the stimuli and Y's as their classes."""

    classes: list[str]
    matrix: NDArray[np.float64]
    bases: list[NDArray[np.float64]]  # of the space that each class's stimuli span

    @classmethod
    def of(cls, stimuli: NDArray[Any], labels: NDArray[Any]) -> "Association":
        classes = np.unique(labels)
        # Each class counts alike, however many examples it has.
        members = classes[:, None] == labels
        weights = (members / np.sqrt(members.sum(axis=1, keepdims=True))).sum(axis=0)
        inverse = np.linalg.pinv(stimuli.T * weights, rtol=CUTOFF)
        bases = [_basis(stimuli[member]) for member in members]
        return cls(classes.tolist(), (members * weights) @ inverse, bases)

    def recall(self, stimulus: NDArray[Any]) -> str:
        return self.classes[int((self.matrix @ stimulus).argmax())]

    def r2(self, stimuli: NDArray[Any]) -> NDArray[np.float64]:
        """The share of each stimulus's variance that the class which it recalls explains.

        A blend of all the classes would explain much of what is none of them.
        """
        recalled = (stimuli @ self.matrix.T).argmax(axis=1)
        explained = np.array([np.square(stimuli @ basis).sum(axis=1) for basis in self.bases])
        variance = np.square(stimuli).sum(axis=1)
        return np.asarray(
            explained[recalled, np.arange(len(stimuli))] / np.where(variance, variance, 1)
        )


def _basis(stimuli: NDArray[Any]) -> NDArray[np.float64]:
    vectors, values, _ = np.linalg.svd(stimuli.T, full_matrices=False)
    return np.asarray(vectors[:, values > CUTOFF * values[0]])


@node("recognition.memory")
class AssociativeMemory:
    """Recognize taught objects at the `peaks` highest peaks of a saliency map.

    A picture whose truth has a label is an example of that class, and is learned. Near each peak,
    the view with the highest R2 is the match. Under `min_r2` it has no class: a lower bound names
    more objects in clutter, and more things that only resemble them.
    """

    peaks: Count = 12
    min_r2: Fraction = 0.78
    memory: Memory

    def __call__(self, image: Image, saliency: Map, truth: Truth | None = None) -> Matches:
        if truth and truth.label is not None and not self.memory.frozen:
            self._learn(image, truth.label)
        places = _peaks(saliency, self.peaks)
        if "labels" not in self.memory or not len(places):
            return Matches()
        height, width = image.shape[:2]
        side, levels = max(height, width), octaves(image)
        memory = Association.of(self.memory["stimuli"], self.memory["labels"])
        found = candidate_views(
            image, places * (width, height), lambda tried: memory.r2(spectra(levels, tried))
        )
        stimuli = spectra(levels, found)
        qualities = memory.r2(stimuli)
        kept: list[tuple[float, float, float]] = []
        matches = []
        for index in np.argsort(-qualities, kind="stable"):
            x, y, radius = found[index].item()
            if all(np.hypot(x - u, y - v) > APART * reach for u, v, reach in kept):
                kept.append((x, y, radius))
                r2 = float(qualities[index])
                name = memory.recall(stimuli[index]) if r2 >= self.min_r2 else None
                matches.append(Match(x / width, y / height, radius / side, name, r2))
        return Matches(matches)

    def _learn(self, image: Image, label: str) -> None:
        if (view := frame_example(image)) is not None:
            stimulus = spectra(octaves(image), view)[0].astype(np.float64)
            self.memory["stimuli"] = np.array([*self.memory.get("stimuli", ()), stimulus])
            self.memory["labels"] = np.array([*self.memory.get("labels", ()), label])


def _peaks(saliency: Map, count: int) -> NDArray[np.float64]:
    """The x and y of the highest local maxima, as fractions of the frame."""
    unit = to_unit_range(saliency)
    window = np.ones((int(PEAK_WINDOW * max(saliency.shape)) | 1,) * 2, np.uint8)
    rows, columns = np.nonzero((unit >= cv2.dilate(unit, window)) & (unit > 0.001))
    order = np.argsort(-unit[rows, columns], kind="stable")[:count]
    return np.asarray((np.c_[columns, rows][order] + 0.5) / unit.shape[::-1])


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
