"""The channels of Itti and Burlone (Burlone 2006, Eq. 10), and CIE Lab."""

from typing import Annotated, Literal, cast

import cv2
import numpy as np
from annotated_types import Ge, Le
from numpy.typing import NDArray

from tectum import Image, Map, Maps, kernel, node, resize, to_grey, to_rgb


@node("color.intensity")
def intensity(image: Image, *, weights: Literal["mean", "luma"] = "mean") -> Map:
    """Brightness from 0 to 1: the mean of r, g and b (Itti), or luma (Burlone)."""
    if weights == "luma" or image.ndim == 2:
        return to_grey(image) * np.float32(1 / 255)
    return _mean(image.reshape(-1)).reshape(image.shape[:2])


@node("color.opponents")
def opponents(image: Image) -> Maps:
    """R - G and B - Y, from broadly tuned hues. They are 0 under a tenth of the top intensity."""
    rg, by = _opponents(to_rgb(image).reshape(-1)).reshape(2, *image.shape[:2])
    return {"rg": rg, "by": by}


@kernel
def _mean(rgb: Image) -> Map:
    out = np.empty(len(rgb) // 3, np.float32)
    for i in range(len(out)):
        out[i] = (np.float32(rgb[3 * i]) + rgb[3 * i + 1] + rgb[3 * i + 2]) / np.float32(765)
    return out


@kernel
def _opponents(rgb: Image) -> NDArray[np.float32]:
    count, top = len(rgb) // 3, 0
    for i in range(count):
        top = max(top, int(rgb[3 * i]) + int(rgb[3 * i + 1]) + int(rgb[3 * i + 2]))
    out = np.empty((2, count), np.float32)
    zero, half, two, dark = np.float32(0), np.float32(0.5), np.float32(2), np.float32(top / 10)
    for i in range(count):
        r, g, b = np.float32(rgb[3 * i]), np.float32(rgb[3 * i + 1]), np.float32(rgb[3 * i + 2])
        scale = np.float32(3) / (r + g + b) if r + g + b > dark else zero
        red, green = max(zero, r - half * (g + b)), max(zero, g - half * (r + b))
        blue, yellow = max(zero, b - half * (r + g)), max(zero, r + g - two * (abs(r - g) + b))
        out[0, i], out[1, i] = scale * (red - green), scale * (blue - yellow)
    return out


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
