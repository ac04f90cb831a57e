"""Convolution with many kernels at once, through the FFT."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any, cast

import cv2
import numpy as np
from annotated_types import Ge, Le, MinLen

from tectum import Filter, Filters, Map, Maps, node

Side = Annotated[int, Ge(3), Le(257)]


def unit_norm(weights: Any) -> Map:
    return np.asarray(weights / np.linalg.norm(weights), np.float32)


def responses(values: Map, filters: Sequence[Filter]) -> Iterator[Map]:
    """The map convolved with each filter, mirrored at its border. A flat map gives flat ones."""
    (height, width), margin = values.shape, max(len(f.weights) for f in filters) // 2
    below, right = (cv2.getOptimalDFTSize(n + 2 * margin) - n - margin for n in values.shape)
    level = values[0, 0]  # taken out and put back, so that rounding does not ripple a flat map
    padded = cv2.copyMakeBorder(values - level, margin, below, margin, right, cv2.BORDER_REFLECT)
    spectrum = cv2.dft(padded)
    for one in filters:
        product = cv2.mulSpectrums(spectrum, one.spectrum(padded.shape), 0)
        whole = cv2.idft(product, flags=cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE)
        inner = whole[margin : margin + height, margin : margin + width]
        yield cast(Map, inner + level * one.weights.sum())


@node("filters.convolve")
def convolve(maps: Maps, filters: Filters) -> Maps:
    """The size of each map's response to each filter that is meant for it."""
    found = {}
    for name, values in maps.items():
        own = [one for one in filters if name.startswith(one.channel)] or list(filters)
        for one, response in zip(own, responses(values, own), strict=True):
            found[f"{name} {one.name}"] = np.abs(response, out=response)
    return found


@node("filters.scale")
def scale(
    filters: Filters, *, sides: Annotated[tuple[Side, ...], MinLen(1)] = (9, 17, 33)
) -> Filters:
    """Each filter at each size, by bicubic scaling, with unit L2 norm (thesis 4.2.1)."""

    def scaled(one: Filter, side: int) -> Filter:
        weights: Any = cv2.resize(one.weights, (side | 1, side | 1), interpolation=cv2.INTER_CUBIC)
        if abs(one.weights.sum()) < 1e-3:  # a filter that ignores brightness must go on doing so
            weights -= weights.mean()
        return replace(one, name=f"{one.name} {side}".strip(), weights=unit_norm(weights))

    return Filters(scaled(one, side) for one in filters for side in sides)
