"""The clips of the best events in the catalogue, and the one video that joins them."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from tectum.errors import InputError
from tectum.history.catalogue import Catalogue, ListedEvent
from tectum.history.locating import files_of, locate
from tectum.report.charts import timecode
from tectum.runner.folder import OutputFolder

CLIPS_AT_ONCE = 2  # each has a decoder of its own, which takes up to 60 MB at 1080p


def add_clips(folder: OutputFolder, catalogue: Catalogue, events: Iterable[ListedEvent]) -> None:
    """Unless they have been cut before. If the footage is away, an event's thumbnail stands."""
    work = {}
    for found in (found for found in events if not has_clip(folder, found)):
        parts = []
        with suppress(InputError):
            for entry, offset in files_of(catalogue, found):
                parts.append((locate(catalogue, entry), offset))
        if parts and not parts[0][0].is_picture:
            work[found.event["clip"]] = parts, found.entry.fps, found.event
    if not work:
        return
    from tectum.report.clips import cut_clip

    def cut(name: str) -> None:
        with suppress(InputError, FileNotFoundError):
            cut_clip(*work[name], folder.root / name)

    folder.claim(work)
    with ThreadPoolExecutor(CLIPS_AT_ONCE) as pool:
        list(pool.map(cut, work))


def has_clip(folder: OutputFolder, found: ListedEvent) -> bool:
    return (folder.root / str(found.event["clip"])).is_file()


def join_clips(folder: OutputFolder, events: Sequence[ListedEvent]) -> None:
    """In order of time."""
    from tectum.report.clips import write_digest

    ordered = sorted(events, key=lambda found: (found.entry.order, found.event["start"]))
    with folder.summary("digest.mp4") as draft:
        write_digest(draft, [(folder.root / one.event["clip"], _caption(one)) for one in ordered])


def _caption(found: ListedEvent) -> str:
    record, event = found.entry.record, found.event
    moment = record.moment(event["start"])
    when = f"{record.camera} {moment:%Y-%m-%d %H:%M:%S}" if moment else ""
    return " ".join([when or f"{record.name} {timecode(event['start'])}", *event["reasons"][:1]])
