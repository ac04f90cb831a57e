"""Reads which files Tectum itself wrote."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

#: The folder in which a run keeps its own notes, inside its output folder.
OWN_FOLDER = ".tectum"
REPORT_FOLDER = "report_files"
#: In the own folder: one JSON string to a line, each a path relative to the output folder.
LEDGER = "written"
EXPORT_PREFIX = "event-"

_UNREADABLE = (OSError, ValueError, LookupError, TypeError)


def written_files(root: Path) -> set[str]:
    """Paths relative to `root`, from the ledger and from the records that 0.1.0 kept instead."""
    own = root / OWN_FOLDER
    return {name for name in (*_in_ledger(own), *_in_records(own)) if isinstance(name, str)}


def is_export(path: Path) -> bool:
    """Whether the record of an exported event beside it lists it."""
    if path.name.startswith(EXPORT_PREFIX) and path.suffix != ".json":
        for stem in (path.stem, path.stem.rpartition("-")[0]):
            with suppress(*_UNREADABLE):
                videos = json.loads(path.with_name(f"{stem}.json").read_bytes())["videos"]
                return any(video["file"] == path.name for video in videos)
    return False


def _in_ledger(own: Path) -> Iterator[object]:
    with suppress(OSError):
        for line in (own / LEDGER).read_bytes().splitlines():
            with suppress(ValueError):  # a kill may have cut a line off
                yield json.loads(line)


def _in_records(own: Path) -> Iterator[object]:
    for file in (own / "finished").glob("*.json"):
        with suppress(*_UNREADABLE):
            yield from json.loads(file.read_bytes())[2]["files"]
    with suppress(*_UNREADABLE):
        yield from json.loads((own / "summaries.json").read_bytes())
