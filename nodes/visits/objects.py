"""What each tracked thing looks like."""

import numpy as np

from tectum import Floats, Image, Mask, Objects, Tracks, kernel, node, resize, to_rgb
from tectum.nodes.rounding import round_in_place
from tectum.nodes.visits.outline import LINES, camouflage_of, outline_of

#: What is measured is rounded to these steps. Finer ones make the store larger, and are only noise.
LENGTH_STEP, SPEED_STEP, SHARE_STEP, COLOUR_STEP = 2**-12, 2**-10, 2**-6, 2**-2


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
    centres, *looks = _measure(boxes, velocities, resize(mask, image.shape), *pictures)
    return Objects(tracks.ids, boxes, centres, velocities, *looks)


@kernel
def _measure(
    boxes: Floats, velocities: Floats, mask: Mask, image: Image, plate: Image
) -> tuple[Floats, ...]:
    """It also rounds the boxes and velocities."""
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
    for lengths in (boxes.ravel(), centres.ravel(), size, thickness):
        round_in_place(lengths, LENGTH_STEP)
    for shares in (sharpness, brightness, camouflage):
        round_in_place(shares, SHARE_STEP)
    round_in_place(velocities, SPEED_STEP)
    round_in_place(colour, COLOUR_STEP)
    return centres, size, thickness, colour, sharpness, brightness, camouflage


@kernel
def _luma(rgb: Image, y: int, x: int) -> float:
    return float(0.299 * rgb[y, x, 0] + 0.587 * rgb[y, x, 1] + 0.114 * rgb[y, x, 2])
