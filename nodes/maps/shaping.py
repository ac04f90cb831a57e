"""Blurring, scaling and rectifying."""

from typing import cast

import cv2
import numpy as np

from tectum import Fraction, Map, Maps, node, resize, to_unit_range

WIDE = 4.0  # pixels; a wider Gaussian is applied to a smaller copy


def gaussian(values: Map, sigma: float) -> Map:
    """A Gaussian blur of `sigma` pixels, whose cost does not grow with it."""
    if sigma <= 0:
        return values
    factor = int(sigma / WIDE) + 1 if sigma > WIDE else 1
    small = resize(values, tuple(max(1, round(side / factor)) for side in values.shape))
    blurred = cv2.GaussianBlur(small, (0, 0), sigma / factor, borderType=cv2.BORDER_REFLECT)
    return resize(cast(Map, blurred), values.shape)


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
        return np.sqrt(variance.clip(min=0))

    return {name: deviation(values) for name, values in maps.items()}
