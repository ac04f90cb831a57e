"""A good picture of each visitor."""

from dataclasses import field
from typing import Any

import cv2
import numpy as np

from tectum import Box, Crop, Crops, Image, Visitors, node, resize, thumbnail, to_rgb

CONTEXT = 1.7  # a crop is this many times as wide or tall as the thing
LEAST_SHARE = 0.2  # of the frame's shorter side, so that a far thing is seen in its place
SHAPE = (150, 200)  # the most rows and columns of a crop
QUALITY = 70  # of its JPEG; on a busy camera, crops are a third of the store
#: A thing that is doubtful gets a picture this much smaller, until it is certain.
DOUBTFUL = 0.4
BETTER = 1.25  # a picture replaces the last if the thing is this much larger in it
EDGE, CUT_OFF = 0.01, 0.3  # a thing this near to the frame's edge counts as this much smaller
MOST_REMEMBERED = 1000  # visitors
NONE = Crops({})


def forget_oldest(known: dict[Any, Any]) -> None:
    """Bound what is held for each visitor, however long the input is."""
    while len(known) > MOST_REMEMBERED:
        del known[next(iter(known))]


def wholeness(box: Box) -> float:
    """1, or less if the frame cuts the thing off."""
    return 1.0 if min(box[:2]) > EDGE and max(box[2:]) < 1 - EDGE else CUT_OFF


def crop_of(image: Image, box: Box, share: float = 1.0) -> Crop:
    """The box and its surroundings, in the proportions of SHAPE where the frame allows.

    It is at most `share` of SHAPE along each side.
    """
    height, width = image.shape[:2]
    aspect = SHAPE[1] / SHAPE[0]
    tall = CONTEXT * max((box[3] - box[1]) * height, (box[2] - box[0]) * width / aspect)
    tall = max(tall, LEAST_SHARE * min(height, width), 1)
    rows = min(height, round(tall))
    columns = min(width, round(tall * aspect))
    top = min(max(0, round((box[1] + box[3]) * height / 2 - rows / 2)), height - rows)
    left = min(max(0, round((box[0] + box[2]) * width / 2 - columns / 2)), width - columns)
    scale = min(1, share * SHAPE[0] / rows, share * SHAPE[1] / columns)
    part = image[top : top + rows, left : left + columns]
    part = resize(part, (max(1, round(rows * scale)), max(1, round(columns * scale))))
    pixels = cv2.cvtColor(to_rgb(part), cv2.COLOR_RGB2BGR)
    x0, x1 = ((x * width - left) / columns for x in box[::2])
    y0, y1 = ((y * height - top) / rows for y in box[1::2])
    jpeg = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])[1].tobytes()
    return Crop(jpeg, (x0, y0, x1, y1))


def pixels_of(crop: Crop) -> Image:
    pixels = cv2.imdecode(np.frombuffer(crop.jpeg, np.uint8), cv2.IMREAD_COLOR_RGB)
    return np.asarray(pixels, np.uint8)


def boxed(crop: Crop) -> bytes:
    """The crop as a thumbnail, with the thing's box drawn in."""
    return thumbnail(pixels_of(crop), crop.box)


@node("visits.crops")
class BestCrops:
    """Cut out each visitor when it is first seen, and again whenever it is seen much better.

    `detail` is the same view at a larger size. It may come at a lower rate.
    """

    _quality: dict[int, float] = field(default_factory=dict, init=False)
    _detail: Image | None = field(default=None, init=False)

    def __call__(self, visitors: Visitors, image: Image, detail: Image | None = None) -> Crops:
        fresh = detail is not self._detail or detail is None
        self._detail = detail
        if not (len(visitors.objects) and (fresh or visitors.approaches)):
            return NONE
        picture = detail if fresh and detail is not None else image
        objects = visitors.objects
        best = {}
        columns = objects.ids, objects.boxes, objects.size, visitors.certain
        for identity, box, size, certain in zip(*(one.tolist() for one in columns), strict=True):
            share = 1.0 if certain else DOUBTFUL
            quality = share * size * max(picture.shape) * wholeness(box)
            known = self._quality.pop(identity, 0)
            if quality > BETTER * known:
                best[identity] = crop_of(picture, tuple(box), share)
                known = quality
            self._quality[identity] = known
        forget_oldest(self._quality)
        return Crops(best) if best else NONE
