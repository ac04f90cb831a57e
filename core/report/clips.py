"""Short videos of the best events, with the unusual thing boxed."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from tectum.media.encoder import Encoder
from tectum.media.footage import Footage, Frame
from tectum.media.inputs import Input
from tectum.media.video import Video
from tectum.report.film import FILM_RATE, film_size
from tectum.values.arrays import Image
from tectum.values.painting import frame_box

PADDING = 1.5  # seconds before and after
LONGEST = 12.0  # seconds, around the peak


def clip_span(event: dict[str, Any]) -> tuple[float, float]:
    start, end = event["start"] - PADDING, event["end"] + PADDING
    start = max(0, start, min(event["peak"] - LONGEST / 2, end - LONGEST))
    return start, min(end, start + LONGEST)


def boxed(picture: Image, event: dict[str, Any], time: float) -> Image:
    if event["start"] <= time <= event["end"]:
        times, *edges = np.transpose(event["path"])
        frame_box(picture, [np.interp(time, times, edge) for edge in edges])
    return picture


def clip_frames(footage: Footage, event: dict[str, Any]) -> Iterator[Frame]:
    due, end = clip_span(event)
    for frame in footage.frames(due) if isinstance(footage, Video) else footage.frames():
        if frame.time > end:
            return
        if frame.time >= due:
            due = frame.time + 0.99 / FILM_RATE
            yield frame


def cut_clip(item: Input, fps: float | None, event: dict[str, Any], path: Path) -> None:
    with closing(item.open(fps)) as footage:
        size, start = film_size(footage.size, 480), None
        with Encoder(path, size, min(footage.rate, FILM_RATE)) as video:
            for frame in clip_frames(footage, event):
                start = frame.time if start is None else start
                picture = boxed(frame.render(size, False).copy(), event, frame.time)
                video.add(picture, frame.time - start)
