"""What each tracked thing looks like."""

import numpy as np
from numpy.typing import NDArray

from tectum import Image, Mask, Objects, Tracks, kernel, node, resize, to_rgb
from tectum.nodes.visits.outline import LINES, camouflage_of, outline_of

Floats = NDArray[np.float32]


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
def _measure(boxes: Floats, mask: Mask, image: Image, plate: Image) -> tuple[Floats, ...]:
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
            camouflage[n] = camouflage_of(image, plate, mask, x0, y0, x1, y1)
            colour[n] /= count
            brightness[n] /= count
    return centres, size, thickness, colour, sharpness, brightness, camouflage


@kernel
def _luma(rgb: Image, y: int, x: int) -> float:
    return float(0.299 * rgb[y, x, 0] + 0.587 * rgb[y, x, 1] + 0.114 * rgb[y, x, 2])
