"""The five feature maps, and their conspicuity."""

from collections import defaultdict
from functools import cache
from typing import Annotated, Any, cast

import cv2
import numpy as np
from annotated_types import Ge, Le, MinLen

from tectum import Filter, Image, Map, Maps, Positive, node, resize, to_rgb
from tectum.nodes.color.channels import intensity
from tectum.nodes.filters.convolution import responses
from tectum.nodes.maps.shaping import gaussian, rectify

DARK = 20.0  # added to r + g + b, so that noise in black has no hue
WEAK = 0.02  # a gradient, where intensity runs from 0 to 1; under it, direction means little
MOST_GAIN = 30.0  # for the rarer sign of a feature; more would raise noise
SIGMA = 3.0  # pixels: the long axis of the centre, at the size at which each scale is filtered


def gradient(values: Map, sigma: float) -> tuple[Map, Map]:
    """Eq. 3 along x and y. It is steerable, so these two give every other orientation."""
    smooth = gaussian(values - values[0, 0], sigma)
    return _derivative(smooth, 1, 0), _derivative(smooth, 0, 1)


def _derivative(values: Any, dx: int, dy: int) -> Map:
    return cast(Map, cv2.Sobel(values, -1, dx, dy, ksize=3, scale=1 / 8))


@node("features.milanese")
def features(image: Image, *, sigma: Positive = 1.0, spread: Positive = 0.02) -> Maps:
    """Red-green, blue-yellow, edge magnitude, curvature and orientation, at `sigma` pixels.

    Orientation is a double-angle vector, in the two maps orientation:x and orientation:y. Where
    there is no edge, it is that of the edges within about `spread` of the longest side, or of the
    wider surround.
    """
    r, g, b = cv2.split(to_rgb(image).astype(np.float32))
    total = r + g + b + np.float32(DARK)
    dx, dy = gradient(intensity(image), sigma)
    magnitude = np.hypot(dx, dy)
    length = magnitude + np.float32(WEAK)
    curvature = _derivative(dx / length, 1, 0) + _derivative(dy / length, 0, 1)
    tensor = dx * dx - dy * dy, 2 * dx * dy, magnitude * magnitude
    near = spread * max(image.shape)
    cosine, sine, energy = (gaussian(t, near) + gaussian(t, 10 * near) / 20 for t in tensor)
    energy += np.float32(WEAK**2 / 1000)
    hues = {"red-green": (r - g) / total, "blue-yellow": (b - (r + g) / 2) / total}
    return {
        **{name: gaussian(hue - np.median(hue), sigma) for name, hue in hues.items()},
        "edges": magnitude,
        "curvature": np.abs(curvature) * magnitude / length,
        "orientation:x": cosine / energy,
        "orientation:y": sine / energy,
    }


@cache
def doorg(orientations: int) -> list[Filter]:
    """Differences of oriented Gaussians: 3 times as long as wide, and 3 to 1 in size."""
    y, x = np.indices((int(15 * SIGMA) | 1,) * 2) - int(15 * SIGMA) // 2
    filters = []
    for angle in np.arange(orientations) * np.pi / orientations:
        u, v = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
        on, off = (np.exp(-0.5 * (u * u + 9 * v * v) / sigma**2) for sigma in (SIGMA, 3 * SIGMA))
        filters.append(Filter(f"{angle:.2f}", (on / on.sum() - off / off.sum()).astype(np.float32)))
    return filters


@node("features.conspicuity")
def conspicuity(
    maps: Maps,
    *,
    scales: Annotated[tuple[Annotated[float, Ge(0.005), Le(1)], ...], MinLen(1)] = (
        0.05,
        0.075,
        0.11,
    ),
    orientations: Annotated[int, Ge(1), Le(64)] = 8,
) -> Maps:
    """The largest squared DOOrG response over scales and orientations.

    A scale is the centre's long sigma, as a share of the longest side. Maps named NAME:PART are
    the parts of one vector, and give one map. The two signs of a feature, such as red and green,
    are filtered apart and given equal activity, so that the rarer one stands out.
    """
    shape, vectors = next(iter(maps.values())).shape, defaultdict(list)
    for name, values in maps.items():
        vectors[name.partition(":")[0]].append(values)

    def at_scale(parts: list[Map], scale: float) -> Map:
        small = tuple(max(1, round(side * SIGMA / (scale * max(shape)))) for side in shape)
        squared = (np.square(list(responses(resize(p, small), doorg(orientations)))) for p in parts)
        return resize(cast(Map, np.max(sum(squared), axis=0)), shape)

    def over_scales(parts: list[Map]) -> Map:
        return cast(Map, np.max([at_scale(parts, scale) for scale in scales], axis=0))

    def of_feature(parts: list[Map]) -> Map:
        if len(parts) > 1 or parts[0].min() >= 0 or parts[0].max() <= 0:
            return over_scales(parts)
        sides = np.array([over_scales([side]) for side in rectify({"": parts[0]}).values()])
        means = sides.mean(axis=(1, 2), keepdims=True) + np.float32(1e-20)
        return cast(Map, (sides * np.minimum(means.max() / means, MOST_GAIN)).max(axis=0))

    return {name: of_feature(parts) for name, parts in vectors.items()}
