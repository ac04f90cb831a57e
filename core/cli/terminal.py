"""Progress and results in the terminal."""

import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from tectum.media.inputs import Input
from tectum.report.charts import timecode
from tectum.runner.batch import Watcher
from tectum.runner.record import Record
from tectum.values.temporal import in_one_line


class _Bar(Watcher):
    """Inputs weigh by their size on disk, which is known without opening them."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self._bar = progress, progress.add_task("", total=None)
        self._weights: dict[Input, int] = {}
        self._shares: dict[Input, float] = {}
        self._finished = 0

    def start(self, inputs: Sequence[Input]) -> None:
        self._weights = {item: item.bytes + 1 for item in inputs}
        self._shares, self._finished = {}, 0
        self._progress.reset(self._bar, total=sum(self._weights.values()))

    def advance(self, item: Input, share: float) -> None:
        gain, self._shares[item] = share - self._shares.get(item, 0), share
        count = f"{self._finished}/{len(self._weights)} {item.name:.30}"
        self._progress.update(self._bar, advance=gain * self._weights[item], description=count)

    def finish(self, item: Input, record: Record) -> None:
        self._finished += 1
        self.advance(item, 1)
        if record.status != "ok":
            self.fail(record)
        for caveat in record.caveats:
            print(f"warning: {record.title}: {caveat}", file=sys.stderr)

    def fail(self, record: Record) -> None:
        print(f"{record.traceback}{record.status}: {record.message}", file=sys.stderr)


@contextmanager
def watching() -> Iterator[Watcher]:
    with progress_bar() as progress:
        try:
            yield _Bar(progress)
        except KeyboardInterrupt:
            print("Interrupted. Run the same command again to finish.", file=sys.stderr)
            raise


def progress_bar() -> Progress:
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    return Progress(
        *columns,
        TimeRemainingColumn(),
        TextColumn("left"),
        console=console,
        transient=True,
        disable=not console.is_terminal,
        redirect_stdout=False,
        refresh_per_second=4,
    )


def print_table(rows: Sequence[Sequence[Any]]) -> None:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(str(cell).ljust(w) for cell, w in zip(row, widths, strict=True)).rstrip())


def print_profile(records: Sequence[Record]) -> None:
    seconds: Counter[str] = Counter()
    startup: Counter[str] = Counter()
    for record in records:
        seconds.update(record.profile)
        startup.update(record.startup)
    frames = sum(record.frames for record in records if not record.resumed) or 1
    rows = [
        (
            node,
            f"{startup[node]:.3f}",
            f"{seconds[node]:.3f}",
            f"{1000 * seconds[node] / frames:.3f}",
        )
        for node in sorted(startup, key=lambda node: (-seconds[node], -startup[node]))
    ]
    print_table([("node", "first call, s", "later calls, s", "ms a frame"), *rows])


def print_cameras(records: Sequence[Record]) -> None:
    """Which of the inputs were taken to be one camera."""
    cameras: dict[str, list[Record]] = {}
    for record in (r for r in records if r.camera and r.status != "failed" and not r.copy_of):
        cameras.setdefault(record.camera, []).append(record)
    if not cameras:
        return
    print(f"Cameras: {len(cameras)}. To say otherwise, give --camera NAME or --apart.")
    print_table([(f"  {name}", *_extent(files)) for name, files in sorted(cameras.items())])


def _extent(files: Sequence[Record]) -> tuple[str, str, str]:
    """How many files there are, where, and from when to when."""
    paths = [record.path for record in files]
    place = paths[0] if len(paths) == 1 else _shared_folder(paths)
    moments = [m for r in files for m in (r.moment(r.since), r.moment(r.end)) if m]
    span = f"{min(moments):%Y-%m-%d %H:%M} to {max(moments):%Y-%m-%d %H:%M%z}" if moments else ""
    return f"{len(files)} file{'s' * (len(files) > 1)}", place, span


def _shared_folder(paths: Sequence[str]) -> str:
    with suppress(ValueError):  # some are absolute, and some are not
        return f"in {os.path.commonpath(paths) or '.'}"
    return ""


def print_outcome(records: Sequence[Record], report: Path) -> None:
    counts = Counter(record.status for record in records)
    parts = [f"{count} {status}" for status, count in counts.most_common()]
    if resumed := sum(r.resumed and r.status != "failed" and not r.copy_of for r in records):
        parts.append(f"{resumed} kept from an earlier run")
    if copies := sum(bool(record.copy_of) for record in records):
        parts.append(f"{copies} the same as another")
    if dropped := sum(record.dropped for record in records):
        parts.append(f"{dropped} frames dropped to keep up")
    events = [(event, record) for record in records for event in record.events]
    totals = {"Events": len(events), "Visits": sum(record.visits for record in records)}
    print(f"Inputs: {', '.join(parts)}.", *(f"{noun}: {n}." for noun, n in totals.items() if n))
    best = sorted(events, key=lambda pair: -pair[0]["score"])[:5]
    print_table([(*_where(r, e["start"]), in_one_line(e["reasons"])) for e, r in best])
    print(f"Report: {report}")


def _where(record: Record, time: float) -> tuple[str, str]:
    if record.started:
        return f"  {record.camera}", record.wall_clock(time)
    return f"  {record.name}", timecode(time)
