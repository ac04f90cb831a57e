"""Where to centre the log-polar transform, and how far it should reach."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from tectum import Image, Map, kernel, to_rgb
from tectum.nodes.features.milanese import gradient
from tectum.nodes.recognition.spectra import Views, views

REACH = 2.0  # a view's radius, in root-mean-square distances of the edges from their centroid
MOST_GROWTH = 2.0  # of a view that follows edges: more finds larger objects, slowly in clutter
RADII = 0.04 * 1.5 ** np.arange(6)  # tried first, of the longest side: more finds more sizes
LEAST_RADIUS = 0.025  # of the longest side: less finds smaller objects, and takes specks for them
FIRST_STEP = 0.3  # of a view's radius: longer reaches further from a peak, and may skip the object
CLIMBS = 3  # from each peak: more miss fewer objects, and take longer
STEPS = 0.3, 0.2, 0.15, 0.1, 0.05  # of a climb, in radii: more of them fit better, and take longer
MARGIN = 0.5  # in radii, to the border: less finds objects along it, and takes cut things for them
BATCH = 64  # views judged at once: more no longer fit in the processor's cache

_RING = np.r_[0, np.exp(2j * np.pi * np.arange(6) / 6)]
_MOVES = np.vstack([np.zeros(3), np.eye(3), -np.eye(3)])  # across, down and outwards

Quality = Callable[[Views], NDArray[np.float64]]


def frame_example(image: Image) -> Views | None:
    """The view that just holds a lone object, or None if the picture is blank."""
    edges = _edge_strength(image)
    height, width = edges.shape
    whole = views([width / 2], [height / 2], np.hypot(width, height) / 2)
    return _fitted_to_edges(whole, edges) if edges.any() else None


def candidate_views(image: Image, places: NDArray[np.float64], quality: Quality) -> Views:
    """Views of high quality near each of the places, from a coarse grid and then a climb.

    Each is also offered as fitted to the edges within it. That is exact on plain ground, where a
    climb can stop at one end of a long object, but in clutter other things' edges draw it away.
    """
    height, width = image.shape[:2]
    side = max(height, width)
    radii = side * RADII[:, None]
    centres = (places @ [1, 1j])[:, None, None] + FIRST_STEP * radii * _RING
    grid = views(centres.real, centres.imag, radii).reshape(len(places), -1)
    order = np.argsort(-_judged(grid, quality), axis=1, kind="stable")
    best = np.take_along_axis(grid, order[:, :CLIMBS], axis=1).reshape(-1, 1)
    for step in STEPS:
        heights = _judged(_moved(best, step * _MOVES, side), quality)
        best = _moved(best, step * _towards_summit(heights)[:, None], side)
    fitted = _fitted_to_edges(best.ravel(), _edge_strength(image))
    found = np.concatenate([best.ravel(), fitted])
    x, y, margin = found["x"], found["y"], MARGIN * found["radius"]
    return np.asarray(found[np.min([x, y, width - x, height - y], axis=0) >= margin])


def _judged(tried: Views, quality: Quality) -> NDArray[np.float64]:
    batches = np.array_split(tried.ravel(), -(-tried.size // BATCH))
    return np.concatenate([quality(batch) for batch in batches]).reshape(tried.shape)


def _moved(start: Views, moves: NDArray[np.float64], side: int) -> Views:
    across, down, outwards = np.moveaxis(moves, -1, 0)
    return views(
        start["x"] + start["radius"] * across,
        start["y"] + start["radius"] * down,
        np.maximum(start["radius"] * np.exp(outwards), LEAST_RADIUS * side),
    )


def _towards_summit(heights: NDArray[np.float64]) -> NDArray[np.float64]:
    """On each axis, the top of the parabola through three heights, up to a step away."""
    here, ahead, behind = np.split(heights, [1, 4], axis=1)
    curvature = np.maximum(2 * here - ahead - behind, 1e-9)
    return np.asarray(np.clip((ahead - behind) / (2 * curvature), -1, 1))


def _fitted_to_edges(starts: Views, edges: Map) -> Views:
    """Each view moved and resized until it is centred on the edges within it, and holds them."""
    return views(*np.transpose([_mean_shift(edges, *start) for start in starts.tolist()]))


def _edge_strength(image: Image) -> Map:
    """Over all colours, less the picture's usual level, so that plain ground weighs nothing."""
    slopes = [gradient(plane, 1) for plane in to_rgb(image).astype(np.float32).transpose(2, 0, 1)]
    strength = np.sqrt(sum(dx * dx + dy * dy for dx, dy in slopes))
    return np.asarray(np.maximum(strength - 2 * np.median(strength[::4, ::4]) - 1, 0), np.float32)


@kernel
def _mean_shift(edges: Map, x: float, y: float, radius: float) -> tuple[float, float, float]:
    largest = MOST_GROWTH * radius
    for _ in range(12):
        total = sum_x = sum_y = squares = 0.0
        for v in range(max(0, int(y - radius)), min(edges.shape[0], int(y + radius) + 1)):
            for u in range(max(0, int(x - radius)), min(edges.shape[1], int(x + radius) + 1)):
                distance = (u - x) ** 2 + (v - y) ** 2
                if distance <= radius * radius:
                    w = edges[v, u]
                    total, squares = total + w, squares + w * distance
                    sum_x, sum_y = sum_x + w * (u - x), sum_y + w * (v - y)
        if total == 0:
            break
        dx, dy = sum_x / total, sum_y / total
        fitted = max(4.0, REACH * np.sqrt(max(squares / total - dx * dx - dy * dy, 0)))
        moved = abs(dx) + abs(dy) + abs(fitted - radius)
        x, y, radius = x + dx, y + dy, fitted
        if moved < 0.005 * radius or radius > largest:
            break
    return x, y, radius
