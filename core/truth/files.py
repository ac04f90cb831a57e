"""Pictures, arrays and tracks that hold truth."""

from collections.abc import Iterator
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tectum.errors import InputError, UsageError
from tectum.media.inputs import PICTURES, Input
from tectum.media.tables import read_mot
from tectum.values.arrays import Image, Size
from tectum.values.geometry import Boxes, Tracks
from tectum.values.truth import Truth

#: MOTChallenge's classes. A person on a vehicle, a static person, a distractor and a reflection
#: count neither for nor against a tracker. In MOT20, nor does a vehicle without a motor.
PEDESTRIAN = 1
DISTRACTORS = (2, 7, 8, 12)
MOT20_DISTRACTORS = (*DISTRACTORS, 6)


def check_shape(shape: tuple[int, ...], size: Size) -> None:
    """Truth may be smaller or larger than its input, but not of another shape."""
    height, width = shape[:2]
    if abs(width * size[1] / (height * size[0]) - 1) > 0.02:
        raise InputError(f"it is {width}x{height}, and the input is {size[0]}x{size[1]}")


def grey_frames(file: Path) -> Iterator[Image]:
    """Those of a picture or a video, at its own size."""
    item = Input(file, file.stem, (file,) if file.suffix.lower() in PICTURES else ())
    with closing(item.open()) as footage:
        yield from (frame.render(footage.size, True) for frame in footage.frames())


def read_truth_frames(file: Path, size: Size) -> Iterator[Image]:
    """The grey frames of a picture or a video, which must be shaped like an input of this size."""
    try:
        for grey in grey_frames(file):
            check_shape(grey.shape, size)
            yield grey
    except InputError as error:
        raise InputError(f"its truth {file.name} cannot be used: {error}") from error


def read_array(file: Path) -> NDArray[Any]:
    """The numbers in a .npy file, which are read from the disk as they are used."""
    try:
        array = np.lib.format.open_memmap(file, "r")
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}") from None
    except (ValueError, EOFError):
        raise InputError(f"{file} is damaged, or is not a NumPy array of numbers") from None
    if array.dtype.kind not in "buif" or not array.size:
        raise InputError(f"{file} holds no numbers")
    return np.asarray(array)


def read_mot_truth(file: Path, size: Size) -> Iterator[Truth]:
    """The tracks of a MOTChallenge `gt.txt`, for each frame and without end."""
    try:
        frames = read_mot(file, classes=True)
    except UsageError as error:
        raise InputError(str(error)) from error
    home = file.absolute().parent
    names = file.name, (home.parent if home.name == "gt" else home).name
    editions = {name[:5] for name in names} & {"MOT16", "MOT17", "MOT20"}
    distractors = MOT20_DISTRACTORS if "MOT20" in editions else DISTRACTORS
    for frame in count():
        rows = frames.get(frame, np.zeros((0, 7)))
        ids, marks, classes = rows[:, [0, 5, 6]].T
        boxes = rows[:, 1:5] / (size * 2)
        scored = marks != 0
        if editions:
            scored &= np.isin(classes, (PEDESTRIAN, -1))
        tracks = Tracks(ids[scored].astype(np.int64), boxes[scored], np.zeros((scored.sum(), 2)))
        is_distractor = np.isin(classes[~scored], distractors)
        ignored = Boxes(boxes[~scored], is_distractor.astype(np.float64))
        yield Truth(tracks=tracks, ignored=ignored if is_distractor.any() else None)
