"""Stays that go on from one recording into the next."""

from collections.abc import Iterable

from tectum import Box, Change, Visitors
from tectum.nodes.visits.boxes import area, distance

HOLD = 120.0  # seconds after which it is part of the scene, as within one recording
NEAR = 0.01  # of the frame: a visitor who sets out so near is it, parting from its ghost
COVERED = 0.3  # of its box: a visitor who covers more may be it, on its way, or may take it


class Carried:
    """What is at rest when a recording ends is in the next one's background, and is not seen there.

    It is taken to stay until something moves where it is.
    """

    def __init__(self, stays: Iterable[Change] = ()) -> None:
        self.stays = [stay for stay in stays if stay.kind != "taken"]

    def update(self, visitors: Visitors, time: float) -> None:
        if not self.stays:
            return
        boxes = visitors.objects.boxes.tolist()
        origins = [path[0][1] for path in visitors.approaches.values() if path]
        self.stays = [
            stay
            for stay in self.stays
            if time < stay.since + HOLD
            and not any(_covers(box, stay.box) for box in boxes)
            and not any(distance(box, stay.box) < NEAR for box in origins)
        ]


def _covers(box: Box, other: Box) -> bool:
    width = min(box[2], other[2]) - max(box[0], other[0])
    height = min(box[3], other[3]) - max(box[1], other[1])
    return min(width, height) > 0 and width * height > COVERED * area(other)
