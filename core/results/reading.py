"""Saved maps, scores, events and visits, in each of the forms that they come in."""

import json
import re
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from tectum.errors import InputError
from tectum.media.formats import PICTURES, VIDEOS
from tectum.media.tables import read_lines, read_mot, read_number, read_table
from tectum.truth.files import grey_frames, read_array
from tectum.values.arrays import Map, Mask
from tectum.values.temporal import Event, Visit

SCORE_COLUMNS = ("value", "score")


def read_frames(path: Path) -> Iterator[NDArray[Any]]:
    """Those of a video, a folder or an array. A lone picture stands for every frame."""
    if path.is_dir():
        yield from _numbered(path)
    elif path.suffix.lower() in VIDEOS:
        try:
            yield from grey_frames(path)
        except InputError as error:
            raise InputError(f"its result {path} cannot be used: {error}") from error
    elif path.suffix.lower() == ".npy" and (array := read_array(path).squeeze()).ndim == 3:
        yield from array
    else:
        yield from repeat(read_still(path))


def read_still(file: Path) -> NDArray[Any]:
    """With all the depth that it was saved with."""
    if file.suffix.lower() == ".npy":
        array = read_array(file)
        if (array := array if array.ndim == 2 else array.squeeze()).ndim != 2:
            raise InputError(f"its result {file} has the shape {array.shape}, not (h, w)")
        return array
    data = np.frombuffer(file.read_bytes(), np.uint8)
    pixels = cv2.imdecode(data, cv2.IMREAD_GRAYSCALE | cv2.IMREAD_ANYDEPTH) if data.size else None
    if pixels is None:
        raise InputError(f"its result {file} is not a picture that can be read")
    return pixels


def _numbered(folder: Path) -> Iterator[NDArray[Any]]:
    """Numbers count from 1, unless there is a 0. Frames before the first are blank."""
    files = {}
    for file in folder.glob("[!.]*"):
        if file.suffix.lower() in PICTURES and (number := re.search(r"\d+$", file.stem)):
            files[int(number[0])] = file
    if not files:
        raise InputError(f"the pictures in {folder} have no frame numbers")
    first = min(files)
    yield from repeat(np.zeros_like(read_still(files[first])), max(0, first - 1))
    for frame in range(first, max(files) + 1):
        if frame not in files:
            raise InputError(f"its result {folder} has no frame {frame}")
        yield read_still(files[frame])


def as_map(values: NDArray[Any], file: Path) -> Map:
    white = {"uint8": 255, "uint16": 65535}.get(values.dtype.name, 1)
    scaled = np.ascontiguousarray(values / white, np.float32)
    if not np.isfinite(scaled).all():
        raise InputError(f"its result {file} holds NaN or infinity")
    return scaled


def as_mask(values: NDArray[Any]) -> Mask:
    """Above half of white, so that a shadow's 127 is background. White may also be 1."""
    top = values.max()
    white = 1 if top <= 1 else 65535 if top > 255 else 255
    return np.ascontiguousarray(values > white / 2)


def read_scores(file: Path) -> dict[int, float]:
    """By frame, from 0."""
    if file.suffix.lower() == ".npy":
        array = np.atleast_1d(read_array(file).squeeze())
        if array.ndim != 1 or not np.isfinite(array).all():
            raise InputError(f"its result {file} must hold one finite number for each frame")
        return dict(enumerate(array.astype(np.float64).tolist()))
    for column in SCORE_COLUMNS:
        if (rows := read_table(file, ["frame", column])) is not None:
            return {int(read_number(n, at)): read_number(value, at) for at, (n, value) in rows}
        if (rows := read_table(file, [column])) is not None:
            return dict(enumerate(read_number(value, at) for at, (value,) in rows))
    lines = [(f"{file}:{n}", line.strip()) for n, line in enumerate(read_lines(file), 1)]
    if any(re.search(r"[,;\s]", line) for _, line in lines):
        raise InputError(f"{file} needs a header row with frame,score, or one number on each line")
    return dict(enumerate(read_number(line, where) for where, line in lines if line))


def read_tracks(file: Path) -> dict[int, NDArray[np.float64]]:
    """As `read_mot` gives them. A tracker that found nothing leaves an empty file."""
    frames = read_mot(file) if any(map(str.strip, read_lines(file))) else {}
    for frame, rows in frames.items():
        if rows[:, 0].min() < 0:
            raise InputError(f"{file} holds detections, not tracks: an identity is below 0")
        if len(set(rows[:, 0])) < len(rows):
            raise InputError(f"{file} has an identity twice in frame {frame + 1}")
    return frames


def read_events(file: Path) -> list[Event]:
    """In pixels."""
    try:
        return [
            Event(float(e["start"]), float(e["end"]), float(e["score"]), _box(e["box"]), ())
            for e in json.loads(file.read_bytes())
        ]
    except (ValueError, LookupError, TypeError):
        raise InputError(f"{file} is not a list of events with start, end, score and box") from None


def read_visits(file: Path) -> list[Visit]:
    """In pixels."""
    try:
        return [
            Visit(
                int(v["id"]),
                float(v["start"]),
                float(v["end"]),
                float(v["score"]),
                tuple((float(time), _box(box)) for time, *box in v["path"]),
                v.get("label"),
            )
            for v in json.loads(file.read_bytes())
        ]
    except (ValueError, LookupError, TypeError):
        fields = "id, start, end, score and path"
        raise InputError(f"{file} is not a list of visits with {fields}") from None


def _box(edges: Any) -> tuple[float, float, float, float]:
    x0, y0, x1, y1 = map(float, edges)
    return x0, y0, x1, y1
