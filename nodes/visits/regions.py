"""What a region in which two pictures differ is: light, a thing that came, or one that went."""

import cv2
import numpy as np

from tectum import Image, Mask, to_grey
from tectum.nodes.background.evidence import clear_where_texture_shows
from tectum.nodes.visits.outline import outline_of

SHARP = 0.45  # the share of a thing's outline that must be sharp, before or after
LOST = 0.3  # it went if that share fell by this much; on patterned ground both are high
SAME_EDGES = 0.75  # the correlation of gradients from which a change is one of light


def without_light(changed: Mask, picture: Image, before: Image) -> Image:
    """255 where the picture has changed and the old texture does not show through, or else 0."""
    evidence = changed.view(np.uint8) * np.uint8(255)
    clear_where_texture_shows(evidence, to_grey(picture), to_grey(before).astype(np.float32))
    return evidence


def is_light(picture: Image, before: Image, region: Mask) -> bool:
    """Under other light, the edges in and around a region stay as they were."""
    x, y, w, h = cv2.boundingRect(region.view(np.uint8))
    window = np.s_[max(0, y - 2) : y + h + 2, max(0, x - 2) : x + w + 2]
    new, old = (
        np.ravel(cv2.spatialGradient(to_grey(one[window]))).astype(np.float32)
        for one in (picture, before)
    )
    return bool(new @ old > SAME_EDGES * np.linalg.norm(new) * np.linalg.norm(old))


def sharpness_of(picture: Image, before: Image, region: Mask) -> tuple[float, float]:
    """The sharp share of the region's outline, now and before."""
    x, y, w, h = cv2.boundingRect(region.view(np.uint8))
    where = region, x, y, x + w, y + h
    return outline_of(picture, before, *where)[1], outline_of(before, picture, *where)[1]


def is_lost(new: float, old: float) -> bool:
    """Whether these two shares of `sharpness_of` tell of a thing that went."""
    return old > new + LOST
