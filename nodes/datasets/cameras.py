"""Clips from fixed cameras, with tables of what happens in them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import repeat
from pathlib import Path, PureWindowsPath

from tectum import Box, ClipLabels, Dataset, Sample, Truth, UsageError, read_number, read_table
from tectum.nodes.datasets.files import Size

KINDS = ("incident", "busy", "empty", "quiet")
COLUMNS = {
    "clips.csv": ("file", "kind"),
    "incidents.csv": ("clip", "start", "end"),
    "sightings.csv": ("clip", "time", "x0", "y0", "x1", "y1"),
}


def read(folder: Path) -> Dataset | None:
    """clips.csv or incidents.csv, or both; and sightings.csv, if there are any."""
    clips = folder / "clips.csv"
    incidents = folder / "incidents.csv"
    is_laid_out = incidents.is_file() and (clips.is_file() or (folder / "clips").is_dir())
    if not (is_laid_out or _has_header(clips) or _has_header(incidents)):
        return None
    kinds = (
        _kinds(clips) if clips.is_file() else {_key(r[0]): "incident" for _, r in _rows(incidents)}
    )
    spans = _incidents(incidents, kinds)
    sightings = _sightings(folder / "sightings.csv", kinds)
    table = incidents if incidents.is_file() else clips
    samples = []
    for name, kind in kinds.items():
        if kind == "incident" and not spans[name]:
            raise UsageError(f'{clips}: "{name}" has an incident, but no row in incidents.csv.')
        labels = ClipLabels(kind, tuple(spans[name]), tuple(sightings[name]))
        samples.append(Sample(folder / name, partial(_truth, labels), table))
    return Dataset(samples)


def _truth(labels: ClipLabels, size: Size) -> Iterator[Truth]:
    return repeat(Truth(clip=labels))


def _has_header(file: Path) -> bool:
    with suppress(UsageError):
        return file.is_file() and read_table(file, COLUMNS[file.name]) is not None
    return False


def _rows(file: Path) -> Iterator[tuple[str, list[str]]]:
    rows = read_table(file, COLUMNS[file.name]) if file.is_file() else iter(())
    if rows is None:
        raise UsageError(f"{file} needs a header row with {','.join(COLUMNS[file.name])}.")
    return rows


def _key(name: str) -> str:
    """One table may give a clip's suffix, and another not."""
    return re.sub(r"\.[a-z][a-z0-9]{1,4}$", "", PureWindowsPath(name).name.casefold())


def _kinds(file: Path) -> dict[str, str]:
    kinds: dict[str, str] = {}
    for where, (name, kind) in _rows(file):
        if kind.lower() not in KINDS:
            raise UsageError(f'{where}: the kind "{kind}" is none of {", ".join(KINDS)}.')
        if kinds.setdefault(_key(name), kind.lower()) != kind.lower():
            raise UsageError(f'{where}: "{name}" is listed twice, with two kinds.')
    return kinds


def _numbers(file: Path, kinds: dict[str, str]) -> Iterator[tuple[str, str, Sequence[float]]]:
    """Each row's place, clip and numbers."""
    for where, (name, *cells) in _rows(file):
        if _key(name) not in kinds:
            raise UsageError(f'{where}: the clip "{name}" is not in clips.csv.')
        yield where, _key(name), [read_number(cell, where) for cell in cells]


def _incidents(file: Path, kinds: dict[str, str]) -> dict[str, list[tuple[float, float]]]:
    spans = defaultdict(list)
    for where, name, (start, end) in _numbers(file, kinds):
        if not 0 <= start <= end:
            raise UsageError(f"{where}: {start:g} to {end:g} is not a span of seconds.")
        if kinds[name] != "incident":
            raise UsageError(f'{where}: "{name}" has an incident, but its kind is {kinds[name]}.')
        spans[name].append((start, end))
    return spans


def _sightings(file: Path, kinds: dict[str, str]) -> dict[str, list[tuple[float, Box]]]:
    sightings = defaultdict(list)
    for where, name, (time, x0, y0, x1, y1) in _numbers(file, kinds):
        if not (-1 < x0 < x1 < 2 and -1 < y0 < y1 < 2):  # a box may reach past the frame
            raise UsageError(f"{where}: a box is x0,y0,x1,y1, as fractions of the frame.")
        sightings[name].append((time, (x0, y0, x1, y1)))
    return sightings
