"""What is observed of a fixed camera's scene, before anything is judged."""

from dataclasses import dataclass, fields
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from tectum.values.arrays import Floats, finite_fault
from tectum.values.temporal import Box


@dataclass(frozen=True)
class Shift:
    """Where the usual view lies in the frame, in pixels."""

    dx: float = 0.0
    dy: float = 0.0
    #: The frame does not show the usual view.
    strange: bool = False
    #: It has been strange for so long that it is the usual view from now on.
    replaced: bool = False


@dataclass(frozen=True)
class CameraState:
    """What the camera went through at this frame. Most of the time, nothing."""

    #: The light of the whole scene is being switched.
    light_changed: bool = False
    #: The picture has just lost or gained all colour, as at a switch to or from infrared.
    mode_changed: bool = False
    #: The picture is dark, or grey as under infrared.
    night: bool = False
    #: The frame does not show the usual view.
    strange: bool = False
    #: The view has just been found to be another, or to be blank.
    moved: bool = False
    covered: bool = False
    #: The recording paused before this frame.
    gap: bool = False
    #: Pixels at the frame's edges that stabilisation made up: x and y, negative at left and top.
    margin: tuple[float, float] = (0.0, 0.0)
    #: A JPEG of the new view, if the camera was moved or covered.
    picture: bytes = b""

    @property
    def lost(self) -> bool:
        return self.moved or self.covered

    @property
    def disturbed(self) -> bool:
        """The whole picture is changing, so what differs in it is no object."""
        return self.light_changed or self.mode_changed or self.strange


@dataclass(frozen=True, eq=False)
class TileMotion:
    """A velocity for each tile: (rows, columns, 2), x and y, in longest sides a second.

    It is 0 where nothing moves.
    """

    velocity: NDArray[np.float32]

    def fault(self) -> str | None:
        return finite_fault(self, "velocity") and "it holds NaN or infinity"


@dataclass(frozen=True, eq=False)
class Exposure:
    """How much of something each tile has seen. Each array is (rows, columns)."""

    merged: NDArray[np.float32]  # seconds for which it was seen
    age: NDArray[np.float32]  # seconds since it was first seen
    idle: NDArray[np.float32]  # seconds since it was last seen
    present: NDArray[np.bool_]  # the tiles of which this speaks


@dataclass(frozen=True, eq=False)
class Objects:
    """A row for each tracked thing in a frame. Lengths are in longest sides of the frame."""

    ids: NDArray[np.int64]
    boxes: Floats  # (n, 4): x0, y0, x1, y1, as fractions of the frame
    centres: Floats  # (n, 2): x and y of its centroid
    velocities: Floats  # (n, 2): x and y, a second
    #: The square root of its area in the mask; 0 while it is hidden.
    size: Floats
    #: Four times its area over its perimeter. Things side by side are no thicker than one.
    thickness: Floats
    colour: Floats  # (n, 2): mean Cr and Cb, about 0
    #: The share of its outline that is sharp.
    sharpness: Floats
    #: The share of it that is brighter than the background.
    brightness: Floats
    #: The share of its difference that the background close by explains, as for a swinging branch.
    camouflage: Floats

    def __len__(self) -> int:
        return len(self.ids)

    def fault(self) -> str | None:
        return finite_fault(self, "boxes", "velocities", "size") if len(self.ids) else None

    def select(self, rows: Any) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))


@dataclass(frozen=True, eq=False)
class Visitors:
    """The tracked things in a frame that are real objects."""

    objects: Objects
    #: False for one that hardly moves, and might be foliage. It is listed, but is never judged.
    certain: NDArray[np.bool_]
    #: The time at which each was first seen.
    starts: NDArray[np.float64]
    #: For each that is here for the first time, by id: its path before now, as (time, box).
    approaches: dict[int, tuple[tuple[float, Box], ...]]
    #: The ids of those who were in view when the last recording ended, and may yet be found.
    awaited: tuple[int, ...] = ()


@dataclass(frozen=True)
class Crop:
    """A picture of a thing and its surroundings."""

    jpeg: bytes
    box: Box  # of the thing, as fractions of this picture


@dataclass(frozen=True)
class Crops:
    """By id: each visitor of which this frame gives the best picture so far."""

    best: dict[int, Crop]


@dataclass(frozen=True, eq=False)
class Description:
    """What a visitor is, and what it looks like."""

    #: person, bicycle, vehicle, animal or other. None if it is recognised as nothing.
    label: str | None
    #: The detector's own word for it, such as "dog".
    name: str
    #: By label, from 0 to 1: how well a detection bears it out.
    evidence: dict[str, float]
    #: Of unit length.
    embedding: Floats
    #: False if it is surely of a class that the user does not want.
    wanted: bool = True

    @property
    def confidence(self) -> float:
        return self.evidence[self.label] if self.label else 0.0


@dataclass(frozen=True, eq=False)
class Descriptions:
    by_id: dict[int, Description]


@dataclass(frozen=True)
class Change:
    """A part of the scene that has changed, and has stayed so."""

    kind: Literal["stopped", "left", "taken", "gone", "new"]
    #: The id of who did it. What is gone or new after a pause in the footage has a negative one.
    visitor: int
    since: float
    box: Box


@dataclass(frozen=True)
class Changes:
    """The changes that hold at this frame."""

    items: tuple[Change, ...] = ()
    #: By place in `items`: a picture of each that is new.
    crops: tuple[tuple[int, Crop], ...] = ()


@dataclass(frozen=True)
class View:
    """A small picture of the scene."""

    jpeg: bytes
    #: A PNG of where something that moved hides the scene.
    hidden: bytes


@dataclass(frozen=True)
class Views:
    """The scene at the start and at the end of a recording. Each is given at one frame."""

    start: View | None = None
    end: View | None = None
