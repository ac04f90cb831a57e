"""What each tracked thing looks like."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tectum import Image, Mask, Tracks, kernel, node, resize, to_rgb
from tectum.nodes.visits.outline import LINES, difference, outline_of

Column = NDArray[np.float32]

SWAY = 4  # pixels by which the background itself may have moved
PROBES = 8  # pixels along the shorter side of a box at which that is tried


@dataclass(frozen=True, eq=False)
class Objects:
    """A row for each tracked thing in a frame. Lengths are in longest sides of the frame."""

    ids: NDArray[np.int64]
    boxes: Column  # (n, 4): x0, y0, x1, y1, as fractions of the frame
    centres: Column  # (n, 2): x and y of its pixels' centroid
    velocities: Column  # (n, 2): x and y, a second
    #: The square root of its area in the mask; 0 while it is hidden.
    size: Column
    #: Four times its area over its perimeter. Things side by side are no thicker than one.
    thickness: Column
    colour: Column  # (n, 2): mean Cr and Cb, about 0
    #: The share of its outline that is sharp.
    sharpness: Column
    #: The share of it that is brighter than the background.
    brightness: Column
    #: The share of its difference that the background close by explains, as for a swinging branch.
    camouflage: Column

    def __len__(self) -> int:
        return len(self.ids)

    def select(self, rows: Any) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))


def sides(shape: tuple[int, ...]) -> tuple[float, float]:
    """The width and height of a frame of this (h, w), in longest sides."""
    longest = max(shape[:2])
    return shape[1] / longest, shape[0] / longest


@node("visits.measure")
def measure(tracks: Tracks, mask: Mask, image: Image, plate: Image) -> Objects:
    """Measure each track's size, colour and outline in the mask, against the clean plate."""
    boxes = tracks.boxes.clip(0, 1).astype(np.float32)
    velocities = (tracks.velocities * sides(image.shape)).astype(np.float32)
    pictures = to_rgb(image), to_rgb(resize(plate, image.shape))
    centres, *looks = _measure(boxes, resize(mask, image.shape), *pictures)
    return Objects(tracks.ids, boxes, centres, velocities, *looks)


@kernel
def _measure(
    boxes: Column, mask: Mask, image: Image, plate: Image
) -> tuple[Column, ...]:
    height, width = mask.shape
    size = np.zeros(len(boxes), np.float32)
    thickness = np.zeros_like(size)
    sharpness = np.zeros_like(size)
    brightness = np.zeros_like(size)
    camouflage = np.zeros_like(size)
    colour = np.zeros((len(boxes), 2), np.float32)
    centres = np.zeros_like(colour)
    for n, box in enumerate(boxes):
        x0, x1 = round(box[0] * width), round(box[2] * width)
        y0, y1 = round(box[1] * height), round(box[3] * height)
        stride = 1 + min(x1 - x0, y1 - y0) // LINES
        count = 0
        for y in range(y0 + stride // 2, y1, stride):
            for x in range(x0 + stride // 2, x1, stride):
                if mask[y, x]:
                    luma = _luma(image, y, x)
                    colour[n, 0] += 0.713 * (image[y, x, 0] - luma)
                    colour[n, 1] += 0.564 * (image[y, x, 2] - luma)
                    brightness[n] += luma > _luma(plate, y, x)
                    centres[n, 0] += x + 0.5
                    centres[n, 1] += y + 0.5
                    count += 1
        if count:
            area = count * stride**2
            border, sharpness[n] = outline_of(image, plate, mask, x0, y0, x1, y1)
            size[n] = np.sqrt(area) / max(height, width)
            thickness[n] = 4 * area / max(border, 4 * np.sqrt(area)) / max(height, width)
            centres[n] /= count * max(height, width)
            camouflage[n] = _camouflage(image, plate, mask, x0, y0, x1, y1)
            colour[n] /= count
            brightness[n] /= count
    return centres, size, thickness, colour, sharpness, brightness, camouflage


@kernel
def _camouflage(
    image: Image, plate: Image, mask: Mask, x0: int, y0: int, x1: int, y1: int
) -> float:
    """After the test for a displaced background of Elgammal, Harwood and Davis (2000)."""
    height, width = mask.shape
    stride = 1 + min(x1 - x0, y1 - y0) // PROBES
    whole = explained = 0.0
    for y in range(y0 + stride // 2, y1, stride):
        for x in range(x0 + stride // 2, x1, stride):
            if mask[y, x]:
                own = nearest = difference(image, y, x, plate, y, x)
                for j in range(max(0, y - SWAY), min(height, y + SWAY + 1), 2):
                    for i in range(max(0, x - SWAY), min(width, x + SWAY + 1), 2):
                        nearest = min(nearest, difference(image, y, x, plate, j, i))
                whole += own
                explained += own - nearest
    return explained / max(whole, 1)


@kernel
def _luma(rgb: Image, y: int, x: int) -> float:
    return float(0.299 * rgb[y, x, 0] + 0.587 * rgb[y, x, 1] + 0.114 * rgb[y, x, 2])
