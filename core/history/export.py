"""Copies events from the original recordings, each with a record of where it came from."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count, islice
from os import PathLike
from pathlib import Path
from typing import Any

from tectum.errors import InputError, UsageError
from tectum.history.catalogue import CATALOGUE, Catalogue, ListedEvent, open_catalogue
from tectum.history.entry import Entry
from tectum.history.locating import files_of, locate
from tectum.media.excerpt import copy_span
from tectum.media.inputs import Input
from tectum.media.ledger import EXPORT_PREFIX
from tectum.store.folder import content_hash, hash_of

PADDING = 2.0  # seconds before and after an event
LONGEST_NAME = 40  # characters of a camera's name that go into a file's


@dataclass(frozen=True)
class Exported:
    #: The record of each event that was exported. It names the video beside it.
    records: list[Path] = field(default_factory=list)
    #: Why each of the others was not.
    failures: list[str] = field(default_factory=list)


def export(
    results: str | PathLike[str], out: str | PathLike[str], events: Sequence[int] = ()
) -> Exported:
    """Do what `tectum export` does. `events` are ranks in events.csv; without any, all go."""
    if not (Path(results) / CATALOGUE).is_file():
        raise UsageError(f"{results} has no {CATALOGUE}: give the -o of a run that found events.")
    done = Exported()
    with open_catalogue(Path(results)) as catalogue:
        total = catalogue.count("events")
        if wrong := [rank for rank in events if not 1 <= rank <= total]:
            raise UsageError(f"there is no event {wrong[0]}: {results} has {total}, from 1.")
        ranked = list(islice(catalogue.events(), max(events, default=total)))
        Path(out).mkdir(parents=True, exist_ok=True)
        for rank in dict.fromkeys(events) or range(1, total + 1):
            try:
                done.records.append(_export(catalogue, ranked[rank - 1], rank, Path(out)))
            except InputError as error:
                done.failures.append(f"event {rank}: {error}")
    return done


def _export(catalogue: Catalogue, found: ListedEvent, rank: int, out: Path) -> Path:
    record, event = found.entry.record, found.event
    start, end = event["start"] - PADDING, event["end"] + PADDING
    parts: list[tuple[Entry, Input, float]] = []
    for entry, offset in files_of(catalogue, found):
        if offset < event["end"] or not parts:
            parts.append((entry, locate(catalogue, entry), offset))
        elif offset < end:
            with suppress(InputError):  # it holds only what followed
                parts.append((entry, locate(catalogue, entry), offset))
    stem = _free_stem(out, found, rank)
    excerpts = copy_span(
        [(item, max(0, start - at), end - at) for _, item, at in parts], stem, found.entry.fps
    )
    entries = {item: entry for entry, item, _ in parts}
    facts = {
        "rank": rank,
        "camera": record.camera,
        "wall_clock": record.wall_clock(event["start"]) or None,
        "wall_clock_end": record.wall_clock(event["end"]) or None,
        **{key: event[key] for key in ("start", "end", "score", "reasons")},
        "videos": [_describe_copy(excerpt.path) for excerpt in excerpts],
        "sources": [
            _describe_source(entries[item], item, *span)
            for excerpt in excerpts
            for item, *span in excerpt.parts
        ],
    }
    path = stem.with_name(f"{stem.name}.json")
    with path.open("x") as file:
        print(json.dumps(facts, indent=1), file=file)
    return path


def _free_stem(out: Path, found: ListedEvent, rank: int) -> Path:
    record = found.entry.record
    moment = record.moment(found.event["start"])
    camera = re.sub(r"[^\w-]+", "_", record.camera).strip("_")[:LONGEST_NAME]
    name = f"{EXPORT_PREFIX}{rank}_{camera}" + (f"_{moment:%Y-%m-%d_%H-%M-%S}" if moment else "")
    names = (f"{name}_({number})" if number > 1 else name for number in count(1))
    return out / next(one for one in names if not any(out.glob(f"{one}[.-]*")))


def _describe_copy(path: Path) -> dict[str, Any]:
    return {"file": path.name, "sha256": hash_of(path) if path.is_file() else None}


def _describe_source(entry: Entry, item: Input, start: float, end: float) -> dict[str, Any]:
    """The hash is that of the file as it is now, which may have grown since it was scanned."""
    return {
        "path": str(item.path),
        "sha256": content_hash(item),
        "start": round(start, 3),
        "end": round(end, 3),
        "wall_clock": entry.record.wall_clock(start) or None,
    }
