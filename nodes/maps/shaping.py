"""Blurring, scaling and rectifying."""

from functools import lru_cache
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from tectum import Fraction, Image, Map, Maps, Positive, node, resize, to_unit_range

WEIGHT, SIGMA = 0.9, 0.26  # of the centre prior
WIDE = 4.0  # pixels; a wider Gaussian is applied to a smaller copy


def gaussian(values: Map, sigma: float) -> Map:
    """A Gaussian blur of `sigma` pixels, whose cost does not grow with it."""
    if sigma <= 0:
        return values
    factor = int(sigma / WIDE) + 1 if sigma > WIDE else 1
    small = resize(values, tuple(max(1, round(side / factor)) for side in values.shape))
    blurred = cv2.GaussianBlur(small, (0, 0), sigma / factor, borderType=cv2.BORDER_REFLECT)
    return resize(cast(Map, blurred), values.shape)


@lru_cache(maxsize=64)
def blur_matrix(length: int, sigma: float) -> Map:
    """Blurs one axis of a small map, weighing only what is inside it."""
    weights = np.exp(-0.5 * ((np.arange(length)[:, None] - np.arange(length)) / sigma) ** 2)
    weights[weights < 1e-9] = 0  # denormal numbers are slow
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


@node("maps.blur")
def blur(values: Map, *, sigma: Fraction = 0.02) -> Map:
    """Blur with a Gaussian whose `sigma` is a share of the longest side."""
    return gaussian(values, sigma * max(values.shape))


@node("maps.unit_range")
def unit_range(values: Map) -> Map:
    """Stretch to [0, 1]."""
    return to_unit_range(values)


@node("maps.rectify")
def rectify(maps: Maps) -> Maps:
    """Split each map into its positive part, NAME+, and its negative part, NAME-."""
    signs = {"+": np.float32(1), "-": np.float32(-1)}
    return {
        n + mark: np.maximum(m * sign, 0) for n, m in maps.items() for mark, sign in signs.items()
    }


@node("maps.texture")
def texture(maps: Maps, *, sigma: Fraction = 0.01) -> Maps:
    """Each map's standard deviation within a Gaussian window of `sigma` of the longest side."""

    def deviation(values: Map) -> Map:
        centred, width = values - values.flat[0], sigma * max(values.shape)
        variance = gaussian(centred**2, width) - gaussian(centred, width) ** 2
        return np.asarray(np.sqrt(variance.clip(min=0)), np.float32)

    return {name: deviation(values) for name, values in maps.items()}


def centred_profile(length: int, sigma: float) -> NDArray[np.float64]:
    return np.exp(-0.5 * (((np.arange(length) + 0.5) / length - 0.5) / sigma) ** 2)


def _centred(shape: tuple[int, ...], sigma: float) -> Map:
    down, across = (centred_profile(length, sigma) for length in shape[:2])
    return np.outer(down, across).astype(np.float32)


@node("maps.center")
def center(image: Image, *, sigma: Positive = 0.25) -> Map:
    """A Gaussian at the middle of the picture, `sigma` of each side wide."""
    return _centred(image.shape, sigma)


@node("maps.center_prior")
def center_prior(values: Map, *, weight: Fraction = WEIGHT, sigma: Positive = SIGMA) -> Map:
    """Favour the middle: multiply by a Gaussian that falls from 1 towards 1 - `weight`."""
    return to_unit_range(values) * prior(values.shape, weight, sigma)


def prior(shape: tuple[int, ...], weight: float = WEIGHT, sigma: float = SIGMA) -> Map:
    return np.float32(1 - weight) + np.float32(weight) * _centred(shape, sigma)
