"""Decides which days of a camera must be learned and judged again."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from tectum.history.checkpoints import EMPTY, Checkpoints
from tectum.history.entry import Entry
from tectum.history.judging import CameraTask, Day
from tectum.history.reel import Part
from tectum.history.timeline import Placed
from tectum.media.inputs import Input
from tectum.runner.scene import checksum

KEPT_CHECKPOINTS = 2  # the last day may still grow, and then the one before it is needed


@dataclass
class Schedule:
    """The results of a day depend on a chain of checksums through all the days before it."""

    days: Sequence[Sequence[Placed]]
    #: A checksum of the judging graph.
    recipe: str
    checkpoints: Checkpoints
    #: The name of the state before the first day, and the files that this has learned.
    base: str = EMPTY
    known: Collection[Entry] = ()
    frozen: bool = False
    #: What is known at the end is wanted, for a memory file.
    is_taught: bool = False
    #: A node is told each file's name, so the results depend on it.
    is_named: bool = False

    def __post_init__(self) -> None:
        if self.frozen:  # what the memory holds is judged in hindsight, and the rest is not
            runs = (groupby(day, lambda one: one.entry in self.known) for day in self.days)
            self.days = [list(run) for day in runs for _, run in day]
        #: For each day: the name of what is known at its end.
        self.states: list[str] = []
        #: For each file: a checksum of all that its results depend on.
        self.recipes: dict[Entry, str] = {}
        state = self.base
        for number, day in enumerate(self.days):
            files = [self._describe(one) for one in day]
            state = state if self.frozen else checksum([state, self.recipe, files])
            self.states.append(state)
            beside = [one and self._describe(one) for one in self._beside(number)]
            recipe = checksum([state, self.recipe, files, beside])
            self.recipes |= {one.entry: recipe for one in day}

    @property
    def kept(self) -> list[str]:
        """The checkpoints that a later run may need."""
        is_worth = self.is_taught or len(self.days) > 1
        return [self.base, *self.states[-KEPT_CHECKPOINTS:] * is_worth]

    def task(self, name: str, is_judged: Callable[[Entry, str], bool]) -> CameraTask | None:
        """None if all is up to date."""
        due = [not all(is_judged(e, self.recipes[e]) for e, _ in day) for day in self.days]
        if not any(due) and not (self.is_taught and self.checkpoints.find(self.states[-1]) is None):
            return None
        first = due.index(True) if any(due) else len(due) - 1
        found = (n for n in range(first, -1, -1) if self._has_checkpoint(n))
        resumed = next(found, None)
        start = self.base if resumed is None else self.states[resumed]
        days = [self._day(n, due[n], resumed) for n in range(resumed or 0, len(self.days))]
        entry = self.days[0][0].entry
        return CameraTask(
            Input(entry.path, f"camera {entry.camera}", shown=name),
            None if start == EMPTY else self.checkpoints.path(start),
            days,
            is_resumed=resumed is not None,
            frozen=self.frozen,
        )

    def _has_checkpoint(self, number: int) -> bool:
        state = self.states[number]
        return self.checkpoints.path(state).exists() and self.checkpoints.find(state) is not None

    def _day(self, number: int, is_due: bool, resumed: int | None) -> Day:
        before, after = (one and self._part(one) for one in self._beside(number))
        state = self.states[number]
        is_saved = state in self.kept[1:] and number != resumed and not self.frozen
        parts = [self._part(one) for one in self.days[number]]
        return Day(parts, before, after, is_due, self.checkpoints.path(state) if is_saved else None)

    def _beside(self, number: int) -> tuple[Placed | None, Placed | None]:
        """The file before a day, and the one after it if that goes on from it."""
        before = self.days[number - 1][-1] if number else None
        after = self.days[number + 1][0] if number + 1 < len(self.days) else None
        return before, after if after and not after.gap else None

    def _part(self, one: Placed) -> Part:
        return Part(one.entry.record, one.entry.stretches, one.gap, one.entry not in self.known)

    def _describe(self, one: Placed) -> list[Any]:
        entry = one.entry
        origin = self.is_named and (entry.record.name, entry.record.path)
        return [entry.stretches, str(entry.start), one.gap, entry in self.known, origin]
