"""Events and visits as plain data, with their pictures written among the report's files."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias

from tectum.runner.record import Record
from tectum.runner.scene import checksum
from tectum.values.arrays import Size
from tectum.values.temporal import Event, Visit

#: The files that go on from an event's own: the SHA-256 of each, and its start on that clock.
Sequels: TypeAlias = Sequence[tuple[str, float]]

PATH_POINTS = 100  # of an event's path, which draws the box in its clip
NAME_DIGITS = 12  # of a checksum, in the name of a picture or a clip


def describe_event(
    event: Event, record: Record, size: Size, root: Path, sequels: Sequels = ()
) -> dict[str, Any]:
    """In pixels; but its path stays in fractions of the frame, for clips of any size."""
    data = event.in_pixels(*size).to_data() | {"usual": event.usual, "wants_clip": event.clip}
    path = event.path[:: 1 + len(event.path) // PATH_POINTS] or ((event.peak, event.box),)
    data["path"] = [[round(float(value), 3) for value in (time, *box)] for time, box in path]
    data["sequels"] = list(sequels)
    # The report cuts the clip, if it is wanted. Other settings that give the same one reuse it.
    shown = checksum([data[key] for key in ("start", "end", "peak", "path", "sequels")])
    data["clip"] = f"{record.folder}/clip-{shown[:NAME_DIGITS]}.mp4"
    if event.thumbnail:
        data["thumbnail"] = _save_picture(event.thumbnail, "event", record, root)
    return data


def log_visit(visit: Visit, output: str, record: Record, size: Size, root: Path) -> dict[str, Any]:
    """Add a visit to its input's log, so that none is held in memory. Gives it as users get it."""
    data = visit.in_pixels(*size).to_data()
    crop = _save_picture(visit.crop, "visit", record, root) if visit.crop else ""
    log = visit_log(record, root)
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("a") as file:
        print(json.dumps(data | {"crop": crop, "output": output}), file=file)
    record.visits += 1
    return data


def is_clip(name: str) -> bool:
    """Or the poster of one."""
    return Path(name).name.startswith("clip-")


def poster_of(clip: str) -> str:
    return f"{clip.removesuffix('.mp4')}.jpg"


def visit_log(record: Record, root: Path) -> Path:
    return root / record.folder / "visits.jsonl"


def logged_visits(record: Record, root: Path) -> list[dict[str, Any]]:
    """In order of time."""
    if not visit_log(record, root).exists():
        return []
    with visit_log(record, root).open() as file:
        return sorted(map(json.loads, file), key=lambda visit: (visit["start"], visit["id"]))


def _save_picture(jpeg: bytes, kind: str, record: Record, root: Path) -> str:
    """It is named by its content, so a name never comes to stand for another picture."""
    name = f"{record.folder}/{kind}-{hashlib.sha256(jpeg).hexdigest()[:NAME_DIGITS]}.jpg"
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_bytes(jpeg)
    return name
