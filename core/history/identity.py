"""Knows footage by its content, and a file that has grown by its beginning."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from tectum.media.inputs import Input
from tectum.store.folder import content_hash, hash_of

PROBE_BYTES = 4096


class Identity(NamedTuple):
    #: The SHA-256 of its `size` bytes.
    content: str
    size: int = 0
    #: Checksums of its first bytes and of some in its middle; of a sequence, of its first picture.
    head: str = ""
    middle: str = ""


def identify(item: Input) -> Identity:
    if item.pictures:
        first = hash_of(item.pictures[0])
        return Identity(content_hash(item), item.bytes, first, first)
    size = item.bytes  # it may be growing now
    head = hash_of(item.path, PROBE_BYTES)
    return Identity(hash_of(item.path, size), size, head, _probe(item.path, size))


def begins_with(item: Input, earlier: Identity) -> bool:
    """Whether the file is the earlier one, with or without more bytes at its end."""
    if item.pictures or not resembles(item, earlier):
        return False
    return hash_of(item.path, earlier.size) == earlier.content


def resembles(item: Input, earlier: Identity) -> bool:
    """Whether it still holds the middle of the earlier one. A recorder may rewrite the header."""
    if item.pictures:
        return hash_of(item.pictures[0]) == earlier.middle
    return _probe(item.path, earlier.size) == earlier.middle


def _probe(path: Path, size: int) -> str:
    with path.open("rb") as file:
        file.seek(size // 2)
        return hashlib.sha256(file.read(min(PROBE_BYTES, size // 4 + 1))).hexdigest()
