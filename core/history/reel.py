"""Replays the stored observations of several files as one input."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, TypeVar

from tectum.errors import InputError
from tectum.graph.plan import Feed, Tap
from tectum.media.footage import Frame
from tectum.runner.feeding import Feeding, supplier
from tectum.runner.keeping import Stretch
from tectum.runner.record import Record
from tectum.store.observations import Column, Observations, Row
from tectum.values.temporal import Clock, Event, Origin, Recording, Visit

Occurrence = TypeVar("Occurrence", Event, Visit)


@dataclass
class Part:
    """One file of a reel."""

    record: Record
    stretches: Sequence[Stretch]
    #: Seconds since the end of the file before; 0 if it goes on from that.
    gap: float
    #: The memory does not hold it yet.
    is_new: bool = True


class Located(NamedTuple):
    part: Part
    #: The reel's time at the file's time 0.
    offset: float


class Reel:
    def __init__(self, parts: Sequence[Part], store: Path) -> None:
        self._store = store
        self.parts: list[Located] = []
        self._ends: list[float] = []
        for part in parts:
            offset = self._ends[-1] + part.gap - part.record.since if self._ends else 0.0
            self.parts.append(Located(part, offset))
            self._ends.append(offset + part.record.end)
        #: The file that is being played.
        self.current: Part | None = None

    def feed(self, taps: Mapping[str, Tap], feeds: Sequence[Feed], *, saving: bool) -> Feeding:
        """`taps` are the kept wires to feed, by name. Each Frame has its own file's time."""
        slots = [tap.slot for tap in taps.values()]
        number = frames = 0
        for part, offset in self.parts:
            self.current = part
            size = part.record.width, part.record.height
            started = part.record.moment(0)
            supply = supplier(feeds, Origin(part.record.name, part.record.path, started))
            for place, stretch in enumerate(part.stretches):
                continues = bool(place or (number and not part.gap))
                recording = Recording(number, offset, started, continues)
                number += 1
                for index, time, dt, values in self._rows(stretch, taps):
                    clock = Clock(
                        frames + index, offset + time, dt, False, size, recording, False, saving
                    )
                    fed = None
                    if values is not None:
                        fed = [*zip(slots, values, strict=True), *supply(clock)]
                    yield clock, Frame(index, time, _no_picture), fed
            frames += part.record.frames

    def place_of(self, time: float) -> int:
        """Of the file in which something starts. In a gap, that is the next one."""
        return min(bisect_right(self._ends, time), len(self.parts) - 1)

    def in_own_time(self, found: Occurrence, place: int) -> Occurrence:
        """With its times counted from the start of that file."""
        part, offset = self.parts[place]
        path = tuple((time - offset, box) for time, box in found.path)
        start = max(part.record.since, found.start - offset)
        times: dict[str, Any] = {"start": start, "end": max(start, found.end - offset)}
        if isinstance(found, Event):
            times["peak"] = found.peak - offset
        return replace(found, path=path, **times)

    def sequels(self, place: int, until: float) -> list[tuple[str, float]]:
        """The files that go on from one before this time of its own: content, and offset."""
        own = self.parts[place].offset
        found = []
        for part, offset in self.parts[place + 1 :]:
            if part.gap or offset + part.record.since - own >= until:
                break
            found.append((part.record.content, round(offset - own, 6)))
        return found

    def _rows(self, stretch: Stretch, taps: Mapping[str, Tap]) -> Iterator[Row]:
        columns = [Column(n, stretch.columns[n][0], t.kind.annotation) for n, t in taps.items()]
        with (self._store / stretch.file).open("rb") as file:
            try:
                stored = Observations(file, columns)
            except Exception as error:  # zip and msgspec each have their own errors
                raise InputError(f"its stored observations cannot be read: {error}") from error
            for row in stored.plain_rows():
                if stretch.end is not None and row[1] >= stretch.end:
                    return
                if row[1] >= stretch.start:
                    yield row


def _no_picture(*_: object) -> NoReturn:
    raise InputError("a replay has no pictures")
