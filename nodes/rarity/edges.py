"""The rarity of oriented energy, and fine detail."""

from typing import Any

import cv2
import numpy as np

from tectum import Image, Maps, node, resize, to_grey
from tectum.nodes.features.milanese import gradient
from tectum.nodes.maps.shaping import gaussian
from tectum.nodes.rarity.colour import angular_rarity
from tectum.nodes.rarity.grid import grid_of, on_grid


@node("rarity.orientation")
def orientation(lab: Maps) -> Maps:
    """From the structure tensor: the rarity of its orientation, and line and corner strength."""
    shape, parts = tuple(2 * n for n in grid_of(lab)), []
    for values in lab.values():
        dx, dy = gradient(values, 0)
        parts.append((dx * dx, dy * dy, dx * dy))
    xx, yy, xy = (
        gaussian(resize(sum(part[1:], part[0]), shape), 1) for part in zip(*parts, strict=True)
    )
    line = np.hypot(xx - yy, 2 * xy)
    corner = np.maximum(xx + yy - line, 0)
    rare = angular_rarity(np.arctan2(2 * xy, xx - yy), np.sqrt(line) * line / (xx + yy + 1e-5))
    found = {"rare": np.log1p(rare), "line": line**0.25, "corner": corner**0.25}
    return on_grid(lab, found | {"upright": (xx - yy) / (xx + yy + np.float32(1e-4))})


@node("rarity.detail")
def detail(image: Image, lab: Maps) -> Maps:
    """Energy in the two finest octaves. What is in focus, and print, have more in the finer."""
    level: Any = resize(to_grey(image), tuple(8 * n for n in grid_of(lab)))
    found = {}
    for name in ("finest", "fine"):
        energy = cv2.convertScaleAbs(cv2.Laplacian(level, cv2.CV_16S), alpha=2)
        found[name] = np.log1p(resize(energy, grid_of(lab)).astype(np.float32) / 4)
        level = resize(level, tuple(n // 2 for n in level.shape))
    return found | {"focus": found["finest"] - found["fine"]}
