"""How well a saliency map predicts where people looked (Bylinskii et al. 2019)."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from tectum import ROC_GRID, Density, Map, Positive, Score, Truth, node, resize
from tectum.nodes.maps.shaping import centred_profile

EPSILON = 2.2204e-16  # as in the MIT benchmark


class FixationScores(NamedTuple):
    auc_judd: Score
    sauc: Score
    nss: Score


class DensityScores(NamedTuple):
    cc: Score
    sim: Score
    kl: Score


@node("metric.fixations")
def fixations(saliency: Map, truth: Truth) -> FixationScores:
    """AUC-Judd, shuffled AUC, whose negatives are the other pictures' fixations, and NSS."""
    if truth.fixations is None:
        return FixationScores(Score.of(), Score.of(), Score.of())
    places = pixels(truth.fixations, saliency.shape)
    hits, flat = np.sort(saliency.flat[places]), saliency.ravel()
    mean, deviation = (part.item() for part in cv2.meanStdDev(saliency))
    nss = (hits.mean(dtype=np.float64) - mean) / deviation if deviation else 0.0
    shuffled = Score.of()
    if truth.others is not None and len(truth.others):
        misses = np.sort(flat[pixels(truth.others, saliency.shape)])
        beaten = np.searchsorted(misses, hits, "left") + np.searchsorted(misses, hits, "right")
        shuffled = Score.of(beaten.mean() / 2 / len(misses))
    unfixated = flat.copy()
    unfixated[places] = np.inf
    unfixated.sort()
    judd = _judd(hits, unfixated[: np.searchsorted(unfixated, np.float32(np.inf))])
    return FixationScores(judd, shuffled, Score.of(nss))


def pixels(points: NDArray[np.float64], shape: tuple[int, ...]) -> NDArray[np.intp]:
    """The flat index of the pixel that each point is in."""
    x, y = (points * shape[::-1]).astype(np.intp).T
    return np.asarray(np.ravel_multi_index((y, x), shape, mode="clip"))


def _judd(hits: Map, misses: Map) -> Score:
    """The ROC curve has a point at each fixated value; the unfixated pixels are the negatives."""
    levels = np.unique(hits)[::-1]
    true, false = (
        np.concatenate([[0], 1 - np.searchsorted(values, levels) / max(len(values), 1), [1]])
        for values in (hits, misses)
    )
    row = np.append(np.trapezoid(true, false), np.interp(ROC_GRID, false, true))
    return Score(row[None], roc=_mean_curve)


def _mean_curve(rows: NDArray[np.float64]) -> Any:
    return rows[:, 1:].mean(axis=0)


@node("metric.information_gain")
def information_gain(
    saliency: Map, truth: Truth, density: Density | None = None, *, sigma: Positive = 0.25
) -> Score:
    """Bits a fixation that the map gains over a centred Gaussian (Kümmerer et al. 2015).

    Both are scaled to sum to 1. The Gaussian is `sigma` of each side wide, as `maps.center` is.
    A graph's own Density, if it gives one, stands in for its map.
    """
    if truth.fixations is None:
        return Score.of()
    if density is not None:
        saliency = resize(density.values, saliency.shape)
    rows, columns = np.unravel_index(pixels(truth.fixations, saliency.shape), saliency.shape)
    total = cv2.sumElems(saliency)[0]
    own = saliency[rows, columns].astype(np.float64) / total if total else 1 / saliency.size
    down, across = (centred_profile(length, sigma) for length in saliency.shape)
    baseline = down[rows] * across[columns] / (down.sum() * across.sum())
    return Score.of(float(np.log2((EPSILON + own) / (EPSILON + baseline)).mean()))


@node("metric.density")
def density(saliency: Map, truth: Truth) -> DensityScores:
    """Correlation, similarity and KL divergence, against the fixations smoothed by one degree."""
    looked = truth.fixations is not None or truth.density is not None
    if not looked or (target := truth.attention(saliency.shape)) is None:
        return DensityScores(Score.of(), Score.of(), Score.of())
    p, q = _distribution(saliency), _distribution(target)
    a, b = p - 1 / p.size, q - 1 / q.size
    spread = np.sqrt(float(a @ a) * float(b @ b))
    cc = float(a @ b) / spread if np.ptp(p) and spread else 0.0
    # In place, since a new array of this size costs more than the arithmetic.
    ratios = np.divide(q, np.add(p, EPSILON, out=a), out=a)
    kl = q @ np.log(np.add(ratios, EPSILON, out=a), out=a)
    return DensityScores(
        Score.of(cc),
        Score.of(float(np.minimum(p, q, out=b).sum())),
        Score.of(float(kl), lower_is_better=True),
    )


def _distribution(values: Map) -> Map:
    total = float(values.sum())
    return (
        values.ravel() / np.float32(total) if total else np.full(values.size, 1 / values.size, "f")
    )
