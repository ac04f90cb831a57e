"""Stays that go on from one recording into the next."""

from collections.abc import Iterable

from tectum import Box, Change, Visitors
from tectum.nodes.visits.boxes import area

HOLD = 120.0  # seconds after which it is part of the scene, as within one recording
COVERED = 0.3  # of its box: a visitor who covers more may be it, on its way, or may take it


class Carried:
    """What is at rest when a recording ends is in the next one's background, and is not seen there.

    It is taken to stay until something moves where it is.
    """

    def __init__(self, stays: Iterable[Change] = ()) -> None:
        self.stays = [stay for stay in stays if stay.kind != "taken"]

    def update(self, visitors: Visitors, time: float) -> None:
        if self.stays:
            paths = visitors.approaches.values()
            boxes = [*visitors.objects.boxes.tolist(), *(box for path in paths for _, box in path)]
            self.stays = [
                stay
                for stay in self.stays
                if time < stay.since + HOLD and not any(_covers(box, stay.box) for box in boxes)
            ]


def _covers(box: Box, other: Box) -> bool:
    width = min(box[2], other[2]) - max(box[0], other[0])
    height = min(box[3], other[3]) - max(box[1], other[1])
    return min(width, height) > 0 and width * height > COVERED * area(other)
