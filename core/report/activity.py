"""Every visit: logged with its crop as an input plays, and then listed for the report."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tectum.graph.nodes import Rhythm
from tectum.media.writers import append_to_list, write_list
from tectum.report.charts import timecode
from tectum.runner.folder import REPORT_FOLDER, Record
from tectum.runner.following import LIVE, Playing
from tectum.runner.session import Moment
from tectum.values.temporal import Visit

COLUMNS = "camera,input,id,start,end,timecode,wall_clock,score,label,x0,y0,x1,y1,crop"


class Logged(NamedTuple):
    """A visit as the report needs it."""

    start: float
    end: float
    id: int
    score: float
    label: str | None
    #: Around its path, in pixels. Empty if it has no path.
    box: list[float]
    #: Its picture, relative to the output folder. Empty if it has none.
    crop: str


class VisitLog:
    """Writes each visit as soon as it is known, and holds none."""

    def __init__(self, playing: Playing) -> None:
        self._playing = playing
        session = playing.session
        names = playing.outputs("Visits")
        self._final = [n for n in names if session.rhythm(session.graph.outputs[n]) > Rhythm.FRAME]
        #: By output: the name of the value that gives its visits at every frame.
        self._closing = {name: name for name in names if name not in self._final}
        #: By output: its file, if the input is live. Otherwise that is left to the writer.
        self._files: dict[str, Path] = {}
        if playing.footage.live:
            self._closing = {name: LIVE + name for name in names}
            self._files = {n: playing.folder / n / f"{playing.record.name}.json" for n in names}
        for file in self._files.values():
            file.parent.mkdir(exist_ok=True)
            write_list(file, [])
        log = playing.folder / _log_name(playing.record)
        log.parent.mkdir(parents=True, exist_ok=True)
        self._log = log.open("w", encoding="utf-8")

    def add(self, moment: Moment) -> None:
        for name, source in self._closing.items():
            for visit in moment.values.get(source, ()):
                self._save(name, visit)

    def finish(self, values: Mapping[str, Any]) -> None:
        for name in self._final:
            for visit in values.get(name, ()):
                self._save(name, visit)

    def close(self) -> None:
        self._log.close()

    def _save(self, name: str, visit: Visit) -> None:
        playing, record = self._playing, self._playing.record
        data = visit.in_pixels(*playing.footage.size).to_data()
        record.visits += 1
        crop = f"{REPORT_FOLDER}/{record.name}/visit-{record.visits}.jpg" if visit.crop else ""
        if crop:
            (playing.folder / crop).write_bytes(visit.crop)
        when = data["start"], data["end"]
        logged = Logged(*when, data["id"], data["score"], visit.label, _around(data["path"]), crop)
        print(json.dumps(logged), file=self._log)
        if name in self._files:
            append_to_list(self._files[name], data)


def logged_visits(root: Path, records: Iterable[Record]) -> Iterator[tuple[Record, Logged]]:
    """In order of input and time."""
    for record in (record for record in records if record.visits):
        with (root / _log_name(record)).open(encoding="utf-8") as log:
            visits = [Logged(*json.loads(line)) for line in log]
        visits.sort(key=lambda visit: (visit.start, visit.id))
        yield from ((record, visit) for visit in visits)


def visit_row(record: Record, visit: Logged) -> list[Any]:
    when = [visit.start, visit.end, timecode(visit.start), record.wall_clock(visit.start)]
    box: Sequence[float | str] = visit.box or [""] * 4
    return [record.name, record.path, visit.id, *when, visit.score, visit.label, *box, visit.crop]


def _log_name(record: Record) -> str:
    return f"{REPORT_FOLDER}/{record.name}/visits.jsonl"


def _around(path: list[list[float]]) -> list[float]:
    if not path:
        return []
    boxes = np.array(path)[:, 1:]
    return [*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist()]
