"""Each camera's per-frame numbers, with its files laid end to end."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

from tectum.history.catalogue import ListedEvent
from tectum.report.charts import Chart
from tectum.runner.record import Record
from tectum.values.peaks import Peaks

MOST_APART = 8  # with more cameras, those that have only one file share a timeline
MOST_MARKS = 1000  # events that are shaded
CLOCK_TICKS = 6


class Timeline:
    def __init__(self, camera: str, records: Sequence[Record]) -> None:
        self.camera = camera
        self.records = records
        *self.starts, self.length = accumulate((r.seconds for r in records), initial=0.0)
        self._offsets = {id(r): at - r.since for r, at in zip(records, self.starts, strict=True)}
        joined: dict[str, Peaks] = {}
        for record in records:
            for name, points in _series(record).items():
                peaks = joined.setdefault(name, Peaks(0.01))
                for time, value in points:
                    peaks.add(self._offsets[id(record)] + max(time, record.since), value)
        self.charts = [
            Chart({name: peaks.points()}, y_label=name, x_most=self.length, ticks=self._ticks())
            for name, peaks in joined.items()
        ]

    def marks(self, events: Sequence[ListedEvent]) -> list[tuple[int, float, float, float]]:
        """Of those that are on it: the place in the list, the score, the start and the end."""
        return [
            (place, event["score"], offset + event["start"], offset + event["end"])
            for place, (entry, event) in enumerate(events[:MOST_MARKS])
            if (offset := self._offsets.get(id(entry.record))) is not None
        ]

    def _ticks(self) -> list[tuple[float, str]]:
        """The time of day along it, if it is one camera's and every file states its start."""
        if not (self.camera and all(record.started for record in self.records)):
            return []
        ticks = []
        for place in (self.length * (step + 0.25) / CLOCK_TICKS for step in range(CLOCK_TICKS)):
            record = self.records[bisect_right(self.starts, place) - 1]
            moment = record.moment(place - self._offsets[id(record)])
            ticks.append((place, f"{moment:%a %d %b %H:%M:%S}"))
        return ticks


def timelines(records: Sequence[Record]) -> list[Timeline]:
    """`records` are in order of time."""
    cameras: dict[str, list[Record]] = {}
    for record in (record for record in records if record.seconds):
        cameras.setdefault(record.camera, []).append(record)
    groups: dict[str, list[Record]] = {}
    for name, files in cameras.items():
        is_alone = len(files) > 1 or len(cameras) <= MOST_APART
        groups.setdefault(name if is_alone else "", []).extend(files)
    found = (Timeline(name, files) for name, files in sorted(groups.items()))
    return [timeline for timeline in found if timeline.charts]


def _series(record: Record) -> Mapping[str, Any]:
    return {**record.page.get("series", {}), **record.page.get("judged", {})}
