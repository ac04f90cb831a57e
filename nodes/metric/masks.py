"""How well maps and masks cover the objects."""

from dataclasses import field
from typing import NamedTuple

import numpy as np

from tectum import Count, Map, Mask, Score, Truth, node, resize
from tectum.nodes.attention.scanpath import scan


def f_measure(hits: int, found: int, wanted: int, beta_squared: float = 1) -> float:
    return (1 + beta_squared) * hits / (beta_squared * wanted + found) if hits else 0.0


class ObjectScores(NamedTuple):
    f_measure: Score
    mae: Score
    fixations_to_target: Score


@node("metric.objects")
def objects(saliency: Map, truth: Truth, *, most_fixations: Count = 20) -> ObjectScores:
    """F-measure, mean absolute error, and the length of the scan path up to the target.

    F has beta^2 = 0.3, at a threshold of twice the map's mean (Achanta et al. 2009). A target that
    is not reached counts as `most_fixations` + 1.
    """
    if (target := _target(truth, saliency.shape)) is None:
        return ObjectScores(Score.of(), Score.of(), Score.of())
    found = (saliency >= min(2 * saliency.mean(), saliency.max())) & (saliency > 0)
    counts = (int(np.count_nonzero(mask)) for mask in (found & target, found, target))
    x, y = (scan(saliency, fixations=most_fixations).points * target.shape[::-1]).astype(int).T
    steps = next(iter(np.flatnonzero(target[y, x])), most_fixations) + 1
    return ObjectScores(
        Score.of(f_measure(*counts, beta_squared=0.3)),  # type: ignore[misc]
        Score.of(float(np.abs(saliency - target).mean()), lower_is_better=True),
        Score.of(int(steps), lower_is_better=True),
    )


@node("metric.average_precision")
def average_precision(saliency: Map, truth: Truth) -> Score:
    """The mean, over an object's pixels, of the precision at a threshold of that pixel's value."""
    if (target := _target(truth, saliency.shape)) is None or not target.any():
        return Score.of()
    hits = np.sort(saliency[target])
    levels, below, counts = np.unique(hits, return_index=True, return_counts=True)
    claimed = saliency.size - np.searchsorted(np.sort(saliency, axis=None), levels)
    return Score.of(float(counts @ ((len(hits) - below) / claimed)) / len(hits))


def _target(truth: Truth, shape: tuple[int, ...]) -> Mask | None:
    """None unless the mask is of an object, and not of what moves or of what is abnormal."""
    if truth.mask is None or truth.scored is not None or truth.abnormal is not None:
        return None
    return resize(truth.mask, shape)


class ChangeScores(NamedTuple):
    f_measure: Score
    precision: Score
    recall: Score


@node("metric.change")
class Change:
    """CDnet's F-measure, precision and recall: over a sequence's scored pixels, then averaged."""

    _counts: tuple[int, int, int] | None = field(default=None, init=False)

    def __call__(self, mask: Mask, truth: Truth) -> None:
        if truth.mask is not None and truth.scored is not None:
            found = resize(mask, truth.mask.shape) & truth.scored
            hits, claimed, wanted = self._counts or (0, 0, 0)
            self._counts = (
                hits + int(np.count_nonzero(found & truth.mask)),
                claimed + int(np.count_nonzero(found)),
                wanted + int(np.count_nonzero(truth.mask)),
            )

    def end_input(self) -> ChangeScores:
        if self._counts is None:
            return ChangeScores(Score.of(), Score.of(), Score.of())
        hits, claimed, wanted = self._counts
        shares = f_measure(hits, claimed, wanted), hits / max(claimed, 1), hits / max(wanted, 1)
        return ChangeScores(*map(Score.of, shares))
