"""Turns a video's timestamps into times that start at 0 and only go forward.

One corrupt timestamp moves no other frame. A gap stays a gap, and a clock that is reset goes on.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple, Protocol, TypeVar

REWIND = 1.0  # seconds; a clock that steps back further has been reset, as in joined recordings
#: Seconds. The first or last frame has one neighbour, so only a gap this long counts as corrupt.
LONGEST_END_GAP = 10.0
#: Periods. After a longer step, a frame waits for the next two, which show whether it is corrupt.
LONGEST_PLAIN_STEP = 1.5
#: Periods. At low frame rates, a step this long is still no jump.
LONGEST_SLOW_STEP = 3


class Stamped(Protocol):
    @property
    def stamp(self) -> float | None:
        """The timestamp in seconds."""


S = TypeVar("S", bound=Stamped)


class Position(NamedTuple):
    """Where a frame lies. The clock needs nothing else to go on from that frame."""

    index: int  # type: ignore[assignment]
    time: float
    #: The timestamp that stands for time 0, until the clock is next reset.
    origin: float | None


BEFORE_START = Position(-1, 0.0, None)


def longest_step(period: float) -> float:
    return max(REWIND, LONGEST_SLOW_STEP * period)


def longest_end_gap(period: float) -> float:
    return max(LONGEST_END_GAP, longest_step(period))


def counted(frames: Iterable[S], period: float, last: Position) -> Iterator[tuple[Position, S]]:
    """For frames with no clock of their own."""
    for index, frame in enumerate(frames, last.index + 1):
        yield Position(index, index * period, None), frame


def timed(frames: Iterable[S], period: float, last: Position) -> Iterator[tuple[Position, S]]:
    """The frames that follow `last`, given in the order in which they are shown."""
    frames = iter(frames)
    waiting: deque[S] = deque()
    while frame := (waiting.popleft() if waiting else next(frames, None)):
        stamp, index = frame.stamp, last.index + 1
        if stamp is None:
            last = Position(index, last.time + period if index else 0.0, last.origin)
        elif last.origin is not None and _is_plain(stamp - last.origin - last.time, period):
            last = Position(index, stamp - last.origin, last.origin)
        else:
            waiting.extend(islice(frames, 2 - len(waiting)))
            last = _after_jump(last, stamp, [later.stamp for later in waiting], period)
        yield last, frame


def _is_plain(step: float, period: float) -> bool:
    return 0 < step <= LONGEST_PLAIN_STEP * period


def _after_jump(
    last: Position, stamp: float, following: list[float | None], period: float
) -> Position:
    index = last.index + 1
    due = last.time + period if index else 0.0
    stamps = [later for later in following if later is not None]
    if last.origin is None:
        return Position(index, due, _first_stamp(stamp, stamps, period) - due)
    time = stamp - last.origin
    later = [each - last.origin for each in stamps]
    step, longest = time - last.time, longest_step(period)
    if step > 0:
        is_undone = bool(later) and max(later) < time
        is_lone_end = not following and step > longest_end_gap(period)
        if not (is_undone or is_lone_end):
            return Position(index, time, last.origin)
    elif step >= -longest:
        return Position(index, due, last.origin)
    elif (0 < later[0] - time <= longest) if later else following:
        return Position(index, due, stamp - due)
    if later and last.time < later[0] <= due:  # the next frame must keep its own time
        due = (last.time + later[0]) / 2
    return Position(index, due, last.origin)


def _first_stamp(stamp: float, later: list[float], period: float) -> float:
    """What it should have been, if the next two agree with each other and not with it."""
    if len(later) < 2 or not 0 < later[1] - later[0] <= longest_step(period):
        return stamp
    is_corrupt = later[1] < stamp or later[0] - stamp > longest_end_gap(period)
    return later[0] - period if is_corrupt else stamp
