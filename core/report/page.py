"""Writes `report.html`: what this run did, and all that the catalogue holds."""

import os
import re
from collections.abc import Sequence
from itertools import islice
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from tectum.graph.flat import FlatGraph
from tectum.graph.kinds import Kind
from tectum.history.catalogue import Catalogue
from tectum.report.charts import Chart, timecode
from tectum.report.highlights import add_clips, has_clip, join_clips
from tectum.report.tables import write_tables
from tectum.report.timelines import timelines
from tectum.runner.findings import poster_of
from tectum.runner.folder import OutputFolder
from tectum.runner.record import Record
from tectum.values.kinds import EVENTS, VISITS

MOST_EVENTS = 10_000  # on the page; events.csv has them all
MOST_VISITS = 3000  # on the page; activity.csv has them all
PARTS_OF_A_SECTION = ("film", "figures", "groups", "tables", "curves")


def render_page(folder: OutputFolder, template: str, **context: Any) -> None:
    pages = Environment(loader=PackageLoader("tectum.report"), autoescape=True, trim_blocks=True)
    pages.filters |= {
        "timecode": timecode,
        "url": _url,
        "poster": poster_of,
        "breakable": _breakable,
    }
    pages.tests["clipped"] = lambda found: has_clip(folder, found)
    pages.globals["Chart"] = Chart
    with folder.summary("report.html") as draft:
        text = pages.get_template(template).render(context)
        draft.write_text(text, encoding="utf-8", errors="replace")


def write_report(
    folder: OutputFolder,
    graph: FlatGraph,
    records: Sequence[Record],
    catalogue: Catalogue | None = None,
    clips: int = 0,
    digest: bool = False,
) -> bool:
    """`records` are this run's. Gives whether there were clips to join into a digest."""
    files = list(records)
    history: dict[str, Any] = {}
    if catalogue:
        entries = sorted(catalogue.entries.values(), key=lambda entry: entry.order)
        listed = {entry.record.name for entry in entries}
        files = [entry.record for entry in entries]
        files += [r for r in records if r.name not in listed and not r.copy_of]
        history = _write_history(folder, catalogue, graph.output_kinds(), clips, digest)
    render_page(
        folder,
        "run.html.jinja",
        graph=graph,
        records=records,
        files=files,
        length=sum(record.seconds for record in files),
        timelines=timelines(files),
        shown=[r for r in records if any(map(r.page.get, PARTS_OF_A_SECTION)) and not r.copy_of],
        **history,
    )
    return bool(history.get("digest"))


def _write_history(
    folder: OutputFolder, catalogue: Catalogue, kinds: set[Kind], clips: int, digest: bool
) -> dict[str, Any]:
    """Writes the tables and the clips. Gives what the page shows of them."""
    counts = catalogue.event_counts()
    tables = write_tables(folder, catalogue, kinds)
    events = list(islice(catalogue.events(), max(clips, MOST_EVENTS)))
    add_clips(folder, catalogue, (f for f in events[:clips] if f.event["wants_clip"] or digest))
    joined = [found for found in events[:clips] if digest and has_clip(folder, found)]
    if joined:
        join_clips(folder, joined)
    return {
        "cameras": len(catalogue.cameras),
        "has_events": EVENTS in tables,
        "events": events[:MOST_EVENTS],
        "event_count": sum(counts.values()),
        "event_counts": {catalogue.entries[n].record.name: count for n, count in counts.items()},
        "digest": bool(joined),
        "has_visits": VISITS in tables,
        "visits": list(catalogue.visits(last=MOST_VISITS)),
        "visit_count": catalogue.count("visits"),
    }


def _breakable(text: str) -> Markup:
    """A long name may break after its marks, and so need not break inside a word."""
    return Markup("<wbr>").join(re.split(r"(?<=[=/])|(?<=[a-z][._])(?=[a-z])", text))


def _url(path: str) -> str:
    """A file's name need not be UTF-8."""
    return quote(os.fsencode(path))
