"""Takes over the events of an output folder that release 0.1.0 wrote, which had no catalogue."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from tectum.history.catalogue import Catalogue
from tectum.history.entry import Entry, Made
from tectum.history.identity import Identity
from tectum.runner.folder import OutputFolder
from tectum.runner.notes import NOTES
from tectum.runner.record import Record

#: Starts what stands in place of a SHA-256, which that release did not note.
UNHASHED = "0.1.0: "


def take_over(catalogue: Catalogue, folder: OutputFolder) -> None:
    """Only an empty catalogue does, so it happens once."""
    if catalogue.entries:
        return
    with catalogue.transaction():
        for note in sorted((folder.own / NOTES).glob("*.json")):
            with suppress(OSError, ValueError, TypeError):
                record = Record(**json.loads(note.read_text())[2])
                if record.events:
                    _add(catalogue, folder, record)


def is_released(entry: Entry) -> bool:
    return entry.identity.content.startswith(UNHASHED)


def remove_released(catalogue: Catalogue, entry: Entry, *, is_learned: bool = False) -> set[str]:
    """Drop that release's results for footage that has been scanned again. Gives their files.

    A memory of that release cannot leave out footage that it has learned, and finds little in it.
    So then the old events stay, but for those that were found again.
    """
    files: set[str] = set()
    for old in (old for old in catalogue.with_prefix(UNHASHED) if _is_same(old, entry)):
        found = catalogue.events_of(entry)
        kept = [e for e in catalogue.events_of(old) if is_learned and not _overlaps(e, found)]
        before = catalogue.pictures(old)
        catalogue.replace_events(old, kept)
        files |= before - catalogue.pictures(old)
        if not kept:
            files.update(old.record.files)
            catalogue.remove(old)
    return files


def _is_same(old: Entry, entry: Entry) -> bool:
    """That release noted a path only as it was given."""
    parts = [part for part in Path(old.record.path).parts if part != ".."]
    same_path = list(entry.path.parts[-len(parts) :]) == parts
    holds_all = old.record.frames <= entry.record.frames
    return same_path and holds_all and old.record.width == entry.record.width


def _overlaps(event: dict[str, Any], others: list[dict[str, Any]]) -> bool:
    return any(one["start"] <= event["end"] and event["start"] <= one["end"] for one in others)


def _add(catalogue: Catalogue, folder: OutputFolder, record: Record) -> None:
    events = record.events
    record.events = []
    record.camera = record.name
    for number, event in enumerate(events):
        event["clip"] = f"{record.folder}/clip-{number}.mp4"
    path = Path(record.path)
    entry = Entry(record, Identity(UNHASHED + record.name), path.absolute(), label=path.stem)
    entry.observed = Made("", folder.sizes(record.files))
    catalogue.save(entry)
    catalogue.replace_events(entry, events)
