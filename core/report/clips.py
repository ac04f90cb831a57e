"""Short videos of the best events, with the unusual thing boxed."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from tectum.media.encoder import Encoder
from tectum.media.files import atomic
from tectum.media.footage import Footage, Frame
from tectum.media.inputs import Input
from tectum.media.pipes import ahead
from tectum.media.video import Video
from tectum.media.writers import write_picture
from tectum.report.film import FILM_RATE, film_size
from tectum.values.painting import frame_box, write_label

PADDING = 1.5  # seconds before and after
LONGEST = 8.0  # seconds, around the peak
CLIP_SIZE, DIGEST_SIZE = 480, (640, 480)


def _span(event: dict[str, Any]) -> tuple[float, float]:
    start, end = event["start"] - PADDING, event["end"] + PADDING
    start = max(0, start, min(event["peak"] - LONGEST / 2, end - LONGEST))
    return start, min(end, start + LONGEST)


def clip_frames(frames: Iterable[Frame], event: dict[str, Any]) -> Generator[Frame, None, None]:
    due, end = _span(event)
    for frame in frames:
        if frame.time > end:
            return
        if frame.time >= due:
            due = frame.time + 0.99 / FILM_RATE
            yield frame


def write_clip(
    path: Path, footage: Footage, event: dict[str, Any], frames: Iterable[Frame]
) -> None:
    size, (times, *edges) = film_size(footage.size, CLIP_SIZE), np.transpose(event["path"])
    path.parent.mkdir(parents=True, exist_ok=True)
    poster = None
    with atomic(path) as draft, Encoder(draft, size, min(footage.rate, FILM_RATE)) as video:
        for frame in frames:
            picture = frame.render(size, False).copy()
            if event["start"] <= frame.time <= event["end"]:
                frame_box(picture, [np.interp(frame.time, times, edge) for edge in edges])
            video.add(picture, frame.time)
            if poster is None or frame.time <= event["peak"] + 1e-3:
                poster = picture
    if poster is not None:  # sharper than the graph's thumbnail, and in colour
        write_picture(path.with_suffix(".jpg"), poster)


def cut_clip(item: Input, fps: float | None, event: dict[str, Any], path: Path) -> None:
    with closing(item.open(fps)) as footage:
        frames = footage.frames_near(_span(event)[0])
        with closing(ahead(clip_frames(frames, event), 4)) as chosen:
            write_clip(path, footage, event, chosen)


def write_digest(path: Path, clips: Sequence[tuple[Path, str]]) -> None:
    """The clips one after another, each under its caption."""
    start, (width, height) = 0.0, DIGEST_SIZE
    with Encoder(path, DIGEST_SIZE, FILM_RATE) as video:
        for file, caption in clips:
            clip = Video(file)
            scale = min(width / clip.size[0], height / clip.size[1])
            w, h = (max(1, int(side * scale)) for side in clip.size)
            for frame in clip.frames():
                canvas = np.zeros((height, width, 3), np.uint8)
                canvas[(height - h) // 2 :, (width - w) // 2 :][:h, :w] = frame.render(
                    (w, h), False
                )
                write_label(canvas, caption, (6, 18), (255, 255, 255))
                video.add(canvas, start + frame.time)
            start += clip.seconds
