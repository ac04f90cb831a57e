"""Boxes that a detector wrote to a file."""

from dataclasses import field
from pathlib import Path

import numpy as np

from tectum import Boxes, Clock, InputError, Origin, UsageError, node, read_mot
from tectum.nodes.track.overlap import Table


@node("track.detections")
class Detections:
    """The boxes of a MOTChallenge `det.txt`, frame by frame.

    Without a `file`, each input has its own: `det/det.txt` or `det.txt`, beside it. Confidences
    outside 0 to 1, as some detectors give, are read as log-odds; -1 throughout as sure.
    """

    file: Path | None = None
    _frames: dict[int, Table] | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        if self.file:
            self._frames = _read(self.file)

    def __call__(self, clock: Clock, origin: Origin) -> Boxes:
        if self._frames is None:
            self._frames = _read_beside(origin)
        rows = self._frames.get(clock.frame, np.zeros((0, 6)))
        return Boxes(rows[:, 1:5] / (clock.size * 2), rows[:, 5].copy())


def _read(file: Path) -> dict[int, Table]:
    frames = read_mot(file)
    scores = np.concatenate([rows[:, 5] for rows in frames.values()])
    for rows in frames.values() if scores.min() < 0 or scores.max() > 1 else ():
        rows[:, 5] = (1 + np.tanh(rows[:, 5] / 2)) / 2 if np.ptp(scores) else 1
    return frames


def _read_beside(origin: Origin) -> dict[int, Table]:
    places = ("det/det.txt", "det.txt")
    files = [origin.file.parent / place for place in places] if origin.file else []
    file = next(filter(Path.is_file, files), None)
    if file is None:
        raise InputError("there is no det/det.txt or det.txt beside it, and `file` is not set")
    try:
        return _read(file)
    except UsageError as error:  # it is the fault of this input alone
        raise InputError(str(error)) from error
