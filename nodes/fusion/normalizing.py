"""Fusions that scale each map by a number, and add."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from tectum import Fraction, Map, Maps, node, to_unit_range

#: A map whose range is under this share of the widest one's holds only rounding noise.
NOISE = 1e-4


def unit_stack(maps: Maps) -> NDArray[np.float32]:
    """The maps as one array, each stretched to [0, 1]; empty ones are 0."""
    ranges = [high - low for low, high, _, _ in map(cv2.minMaxLoc, maps.values())]
    stack = np.zeros((len(maps), *next(iter(maps.values())).shape), np.float32)
    for layer, values, spread in zip(stack, maps.values(), ranges, strict=True):
        if spread > NOISE * max(ranges):
            layer[:] = to_unit_range(values)
    return stack


def weighted_sum(stack: NDArray[np.float32], weights: Iterable[float]) -> Map:
    return np.tensordot(np.fromiter(weights, np.float32), stack, 1)


@node("fusion.sum")
def naive_sum(maps: Maps) -> Map:
    """Stretch each map to [0, 1], and add them (Itti's naive summation)."""
    return np.asarray(unit_stack(maps).sum(axis=0))


@node("fusion.max_normalized")
def max_normalized(maps: Maps, *, empty: Fraction = 0.02) -> Map:
    """Scale each map to the highest maximum of them all, and add (Burlone 2006, 4.2.1).

    A map whose maximum is under `empty` of that is added as it is, so noise is not blown up.
    """
    peaks = [max(-low, high) for low, high, _, _ in map(cv2.minMaxLoc, maps.values())]
    total = np.zeros_like(next(iter(maps.values())))
    for values, peak in zip(maps.values(), peaks, strict=True):
        total += values * np.float32(max(peaks) / peak if peak > empty * max(peaks) else 1)
    return total


@node("fusion.amplified")
def amplified(maps: Maps, *, peak_floor: Fraction = 0.05) -> Map:
    """Favour maps with one strong peak over maps with many (Itti, Koch and Niebur 1998)."""
    stack = unit_stack(maps)
    return weighted_sum(stack, uniqueness(stack, peak_floor))


def uniqueness(stack: NDArray[np.float32], peak_floor: float) -> list[float]:
    """(M - m)^2 for each map, where M is 1 and m is the mean of its other local maxima."""
    return [(1 - _mean_of_lesser_peaks(layer, peak_floor)) ** 2 for layer in stack]


#: Of a place's eight neighbours, those that come before it in reading order.
_BEFORE = np.array([[1, 1, 1], [1, 0, 0], [0, 0, 0]], np.uint8)


def _mean_of_lesser_peaks(values: Map, floor: float) -> float:
    """A peak must be above the neighbours before it, so that a plateau counts once."""
    before, after = (cv2.dilate(values, side) for side in (_BEFORE, _BEFORE[::-1, ::-1].copy()))
    peaks = values[(values > before) & (values >= after) & (values > floor)]
    return float(peaks.sum() - 1) / (len(peaks) - 1) if len(peaks) > 1 else 0.0
