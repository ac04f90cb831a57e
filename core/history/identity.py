"""Knows footage by its content, also when it has grown or has been cut short."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tectum.media.inputs import Input
from tectum.media.start_times import parse_paths
from tectum.store.folder import content_hash, hash_of, running_hashes

PROBE_BYTES = 4096
MARK_DIGITS = 12


class Identity(NamedTuple):
    #: The SHA-256 of its `size` bytes.
    content: str
    size: int = 0
    #: Checksums of its first bytes and of some in its middle. Of a sequence, those of its first
    #: and its last picture.
    head: str = ""
    middle: str = ""
    #: Checksums of its first 8, 16, 32 ... kB. Of a sequence, the names of those two pictures.
    marks: Sequence[str] = ()


def identify(item: Input) -> Identity:
    if item.pictures:
        first, last = item.pictures[0], item.pictures[-1]
        ends = hash_of(first), hash_of(last), [first.name, last.name]
        return Identity(content_hash(item), item.bytes, *ends)
    size = item.bytes  # it may be growing now
    doublings = [PROBE_BYTES << n for n in range(1, (size // PROBE_BYTES).bit_length())]
    *marks, content = running_hashes(item.path, [*doublings, size])
    probes = hash_of(item.path, PROBE_BYTES), _probe(item.path, size)
    return Identity(content, size, *probes, [mark[:MARK_DIGITS] for mark in marks])


def begins_with(path: Path, earlier: Identity) -> bool:
    """Whether the file is the earlier one, with or without more bytes at its end."""
    return resembles(path, earlier) and hash_of(path, earlier.size) == earlier.content


def resembles(path: Path, earlier: Identity) -> bool:
    """Whether it still holds the middle of the earlier one. A recorder may rewrite the header."""
    is_long = path.is_file() and path.stat().st_size >= earlier.size
    return is_long and _probe(path, earlier.size) == earlier.middle


def may_be_start_of(part: Identity, whole: Identity) -> bool:
    """Whether at least the first half of a shorter file is how the other began."""
    alike = part.head == whole.head and list(part.marks) == list(whole.marks[: len(part.marks)])
    return alike and 0 < part.size < whole.size


def ends_in(item: Input, earlier: Identity) -> tuple[int | None, int | None]:
    """The places in a sequence of an earlier sequence's first and last picture, if it has them."""
    places = {picture.name: place for place, picture in enumerate(item.pictures)}
    first, last = (
        places[name] if name in places and hash_of(item.pictures[places[name]]) == own else None
        for name, own in zip([*earlier.marks, "", ""], (earlier.head, earlier.middle), strict=False)
    )
    return first, last


def some_of(item: Input, start: int, stop: int | None = None) -> Input:
    """A stretch of a sequence, as an input of its own."""
    pictures = item.pictures[start:stop]
    return replace(item, pictures=pictures, named=parse_paths(pictures[:1])[0])


def _probe(path: Path, size: int) -> str:
    with path.open("rb") as file:
        file.seek(size // 2)
        return hashlib.sha256(file.read(min(PROBE_BYTES, size // 4 + 1))).hexdigest()
