"""Time, and what happens in it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tectum.graph.kinds import Kind

Box: TypeAlias = tuple[float, float, float, float]  # x0, y0, x1, y1


@dataclass(frozen=True, slots=True)
class Recording:
    """What a frame is from. A camera's recordings are judged as one input, one after another."""

    #: Its place in the input, from 0. The observing nodes started afresh for each.
    number: int = 0
    #: The input's time at its first frame. Times within kept values count from there.
    offset: float = 0.0
    #: The local time of its first frame, if that is known.
    started: datetime | None = None
    #: It goes on from the one before, with no gap in time.
    continues: bool = False


@dataclass(frozen=True, slots=True)
class Clock:
    """When a frame was taken. A graph that takes a Clock is a video graph."""

    supplied: ClassVar[bool] = True

    frame: int  # from 0
    time: float  # seconds since the input's first frame
    dt: float  # seconds of footage since the last frame that was analysed; always above 0
    live: bool = False
    #: The input's own width and height, for reading files that speak in its pixels.
    size: tuple[int, int] = (1, 1)
    recording: Recording = Recording()
    #: While a file is observed: no later frame of it will be analysed.
    last: bool = False
    #: Events and visits are saved as they close, so `end_input` need give only those still open.
    saving: bool = False

    @property
    def wall_clock(self) -> datetime | None:
        """The local time, if that is known."""
        started = self.recording.started
        return started and started + timedelta(seconds=self.time - self.recording.offset)


@dataclass(frozen=True)
class Origin:
    """The input that a picture or a frame is from. Unlike a Clock, it suits a still graph."""

    supplied: ClassVar[bool] = True

    #: The stem of its output files, and its path or address as it was given. Arrays have neither.
    name: str = ""
    path: str = ""
    #: The local time of its first frame, if its name or its tags state that.
    started: datetime | None = None
    #: Its file or folder in full, which holds on any worker.
    file: Path | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Event:
    """A stretch of time in which something unusual happened."""

    start: float
    end: float
    score: float
    box: Box  # around the whole event
    reasons: tuple[str, ...]
    #: The time of the highest score.
    peak: float = 0.0
    #: What is usual at the event's place, in words.
    usual: str = ""
    #: Where it was over time, as (time, box).
    path: tuple[tuple[float, Box], ...] = field(default=(), repr=False)
    #: Whether the report may cut a clip of it.
    clip: bool = field(default=True, repr=False)
    #: A JPEG of the frame at the peak.
    thumbnail: bytes = field(default=b"", repr=False)

    def in_pixels(self, width: int, height: int) -> Self:
        path = _scaled_path(self.path, width, height)
        return replace(self, box=_scaled(self.box, width, height), path=path)

    def to_data(self) -> dict[str, Any]:
        return {
            "start": round(self.start, 3),
            "end": round(self.end, 3),
            "score": float(f"{self.score:.4g}"),
            "box": [round(edge, 1) for edge in self.box],
            "reasons": list(self.reasons),
            "peak": round(self.peak, 3),
        }


@dataclass(frozen=True)
class Visit:
    """One object, from when it came until it left, whether or not it was unusual."""

    id: int
    start: float
    end: float
    score: float
    #: Where it was over time, as (time, box).
    path: tuple[tuple[float, Box], ...] = field(repr=False)
    #: What it is, if anything names objects.
    label: str | None = None
    #: A JPEG of the object.
    crop: bytes = field(default=b"", repr=False)

    def in_pixels(self, width: int, height: int) -> Self:
        return replace(self, path=_scaled_path(self.path, width, height))

    def to_data(self) -> dict[str, Any]:
        return {
            "id": int(self.id),
            "start": round(float(self.start), 3),
            "end": round(float(self.end), 3),
            "score": float(f"{self.score:.4g}"),
            "label": self.label,
            "path": [
                [round(float(time), 3), *(round(float(edge), 1) for edge in box)]
                for time, box in self.path
            ],
        }

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        path = tuple((time, tuple(box)) for time, *box in data["path"])
        return cls(data["id"], data["start"], data["end"], data["score"], path, data["label"])


def in_one_line(reasons: Sequence[str]) -> str:
    """An event's reasons, between semicolons."""
    return "; ".join([*(reason.removesuffix(".") for reason in reasons[:-1]), *reasons[-1:]])


def _scaled(box: Box, width: int, height: int) -> Box:
    return box[0] * width, box[1] * height, box[2] * width, box[3] * height


def _scaled_path(
    path: tuple[tuple[float, Box], ...], width: int, height: int
) -> tuple[tuple[float, Box], ...]:
    return tuple((time, _scaled(box, width, height)) for time, box in path)


def _list_fault(of: type, value: Any) -> str | None:
    if not isinstance(value, (list, tuple)):
        return f"it is not a list of {of.__name__}"
    for item in value:
        if not isinstance(item, of):
            return f"it is not a list of {of.__name__}"
        if isinstance(item, Event | Visit) and not math.isfinite(
            item.start + item.end + item.score
        ):
            return "a time or a score in it is NaN or infinite"
    return None


Events: TypeAlias = Annotated[Sequence[Event], Kind("Events", partial(_list_fault, Event))]
Visits: TypeAlias = Annotated[Sequence[Visit], Kind("Visits", partial(_list_fault, Visit))]
#: Sentences on why an input's results are doubtful.
Caveats: TypeAlias = Annotated[Sequence[str], Kind("Caveats", partial(_list_fault, str))]


@dataclass(frozen=True, eq=False)
class Curve:
    """One quantity over an input's time."""

    label: str
    times: NDArray[np.float64]
    values: NDArray[np.float64]
