"""Writes `report.html`, `events.csv` and `activity.csv` from a run's records."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, starmap
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader

from tectum.errors import InputError
from tectum.graph.flat import FlatGraph
from tectum.media.files import write_csv
from tectum.media.inputs import Input
from tectum.report import activity
from tectum.report.charts import Chart, timecode
from tectum.report.clips import cut_clip, write_digest
from tectum.report.digest import Peaks
from tectum.runner.folder import REPORT_FOLDER, OutputFolder, Record
from tectum.values.temporal import in_one_line

MOST_EVENTS = 10_000  # on the page; events.csv has them all
MOST_VISITS = 3000  # on the page; activity.csv has them all
COLUMNS = "rank,input,start,end,timecode,wall_clock,score,x0,y0,x1,y1,reasons"


@dataclass
class Entry:
    """An event, placed among all the inputs."""

    item: Input
    record: Record
    event: dict[str, Any]
    offset: float  # of its input on the joint timeline

    @property
    def wall_clock(self) -> str:
        return self.record.wall_clock(self.event["start"])


def render_page(folder: OutputFolder, template: str, **context: Any) -> None:
    pages = Environment(loader=PackageLoader("tectum.report"), autoescape=True, trim_blocks=True)
    pages.filters["timecode"], pages.globals["Chart"] = timecode, Chart
    with folder.summary("report.html") as draft:
        text = pages.get_template(template).render(context)
        draft.write_text(text, encoding="utf-8", errors="replace")


def write_report(
    folder: OutputFolder,
    graph: FlatGraph,
    inputs: list[tuple[Input, Record]],
    fps: float | None,
    clips: int,
    digest: bool,
) -> None:
    records = [record for _, record in inputs]
    entries, starts, length = [], [], 0.0
    for item, record in inputs:
        starts.append(length)
        entries += [Entry(item, record, event, length) for event in record.events]
        length += record.seconds
    entries.sort(key=lambda entry: -entry.event["score"])
    kinds = {graph.kind(wire).name for wire in graph.outputs.values()}
    has_events = "Events" in kinds
    has_visits = "Visits" in kinds
    if has_visits:
        rows = starmap(activity.visit_row, activity.logged_visits(folder.root, records))
        with folder.summary("activity.csv") as draft:
            write_csv(draft, activity.COLUMNS.split(","), rows)
    if has_events:
        with folder.summary("events.csv") as draft:
            write_csv(draft, COLUMNS.split(","), map(_row, range(1, len(entries) + 1), entries))
    for entry in (entry for entry in entries[:clips] if entry.event["wants_clip"] or digest):
        _add_clip(folder.root, fps, entry)
    cut = sorted(
        (e for e in entries[:clips] if "clip" in e.event), key=lambda e: e.offset + e.event["start"]
    )
    if digest and cut:
        captions = (
            f"{e.record.name} {timecode(e.event['start'])} {' '.join(e.event['reasons'][:1])}"
            for e in cut
        )
        with folder.summary("digest.mp4") as draft:
            write_digest(
                draft,
                [(folder.root / e.event["clip"], c) for e, c in zip(cut, captions, strict=True)],
            )
    render_page(
        folder,
        "run.html.jinja",
        graph=graph,
        digest=digest and bool(cut),
        records=records,
        starts=starts,
        length=length,
        timelines=_timelines(records, starts, length),
        has_events=has_events,
        entries=entries[:MOST_EVENTS],
        event_count=len(entries),
        has_visits=has_visits,
        visits=list(islice(activity.logged_visits(folder.root, records), MOST_VISITS)),
        visit_count=sum(record.visits for record in records),
    )


def _row(rank: int, entry: Entry) -> list[Any]:
    event = entry.event
    when = [event["start"], event["end"], timecode(event["start"]), entry.wall_clock]
    return [
        rank,
        entry.record.path,
        *when,
        event["score"],
        *event["box"],
        in_one_line(event["reasons"]),
    ]


def _add_clip(root: Path, fps: float | None, entry: Entry) -> None:
    if "clip" in entry.event or entry.item.is_picture:
        return
    name = f"{REPORT_FOLDER}/{entry.record.name}/clip-{entry.record.events.index(entry.event)}.mp4"
    # The input may be gone by now; its thumbnail still stands.
    with suppress(InputError, FileNotFoundError):
        cut_clip([(entry.item, 0.0)], fps, entry.event, root / name)
        entry.event["clip"] = name


def _timelines(records: list[Record], starts: list[float], length: float) -> list[Chart]:
    """Each per-frame number, over all the inputs laid end to end."""
    joined: dict[str, Peaks] = {}
    for record, start in zip(records, starts, strict=True):
        for name, points in record.page.get("series", {}).items():
            peaks = joined.setdefault(name, Peaks(0.01))
            for time, value in points:
                peaks.add(start + time, value)
    return [Chart({n: peaks.points()}, y_label=n, x_most=length) for n, peaks in joined.items()]
