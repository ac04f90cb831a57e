"""Gaussian smoothing."""

from typing import Annotated, cast

import cv2
from annotated_types import Ge, Le

from tectum import Image, node


@node("image.smooth")
def smooth(image: Image, *, sigma: Annotated[float, Ge(0), Le(100)] = 0.8) -> Image:
    """Blur with a Gaussian of `sigma` pixels."""
    return cast(Image, cv2.GaussianBlur(image, (0, 0), sigma)) if sigma else image
