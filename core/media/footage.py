"""What every reader gives: frames with times, rendered only at the sizes that are asked for."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from tectum.errors import InputError
from tectum.values.arrays import Image, Size
from tectum.values.temporal import Origin

DEFAULT_RATE = 25.0  # for frames that carry no clock
MAX_PIXELS = 250_000_000


class Frame(NamedTuple):
    index: int  # type: ignore[assignment]
    time: float
    #: (size, grey) -> the upright picture.
    render: Callable[[Size, bool], Image]


@dataclass
class Footage:
    """One input, opened. The fields from `count` on grow as it is read."""

    size: Size  # as displayed
    rate: float = DEFAULT_RATE
    still: bool = False
    live: bool = False
    #: The length that the file states, in seconds.
    expected: float | None = None
    #: The local time of the first frame, if the path or the file states it.
    started: datetime | None = None
    #: Whether the input carries its own clock, so that a rate given for it has no effect.
    clocked: bool = False
    #: The input's name, and its path as it was given.
    name: str = ""
    path: str = ""
    file: Path | None = None
    count: int = 0
    seconds: float = 0.0
    dropped: int = 0
    reconnections: int = 0
    #: Why the input was read only in part.
    problem: str = ""

    @property
    def origin(self) -> Origin:
        return Origin(self.name, self.path, self.started, self.file)

    def is_lost(self, place: int) -> bool:
        """Whether this picture of a sequence was passed over, as one that cannot be read."""
        return False

    def frames(self) -> Iterator[Frame]:
        raise NotImplementedError

    def frames_near(self, time: float) -> Iterator[Frame]:
        """The frames from this time or before it, with the times and indices that `frames` gives.

        Damage in what is skipped may go unnoticed: `problem` then omits it, and lost frames count.
        """
        return self.frames()

    def close(self) -> None:
        """Let go of the file. `frames` does so when it ends."""


def check_size(size: Size) -> Size:
    if size[0] * size[1] > MAX_PIXELS:
        raise InputError(
            f"{size[0]}x{size[1]} is past the limit of {MAX_PIXELS // 10**6} megapixels"
        )
    return size
