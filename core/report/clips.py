"""Short videos of the best events, with the unusual thing boxed."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import numpy as np

from tectum.errors import InputError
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
LAPSE_RATE = 3.0  # frames a second, at which a time-lapse is played
TOLERANCE = 1e-3  # seconds; the times of events are rounded


def _span(event: dict[str, Any], speed: float) -> tuple[float, float]:
    """`speed` is the seconds of footage in one second of the clip."""
    longest = LONGEST * speed
    start, end = event["start"] - PADDING * speed, event["end"] + PADDING * speed
    start = max(0, start, min(event["peak"] - longest / 2, end - longest))
    return start, min(end, start + longest)


def clip_frames(
    frames: Iterable[Frame], event: dict[str, Any], speed: float = 1.0
) -> Generator[Frame, None, None]:
    """No more than a clip can show, but always the frame at the peak."""
    due, end = _span(event, speed)
    before_peak = True
    for frame in frames:
        if frame.time > end:
            return
        is_peak = before_peak and frame.time >= event["peak"] - TOLERANCE
        if frame.time >= due or is_peak:
            due = frame.time + 0.99 * speed / FILM_RATE
            before_peak = before_peak and not is_peak
            yield frame


def write_clip(
    path: Path, footage: Footage, event: dict[str, Any], frames: Iterable[Frame], speed: float = 1.0
) -> None:
    size, (times, *edges) = film_size(footage.size, CLIP_SIZE), np.transpose(event["path"])
    path.parent.mkdir(parents=True, exist_ok=True)
    poster = None
    with atomic(path) as draft, Encoder(draft, size, min(footage.rate * speed, FILM_RATE)) as video:
        for frame in frames:
            picture = frame.render(size, False).copy()
            if event["start"] - TOLERANCE <= frame.time <= event["end"] + TOLERANCE:
                frame_box(picture, [np.interp(frame.time, times, edge) for edge in edges])
            video.add(picture, frame.time / speed)
            if poster is None or frame.time <= event["peak"] + TOLERANCE:
                poster = picture
    if poster is not None:  # sharper than the graph's thumbnail, and in colour
        write_picture(path.with_suffix(".jpg"), poster)


def cut_clip(
    parts: Sequence[tuple[Input, float]], fps: float | None, event: dict[str, Any], path: Path
) -> None:
    """Each part is an input, and the time on the event's clock at which it starts."""
    with closing(parts[0][0].open(fps)) as footage:
        speed = 1.0 if footage.clocked else max(1.0, LAPSE_RATE / footage.rate)
        with (
            closing(_joined(footage, parts, fps, _span(event, speed)[0])) as frames,
            closing(ahead(clip_frames(frames, event, speed), 4)) as chosen,
        ):
            write_clip(path, footage, event, chosen, speed)


def _joined(
    first: Footage, parts: Sequence[tuple[Input, float]], fps: float | None, start: float
) -> Generator[Frame, None, None]:
    yield from _shifted(first, parts[0][1], start)
    for item, offset in parts[1:]:
        with suppress(InputError), closing(item.open(fps)) as footage:  # it may be gone by now
            yield from _shifted(footage, offset, start)


def _shifted(footage: Footage, offset: float, start: float) -> Iterator[Frame]:
    for frame in footage.frames_near(start - offset):
        yield frame._replace(time=frame.time + offset)


def write_digest(path: Path, clips: Sequence[tuple[Path, str]]) -> None:
    """The clips one after another, each under its caption."""
    start, (width, height) = 0.0, DIGEST_SIZE
    with Encoder(path, DIGEST_SIZE, FILM_RATE) as video:
        for file, caption in clips:
            clip = Video(file)
            text = caption.encode(errors="replace").decode()  # a name may not be UTF-8
            scale = min(width / clip.size[0], height / clip.size[1])
            w, h = (max(1, int(side * scale)) for side in clip.size)
            for frame in clip.frames():
                canvas = np.zeros((height, width, 3), np.uint8)
                canvas[(height - h) // 2 :, (width - w) // 2 :][:h, :w] = frame.render(
                    (w, h), False
                )
                write_label(canvas, text, (6, 18), (255, 255, 255))
                video.add(canvas, start + frame.time)
            start += clip.seconds
