"""Lays a camera's files end to end, and divides them into the days that are judged as one."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from tectum.history.entry import Entry
from tectum.runner.views import View

JOIN_SLACK = 3.0  # seconds between two files that are no gap; a name states only whole seconds
PRE_ROLL = 10.0  # seconds by which a file may begin before the last one ended, and go on from it
UNKNOWN_GAP = 600.0  # seconds that are put between files whose distance in time is not known
#: A camera's first days are judged together. Each later day is judged by itself and all before it,
#: so that a new day does not change the earlier ones.
FIRST_DAYS = 7
DAY = 86_400.0


class Placed(NamedTuple):
    entry: Entry
    #: Seconds since the end of the file before. It is 0 if this one goes on from that.
    gap: float


def lay_out(entries: Sequence[Entry], view_of: Callable[[Entry], bytes]) -> list[list[Placed]]:
    """The days of a camera, given its files in order. Undated footage counts 24 hours to a day."""
    placed = []
    days: dict[object, int] = {}
    numbers = []
    undated = 0.0
    for before, entry in zip([None, *entries], entries, strict=False):
        placed.append(Placed(entry, _gap(before, entry, view_of) if before else UNKNOWN_GAP))
        start = entry.start
        day = days.setdefault(start.date() if start else undated // DAY, len(days))
        numbers.append(max(day, FIRST_DAYS - 1))
        undated += 0 if start else entry.record.seconds
    grouped = groupby(zip(numbers, placed, strict=True), key=lambda pair: pair[0])
    return [[one for _, one in day] for _, day in grouped]


def _gap(before: Entry, entry: Entry, view_of: Callable[[Entry], bytes]) -> float:
    first, second = before.start, entry.start
    if first and second:
        gap = (second - first).total_seconds() + entry.record.since - before.record.end
        if gap > JOIN_SLACK:
            return gap
        if gap > -min(PRE_ROLL, before.record.seconds / 2):
            return 0.0
    # The pieces of a file that was cut up have no times, or all have the same.
    is_series = (before.place, before.label) == (entry.place, entry.label)
    if is_series and not entry.record.since:
        earlier, later = (View.from_bytes(view_of(one)) for one in (before, entry))
        if later.follows(earlier):
            return 0.0
    return UNKNOWN_GAP
