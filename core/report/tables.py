"""`events.csv` and `activity.csv`: the catalogue as tables."""

from collections.abc import Collection
from itertools import starmap
from typing import Any

from tectum.graph.kinds import Kind
from tectum.history.catalogue import Catalogue, ListedEvent, ListedVisit
from tectum.media.files import write_csv
from tectum.report.charts import timecode
from tectum.runner.folder import OutputFolder
from tectum.runner.record import Record
from tectum.values.kinds import EVENTS, VISITS
from tectum.values.temporal import in_one_line

EVENT_COLUMNS = "rank,input,start,end,timecode,wall_clock,score,x0,y0,x1,y1,reasons,camera"
VISIT_COLUMNS = "camera,input,id,start,end,timecode,wall_clock,score,label,x0,y0,x1,y1,crop"


def write_tables(
    folder: OutputFolder, catalogue: Catalogue, kinds: Collection[Kind] = ()
) -> set[Kind]:
    """Those of these kinds, and those that have rows. Gives the kinds of all that it wrote."""
    written = set()
    if EVENTS in kinds or catalogue.count("events"):
        written.add(EVENTS)
        rows = starmap(_event_row, enumerate(catalogue.events(), 1))
        with folder.summary("events.csv") as draft:
            write_csv(draft, EVENT_COLUMNS.split(","), rows)
    if VISITS in kinds or catalogue.count("visits"):
        written.add(VISITS)
        with folder.summary("activity.csv") as draft:
            write_csv(draft, VISIT_COLUMNS.split(","), map(_visit_row, catalogue.visits()))
    return written


def _event_row(rank: int, found: ListedEvent) -> list[Any]:
    record, event = found.entry.record, found.event
    when = _when(record, event["start"], event["end"])
    reasons = in_one_line(event["reasons"])
    return [rank, record.path, *when, event["score"], *event["box"], reasons, record.camera]


def _visit_row(visit: ListedVisit) -> list[Any]:
    record = visit.entry.record
    when = _when(record, visit.start, visit.end)
    what = visit.score, visit.label, *visit.box, visit.crop
    return [record.camera, record.path, visit.id, *when, *what]


def _when(record: Record, start: float, end: float) -> tuple[float, float, str, str]:
    return start, end, timecode(start), record.wall_clock(start)
