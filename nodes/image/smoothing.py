"""Smoothing and shrinking."""

from typing import Annotated, cast

import cv2
from annotated_types import Ge, Le

from tectum import Count, Image, node, resize


@node("image.smooth")
def smooth(image: Image, *, sigma: Annotated[float, Ge(0), Le(100)] = 0.8) -> Image:
    """Blur with a Gaussian of `sigma` pixels."""
    return cast(Image, cv2.GaussianBlur(image, (0, 0), sigma)) if sigma else image


@node("image.shrink")
def shrink(image: Image, *, size: Count = 180) -> Image:
    """Bring the longest side down to `size` pixels."""
    scale = min(1, size / max(image.shape[:2]))
    return resize(image, tuple(max(1, round(side * scale)) for side in image.shape[:2]))
