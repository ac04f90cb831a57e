"""Graphs that come already fitted: `--train` leaves them so, and their own pictures are noticed."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from tectum.comparison.variants import Variant
from tectum.graph.flat import FlatGraph, FlatNode
from tectum.runner.provenance import files_read
from tectum.values.arrays import Image, resize, to_grey
from tectum.values.kinds import TRUTH

SIDE = 16  # a picture's hash has this many bits, squared
MOST_BITS_APART = 48  # of 256: small copies differ by up to 40, and other pictures by over 65


def picture_hash(image: Image) -> str:
    """A difference hash, which a picture keeps when it is scaled or compressed anew."""
    small = resize(to_grey(image).astype(np.float32), (SIDE, SIDE + 1))
    return np.packbits(np.diff(small) > 0).tobytes().hex()


def keep_as_shipped(graph: FlatGraph) -> None:
    """A learner that reads a file has been fitted already, so truth is kept from it."""
    for node in _fitted_nodes(graph):
        for name, port in node.type.contract.ports.items():
            if port.kind == TRUTH and port.optional:
                node.wires.pop(name, None)


def overlaps(variants: Sequence[Variant], hashes: Sequence[str]) -> Iterator[str]:
    """A sentence for each file that was fitted to some of the pictures with these hashes."""
    users: dict[Path, list[str]] = {}
    for variant in variants:
        for file in files_read(_fitted_nodes(variant.graph)):
            users.setdefault(file, []).append(variant.name)
    for file, names in users.items():
        known = [int(one, 16) for one in _fitted_to(file)]
        own = (int(one, 16) for one in hashes if known)
        if count := sum(any((a ^ b).bit_count() <= MOST_BITS_APART for b in known) for a in own):
            who = names[0] + f" and {len(names) - 1} more" * (len(names) > 1)
            yield (
                f"The network of {who} was fitted to {count} of these {len(hashes)} pictures, "
                "so its scores are too high. Score it on others, or refit it with --train."
            )


def _fitted_nodes(graph: FlatGraph) -> list[FlatNode]:
    return [n for n in graph.stages() if n.type.contract.memory and any(files_read([n]))]


def _fitted_to(file: Path) -> list[str]:
    """The hashes that the header of one of Tectum's archives lists. Other files list none."""
    with suppress(OSError, ValueError, KeyError, TypeError, BadZipFile), np.load(file) as archive:
        return list(json.loads(archive["header"].tobytes())["fitted_to"])
    return []
