"""Pictures of the variants side by side, with the truth drawn in."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import cv2
import numpy as np

from tectum.comparison.likeness import Glimpse
from tectum.comparison.ranking import Ranking
from tectum.comparison.sheet import Sheet
from tectum.report.charts import Chart, timecode
from tectum.values.arrays import Image, to_rgb, to_unit_range
from tectum.values.geometry import Tracks
from tectum.values.painting import PALETTE, frame_box, heat
from tectum.values.scores import Score
from tectum.values.truth import Truth

TRUE = (60, 255, 140)  # the colour of the truth
MOST_PICTURES = 15  # of the best variants, for one input
MOST_LINES = 6
MOST_DOTS = 400


class Entry(NamedTuple):
    """One input."""

    path: str
    #: With their captions. The first is the input itself.
    pictures: list[tuple[str, Image]]
    chart: Chart | None


def entry_of(sheet: Sheet, place: int, glimpse: Glimpse, ranking: Ranking) -> Entry:
    record = sheet.records[place]
    pictures = []
    if glimpse.picture is not None:
        plain = to_rgb(glimpse.picture)
        when = f"At {timecode(glimpse.time)}" if record.frames > 1 else "The picture"
        first = plain.copy()
        if glimpse.truth.density is not None:
            first = heat(to_unit_range(glimpse.truth.density), plain)
        pictures.append((when + _draw_truth(first, glimpse.truth), first))
        for v in [v for v in ranking.order if v in glimpse.values][:MOST_PICTURES]:
            canvas = _painted(plain, glimpse.values[v])
            _draw_truth(canvas, Truth(mask=glimpse.truth.mask))
            score = _score(dict(sheet.scores_of(place, v)), ranking)
            pictures.append((ranking.names[v] + score, canvas))
    shown = [v for v in ranking.order if v in glimpse.series][:MOST_LINES]
    lines = {ranking.names[v]: _peaking_at_one(glimpse.series[v]) for v in shown}
    chart = Chart(lines, y_label="share of its peak", ranges=glimpse.ranges) if lines else None
    return Entry(record.path, pictures, chart)


def _painted(picture: Image, value: Any) -> Image:
    if not isinstance(value, Tracks):
        return heat(value, picture)
    canvas = picture.copy()
    for identity, box in zip(value.ids.tolist(), value.boxes.tolist(), strict=True):
        frame_box(canvas, box, PALETTE[identity % len(PALETTE)], str(identity))
    return canvas


def _draw_truth(canvas: Image, truth: Truth) -> str:
    """Gives the end of the caption."""
    width = max(1, round(max(canvas.shape) / 320))
    if truth.fixations is not None:
        points = truth.fixations[:: 1 + len(truth.fixations) // MOST_DOTS] * canvas.shape[1::-1]
        for colour, radius in (((0, 0, 0), 2 * width + 1), (TRUE, 2 * width)):
            for point in points.astype(int).tolist():
                cv2.circle(canvas, point, radius, colour, cv2.FILLED, cv2.LINE_AA)
        return ", with the fixations"
    if truth.tracks is not None:
        for box in truth.tracks.boxes.tolist():
            frame_box(canvas, box, TRUE)
        return ", with the true boxes"
    if truth.mask is not None:
        pixels = truth.mask.view(np.uint8)
        contours = cv2.findContours(pixels, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
        cv2.drawContours(canvas, contours, -1, TRUE, width, cv2.LINE_AA)
        return ", with the true outline"
    return "" if truth.density is None else ", with where people looked"


def _score(scores: Mapping[str, Score], ranking: Ranking) -> str:
    value = scores.get(ranking.lead or "", Score.of()).value
    return f": {ranking.lead} {value:.3f}" if math.isfinite(value) else ""


def _peaking_at_one(points: list[tuple[float, float]]) -> list[tuple[float, float]]:
    top = max((abs(value) for _, value in points), default=0) or 1
    return [(time, value / top) for time, value in points]
