"""The speed, size and colour of each visitor."""

from dataclasses import field, replace

import numpy as np

from tectum import Clock, Feature, Features, Floats, Visitors, kernel, node

COLUMNS = (
    Feature("speed", resolution=0.1, span=(-5.0, 1.0)),
    Feature("pace", resolution=0.12, span=(-1.5, 3.5)),
    Feature("size", resolution=0.08, span=(-5.0, 0.0)),
    Feature("red", resolution=4.0, span=(-80.0, 80.0)),
    Feature("blue", resolution=4.0, span=(-80.0, 80.0)),
)
#: Added to a speed and to a pace before the logarithm, so that noise near 0 stays small.
CRAWL, DAWDLE = 0.01, 0.3
EDGE = 0.005  # of the frame: a box this near to its edge is cut off, and has no size or pace
GREY = 1.0  # a chroma under this is that of a grey picture, which says nothing of colour
STANDING = 0.3  # the pace under which a visitor is not slow but stays, which is judged apart
UNDER_WAY = 0.6  # the pace under which a visitor has no heading, and teaches by time, not distance
#: A track counts as one visit once it has covered this many of its own sizes; pieces add up.
#: It has covered about one by the time that it is certain.
WHOLE_VISIT = 3.0
PATIENCE = 3.0  # seconds for which a visitor that is not seen is remembered
NO_ROWS = replace(
    Features.empty("objects", COLUMNS),
    velocities=np.zeros((0, 2), np.float32),
    visits=np.zeros(0, np.float32),
)


@node("features.objects")
class ObjectFeatures:
    """A row for each visitor: the logs of its speed, pace and size, and its Cr and Cb.

    Pace is speed in the visitor's own sizes, which is the same near and far.
    """

    #: By id: where it was first seen, the share of a visit that it has made, and its last sighting.
    _progress: dict[int, tuple[complex, float, float]] = field(default_factory=dict, init=False)

    def __call__(self, visitors: Visitors, clock: Clock) -> Features:
        objects = visitors.objects
        certain = visitors.certain.tolist()
        if not any(certain):
            return NO_ROWS
        if not all(certain):
            objects = objects.select(visitors.certain)
        visits = np.zeros(len(objects), np.float32)
        for row, (identity, centre, size) in enumerate(
            zip(objects.ids.tolist(), objects.centres.tolist(), objects.size.tolist(), strict=True)
        ):
            place = complex(*centre)
            origin, before, _ = self._progress.get(identity, (place, 0.0, 0.0))
            made = max(before, min(1.0, (1 + abs(place - origin) / size) / WHOLE_VISIT))
            self._progress[identity] = origin, made, clock.time
            visits[row] = made - before
        if len(self._progress) > 2 * len(objects) and not visitors.awaited:
            oldest = clock.time - PATIENCE
            self._progress = {i: kept for i, kept in self._progress.items() if kept[2] > oldest}
        looks = objects.size, objects.thickness, objects.colour
        values, weights, headings = _describe(objects.boxes, objects.velocities, *looks, clock.dt)
        rows = objects.boxes, objects.ids, weights, np.ones_like(weights), headings, visits
        return Features("objects", COLUMNS, values, *rows)


@kernel
def _describe(
    boxes: Floats, velocities: Floats, size: Floats, thickness: Floats, colour: Floats, dt: float
) -> tuple[Floats, Floats, Floats]:
    values = np.full((len(boxes), 5), np.nan, np.float32)
    weights = np.empty(len(boxes), np.float32)
    headings = velocities.copy()
    for n, box in enumerate(boxes):
        speed = np.hypot(velocities[n, 0], velocities[n, 1])
        pace = speed / size[n]
        weights[n] = min(1.0, max(pace, UNDER_WAY) * dt)
        headings[n] *= pace > UNDER_WAY
        measured = 0.0 if pace > STANDING else np.nan
        values[n, 0] = measured + np.log(speed + CRAWL)
        if min(box[0], box[1]) > EDGE and max(box[2], box[3]) < 1 - EDGE:
            values[n, 1] = measured + np.log(pace + DAWDLE)
            values[n, 2] = np.log(thickness[n])
        if np.hypot(colour[n, 0], colour[n, 1]) > GREY:
            values[n, 3:] = colour[n]
    return values, weights, headings
