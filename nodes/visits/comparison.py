"""The things that are in one view of a scene, and not in another."""

import math
from typing import Any, Literal, NamedTuple

import cv2
import numpy as np

from tectum import Box, Image, Mask, View, resize, to_grey, to_rgb
from tectum.nodes.background.shapes import square
from tectum.nodes.camera.alignment import Aligner, shifted
from tectum.nodes.camera.health import COLOURED, GREY
from tectum.nodes.camera.light import BLACK, gain_table, light_gain
from tectum.nodes.visits.outline import camouflage_of
from tectum.nodes.visits.regions import SHARP, is_light, is_lost, sharpness_of, without_light
from tectum.nodes.visits.settled import PLAINLY, box_around, excess
from tectum.nodes.visits.views import decoded

MOST_GAIN = 2.5  # views whose brightness differs by more are as day and night
MOST_CHANGED = 0.25  # of the frame; past this, the light or the view is another
LEAST_AREA = 0.002  # of the frame; the picture is too small and too coarse to tell less
#: Once the sun has moved, the whole view is speckled with thin differences, and some of them clot.
#: A thing must have this share of their area.
SPECKLE = 0.7
HIDDEN = 0.3  # a region of which this share is at or beside something that moved is a part of that
CAMOUFLAGE = 0.75  # a region of which nearby pixels explain this share has only swayed or shifted
#: Shade scales what lies under it alike. In logs: the most that it takes, the most by which that
#: varies over the region, and the most by which it differs between colours.
SHADE, SHADE_SPREAD, SHADE_TINT = 1.3, 0.14, 0.3
CAPTION = 0.12  # of the height, at the top and the bottom: where a burned-in clock is


class Difference(NamedTuple):
    kind: Literal["gone", "new"]
    box: Box
    #: The whole picture that has the thing in it.
    picture: Image


def differences(earlier: View, later: View) -> list[Difference] | None:
    """The largest first. None if the two cannot be compared."""
    before, hidden = decoded(earlier)
    now, hidden_now = decoded(later)
    before = resize(before, now.shape)
    hidden = resize(hidden, now.shape) | hidden_now
    matched = _matched(before, now, hidden)
    if matched is None:
        return None
    changed = without_light(excess(now, matched) > PLAINLY, now, matched)
    thick = cv2.morphologyEx(changed, cv2.MORPH_OPEN, square(3))
    if np.count_nonzero(thick[~hidden]) > MOST_CHANGED * thick.size:
        return None
    _, labels, stats, _ = cv2.connectedComponentsWithStats(
        cv2.morphologyEx(thick, cv2.MORPH_CLOSE, square(5))
    )
    beside: Any = cv2.dilate(hidden.view(np.uint8), square(5))
    areas = stats[:, cv2.CC_STAT_AREA]
    speckle = np.count_nonzero((changed > thick) & (beside == 0))
    least = max(LEAST_AREA * thick.size, SPECKLE * speckle)
    found = []
    for label in np.argsort(-areas, kind="stable"):
        if label == 0 or areas[label] < least:
            continue
        region = labels == label
        if beside[region].mean() < HIDDEN and _is_thing(now, matched, region):
            gone = is_lost(*sharpness_of(now, matched, region))
            box = box_around(region)
            found.append(Difference("gone", box, matched) if gone else Difference("new", box, now))
    return found


def chroma_of(picture: Image) -> float:
    return cv2.norm(picture, to_rgb(to_grey(picture)), cv2.NORM_L1) / picture.size


def _matched(before: Image, now: Image, hidden: Mask) -> Image | None:
    """The earlier picture at the later one's position, brightness and white balance."""
    chromas = chroma_of(before), chroma_of(now)
    if min(chromas) < GREY and max(chromas) > COLOURED:
        return None
    gains = [light_gain(now[..., k].copy(), before[..., k].copy(), hidden) for k in range(3)]
    if max(abs(math.log(gain)) for gain in gains) > math.log(MOST_GAIN):
        return None
    relit: Any = cv2.LUT(before, np.dstack([gain_table(gain) for gain in gains]))
    grey = to_grey(now)
    dx, dy = Aligner(grey.shape).shift(to_grey(relit), grey, 0.0)
    if not (dx or dy):
        return np.asarray(relit)
    seen = shifted(np.pad(np.full_like(grey[1:-1, 1:-1], 255), 1), dx, dy) == 255
    return np.where(seen[..., None], shifted(relit, dx, dy), now)


def _is_thing(now: Image, before: Image, region: Mask) -> bool:
    _, top, _, bottom = box_around(region)
    if bottom <= CAPTION or top >= 1 - CAPTION:
        return False
    if is_light(now, before, region) or _is_shade(now, before, region):
        return False
    x, y, w, h = cv2.boundingRect(region.view(np.uint8))
    where = region, x, y, x + w, y + h
    swayed = min(camouflage_of(now, before, *where), camouflage_of(before, now, *where))
    return swayed < CAMOUFLAGE and max(sharpness_of(now, before, region)) >= SHARP


def _is_shade(now: Image, before: Image, region: Mask) -> bool:
    """The shadow test of Cucchiara and others (2003), for shade that has come or has gone."""
    inside = cv2.erode(region.view(np.uint8), square(3)) > 0
    ratios = abs(np.log((now[inside] + BLACK) / (before[inside] + BLACK)))
    if not len(ratios):
        return True
    depth = np.median(ratios, axis=0)
    spread = np.quantile(abs(ratios - depth), 0.9)
    return bool(depth.max() < SHADE and spread < SHADE_SPREAD and np.ptp(depth) < SHADE_TINT)
