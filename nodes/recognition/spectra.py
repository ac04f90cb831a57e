"""Describes an object in a way that does not change when it is turned or scaled."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from tectum import Image, Map, kernel, to_rgb
from tectum.nodes.features.milanese import gradient

ANGLES, RINGS, INNERMOST = 64, 24, 0.12  # of the log-polar grid; the last is a share of its radius
HARMONICS = 10, 4  # kept, around the object and outwards
REACH = 2.0  # a view's radius, in root-mean-square distances of the edges from their centroid


class View(NamedTuple):
    """A disc of the picture, in pixels."""

    x: float
    y: float
    radius: float


def edge_strength(image: Image) -> Map:
    """Over all colours, less the picture's usual level, so that plain ground weighs nothing."""
    slopes = [gradient(plane, 1) for plane in to_rgb(image).astype(np.float32).transpose(2, 0, 1)]
    strength = np.sqrt(sum(dx * dx + dy * dy for dx, dy in slopes))
    return np.asarray(np.maximum(strength - 2 * np.median(strength[::4, ::4]) - 1, 0), np.float32)


def settle(edges: Map, start: View) -> View:
    """Move and resize a view until it is centred on the edges within it, and just holds them."""
    return View(*_mean_shift(edges, float(start.x), float(start.y), float(start.radius)))


@kernel
def _mean_shift(edges: Map, x: float, y: float, radius: float) -> tuple[float, float, float]:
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
        x, y, moved, radius = x + dx, y + dy, abs(dx) + abs(dy) + abs(fitted - radius), fitted
        if moved < 0.005 * radius:
            break
    return x, y, radius


def log_polar(image: Image, view: View) -> NDArray[np.float32]:
    """(angle, log radius, colour), with the angle from atan2(y - y0, x - x0)."""
    side = 64  # the disc is first brought to this size, so that sampling it does not alias
    patch = cv2.getRectSubPix(to_rgb(image), (max(2, round(2 * view.radius)),) * 2, view[:2])
    disc = cv2.resize(patch.astype(np.float32), (side, side), interpolation=cv2.INTER_AREA)
    radii = np.geomspace(INNERMOST, 1, RINGS) * (side - 1) / 2
    places = np.exp(2j * np.pi * np.arange(ANGLES) / ANGLES)[:, None] * radii
    xs, ys = ((part + (side - 1) / 2).astype(np.float32) for part in (places.real, places.imag))
    return np.asarray(
        cv2.remap(cv2.GaussianBlur(disc, (0, 0), 1), xs, ys, cv2.INTER_LINEAR), np.float32
    )


def spectrum(image: Image, view: View) -> NDArray[np.float64]:
    """The energy spectrum of the log-polar view: turning and scaling only shift that view."""
    grid = log_polar(image, view)
    grid -= np.median(grid[:, -1], axis=0)  # the ground, which the outermost ring shows
    around, outwards = np.arange(HARMONICS[0] + 1), np.arange(-HARMONICS[1], HARMONICS[1] + 1)
    energy = np.abs(np.fft.fft2(grid, axes=(0, 1)))[around][:, outwards]
    # Every object's spectrum falls with frequency. Left in, that would make them all look alike.
    energy = (energy * (0.5 + np.hypot(around[:, None], outwards))[..., None]).ravel()
    energy -= energy.mean()
    return np.asarray(energy / (np.linalg.norm(energy) or 1), np.float64)
