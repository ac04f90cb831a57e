"""Draws values over a picture.

A value of any other type is drawn if it has a method `draw(canvas)`, which paints an RGB array.
"""

from collections.abc import Sequence
from typing import Any, cast

import cv2
import numpy as np

from tectum.values.arrays import Image, Map, Mask, resize, to_grey, to_rgb

Colour = tuple[int, int, int]
ALERT: Colour = (255, 64, 48)
PALETTE: list[Colour] = [
    (255, 196, 0),
    (0, 200, 255),
    (255, 90, 170),
    (110, 230, 80),
    (255, 130, 50),
    (175, 140, 255),
    (40, 235, 200),
    (250, 250, 250),
]


def heat(values: Map, under: Image | None = None) -> Image:
    """A map in [0, 1] as colours from dark to bright, over a dimmed picture if one is given."""
    sized = values if under is None else resize(values, under.shape)
    colours = cv2.applyColorMap(cv2.convertScaleAbs(sized, alpha=255), cv2.COLORMAP_INFERNO)
    colours = cv2.cvtColor(colours, cv2.COLOR_BGR2RGB)
    if under is not None:
        colours = cv2.addWeighted(colours, 0.75, to_rgb(to_grey(under)), 0.45, 0)
    return cast(Image, colours)


def tint(canvas: Image, mask: Mask, colour: Colour = (0, 190, 255)) -> None:
    blend: Any = cv2.transform(canvas, np.c_[0.6 * np.eye(3), 0.4 * np.array(colour)])
    cv2.copyTo(blend, resize(mask, canvas.shape).view(np.uint8), canvas)


def outline(
    canvas: Image, points: Any, colour: Colour = ALERT, label: str = "", *, closed: bool = True
) -> None:
    """A line through points given as fractions of the frame, with a label above it."""
    corners = np.rint(np.reshape(points, (-1, 2)) * canvas.shape[1::-1]).astype(np.int32)
    cv2.polylines(canvas, [corners], closed, colour, 1 + (max(canvas.shape) > 300), cv2.LINE_AA)
    if label:
        left, top = corners.min(axis=0).tolist()
        write_label(canvas, label, (max(left, 1), max(top - 4, 12)), colour)


def write_label(canvas: Image, text: str, at: tuple[int, int], colour: Colour) -> None:
    """On a dark plate, so that it can be read on any ground."""
    font, text = cv2.FONT_HERSHEY_SIMPLEX, text.strip()
    width, height = cv2.getTextSize(text, font, 0.45, 1)[0]
    cv2.rectangle(
        canvas, (at[0] - 1, at[1] - height), (at[0] + width + 1, at[1] + 2), (20, 20, 20), -1
    )
    cv2.putText(canvas, text, at, font, 0.45, colour, 1, cv2.LINE_AA)


def frame_box(canvas: Image, box: Sequence[float], colour: Colour = ALERT, label: str = "") -> None:
    x0, y0, x1, y1 = box
    outline(canvas, [(x0, y0), (x1, y0), (x1, y1), (x0, y1)], colour, label)


def thumbnail(image: Image, box: Sequence[float], side: int = 320) -> bytes:
    """A small JPEG with the box drawn in."""
    scale = side / max(image.shape[:2])
    shape = (max(1, round(image.shape[0] * scale)), max(1, round(image.shape[1] * scale)))
    canvas = to_rgb(resize(image, shape)).copy()
    frame_box(canvas, box)
    options = [cv2.IMWRITE_JPEG_QUALITY, 80]
    return cv2.imencode(".jpg", cv2.cvtColor(canvas, cv2.COLOR_RGB2BGR), options)[1].tobytes()
