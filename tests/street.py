"""A small rendered street, and what `novelty` makes of it."""

from typing import NamedTuple

import cv2
import numpy as np

import tectum
from scenes import Pass, traffic

SIZE = WIDTH, HEIGHT = 240, 180
COAT = (150, 165, 200)
TOP = [[0, 0], [1, 0], [1, 0.4], [0, 0.4]]
Y, X = np.mgrid[:HEIGHT, :WIDTH].astype(np.float32)


class Scan(NamedTuple):
    events: list  # in order of time
    visits: list
    scores: np.ndarray  # of each frame


def walker(start, **changes):
    """Crosses to the right in 4 s, along the lower part of the frame."""
    return Pass(start, **{"size": 0.1, "colour": COAT} | changes)


def steady(seconds, pause=(-1, -1)):
    """A walker every 2.5 s, but for those who would be in view during the pause."""
    starts = (t for t in np.arange(0.5, seconds, 2.5) if not pause[0] - 4 < t < pause[1])
    return [walker(t, speed=0.3 + 0.02 * np.sin(7 * t)) for t in starts]


def street(passes, seconds, draw=None, fps=10, **options):
    """The frames, each of which `draw(frame, time)` may change."""
    for index, frame in enumerate(traffic(passes, seconds, fps, SIZE, **options)):
        yield draw(frame, index / fps) if draw else frame


def lit(frame, gain):
    return (frame * np.atleast_3d(gain)).clip(0, 255).astype(np.uint8)


def with_parcel(frame, x=0.5, y=0.76):
    box = round(x * WIDTH) - 6, round(y * HEIGHT) - 5, 13, 11
    return cv2.rectangle(frame, box, (200, 60, 40), -1)


def scan(frames, settings=None, fps=10, graph="novelty", **options):
    stream = tectum.load(graph, settings, **options).stream(frames, fps=fps)
    scores = np.array([step["novelty"] for step in stream])
    events = sorted(stream.results["events"], key=lambda event: event.start)
    return Scan(events, stream.results["activity"], scores)


def holds(box, x, y):
    """Whether a box in pixels holds a point that is given as fractions of the frame."""
    return box[0] <= x * WIDTH <= box[2] and box[1] <= y * HEIGHT <= box[3]
