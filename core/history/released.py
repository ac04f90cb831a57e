"""Takes over the events of an output folder that release 0.1.0 wrote, which had no catalogue."""

import json
from contextlib import suppress
from pathlib import Path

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


def remove_released(catalogue: Catalogue, entry: Entry) -> set[str]:
    """Drop that release's entry for footage that has been scanned again. Gives its files."""
    files: set[str] = set()
    for old in catalogue.with_prefix(UNHASHED):
        given = Path(old.record.path)
        parts = [part for part in given.parts if part != ".."]
        same_path = list(entry.path.parts[-len(parts) :]) == parts
        grown = old.record.frames <= entry.record.frames and old.record.width == entry.record.width
        if same_path and grown:
            files |= {*old.record.files, *catalogue.pictures(old)}
            catalogue.remove(old)
    return files


def _add(catalogue: Catalogue, folder: OutputFolder, record: Record) -> None:
    events = record.events
    record.events = []
    for number, event in enumerate(events):
        event["clip"] = f"{record.folder}/clip-{number}.mp4"
    path = Path(record.path)
    entry = Entry(record, Identity(UNHASHED + record.name), path.absolute(), label=path.stem)
    entry.observed = Made("", folder.sizes(record.files))
    catalogue.save(entry)
    catalogue.replace_events(entry, events)
