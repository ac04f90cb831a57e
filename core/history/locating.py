"""Finds the footage of an entry again, for a clip or an export."""

from contextlib import suppress
from dataclasses import replace

from tectum.errors import InputError
from tectum.history.catalogue import Catalogue, ListedEvent
from tectum.history.entry import Entry
from tectum.history.identity import Identity, begins_with, ends_in, identify, some_of
from tectum.media.inputs import Input, find_inputs
from tectum.runner.scene import checksum


def locate(catalogue: Catalogue, entry: Entry) -> Input:
    """A file that still holds what was scanned."""
    for path in (path for path in catalogue.paths_of(entry) if path.exists()):
        with suppress(OSError):
            item = find_inputs([path], video_graph=True, interval=entry.interval)[0]
            known = catalogue.identity_at(item.path, checksum(item.stamp()))
            is_unhashed = not entry.identity.size and path.is_file()
            if is_unhashed or (known and known.content == entry.identity.content):
                return replace(item, name=entry.record.name)
            if held := _held(item, entry.identity):
                return replace(held, name=entry.record.name)
    if entry.record.live:
        raise InputError(f"{entry.record.path} was a live stream, which is not recorded")
    raise InputError(f"{entry.path} is gone, or has changed: scan it where it is now")


def files_of(catalogue: Catalogue, found: ListedEvent) -> list[tuple[Entry, float]]:
    """The files that show an event and what follows it, with their offsets on its clock."""
    sequels = found.event.get("sequels", ())
    later = ((catalogue.with_content(content), offset) for content, offset in sequels)
    return [(found.entry, 0.0), *((entry, offset) for entry, offset in later if entry)]


def _held(item: Input, identity: Identity) -> Input | None:
    if not item.pictures:
        return item if begins_with(item.path, identity) else None
    first, last = ends_in(item, identity)
    if first is None or last is None:
        return None
    stretch = some_of(item, first, last + 1)
    return stretch if identify(stretch).content == identity.content else None
