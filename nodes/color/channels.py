"""The channels of Itti and Burlone (Burlone 2006, Eq. 10), and CIE Lab."""

from typing import Annotated, Literal, cast

import cv2
import numpy as np
from annotated_types import Ge, Le

from tectum import Image, Map, Maps, node, resize, to_grey, to_rgb


@node("color.intensity")
def intensity(image: Image, *, weights: Literal["mean", "luma"] = "mean") -> Map:
    """Brightness from 0 to 1: the mean of r, g and b (Itti), or luma (Burlone)."""
    if weights == "luma" or image.ndim == 2:
        return to_grey(image) * np.float32(1 / 255)
    r, g, b = cv2.split(image)
    return np.multiply(r.astype(np.int16) + g + b, np.float32(1 / 765), dtype=np.float32)


@node("color.opponents")
def opponents(image: Image) -> Maps:
    """R - G and B - Y, from broadly tuned hues. They are 0 under a tenth of the top intensity."""
    r, g, b = (plane.astype(np.int16) for plane in cv2.split(to_rgb(image)))
    total = r + g + b
    # Each hue is doubled, so that all is exact in 16 bits until the division by intensity.
    red, green, blue = (np.maximum(3 * own - total, 0) for own in (r, g, b))
    yellow = np.maximum(2 * (r + g) - 4 * (np.abs(r - g) + b), 0)
    scale = np.float32(1.5) / np.maximum(total, 1) * (total > int(total.max()) // 10)
    return {"rg": (red - green) * scale, "by": (blue - yellow) * scale}


@node("color.lab")
def lab(image: Image, *, side: Annotated[int, Ge(16), Le(2048)] = 172) -> Maps:
    """CIE L, a and b, over 100, at about `side` x `side` pixels' worth in any shape.

    Both sides are multiples of 4, and neither is over 4 times the other.
    """
    stretch = np.clip(image.shape[1] / image.shape[0], 1 / 4, 4) ** 0.5
    shape = (4 * round(side / stretch / 4), 4 * round(side * stretch / 4))
    height, width = image.shape[:2]
    if 1 <= height / shape[0] < 2.5 and 1 <= width / shape[1] < 2.5:  # near enough not to alias
        image = cast(Image, cv2.resize(image, shape[::-1]))
    planes = cv2.split(cv2.cvtColor(to_rgb(resize(image, shape)), cv2.COLOR_RGB2LAB))
    scales = {"L": (0, 255), "a": (128, 100), "b": (128, 100)}
    return {
        name: (plane.astype(np.float32) - zero) / np.float32(unit)
        for plane, (name, (zero, unit)) in zip(planes, scales.items(), strict=True)
    }
