"""Boxes that a detector wrote to a file."""

from dataclasses import field
from pathlib import Path

import numpy as np

from tectum import Boxes, Clock, node, read_mot
from tectum.nodes.track.overlap import Table


@node("track.detections")
class Detections:
    """The boxes of a MOTChallenge `det.txt`, frame by frame.

    Confidences outside 0 to 1, as some detectors give, are read as log-odds; -1 throughout as sure.
    """

    file: Path
    _frames: dict[int, Table] = field(init=False)

    def __post_init__(self) -> None:
        self._frames = read_mot(self.file)
        scores = np.concatenate([rows[:, 5] for rows in self._frames.values()])
        for rows in self._frames.values() if scores.min() < 0 or scores.max() > 1 else ():
            rows[:, 5] = (1 + np.tanh(rows[:, 5] / 2)) / 2 if np.ptp(scores) else 1

    def __call__(self, clock: Clock) -> Boxes:
        rows = self._frames.get(clock.frame, np.zeros((0, 6)))
        return Boxes(rows[:, 1:5] / (clock.size * 2), rows[:, 5].copy())
