"""The folder of observations: a subfolder for each input's content, a file for each recipe."""

import hashlib
import sys
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from tectum.media.inputs import Input
from tectum.store.observations import Column, Observations

#: Files of one content. More let a user go back to earlier settings, and take more disk.
MOST_RECIPES = 4
BLOCK_BYTES = 1 << 20


def hash_of(path: Path, size: int = sys.maxsize) -> str:
    """The SHA-256 of a file, or of its first `size` bytes."""
    return next(running_hashes(path, [size]))


def running_hashes(path: Path, sizes: Iterable[int]) -> Iterator[str]:
    """The SHA-256 of a file's first bytes, for each of these rising numbers of them."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        for size in sizes:
            while block := file.read(min(size - file.tell(), BLOCK_BYTES)):
                digest.update(block)
            yield digest.hexdigest()


def content_hash(item: Input) -> str:
    """The SHA-256 of a file, or for a sequence of pictures, that of their hashes in order.

    Every byte counts, since a recorder may fill a file of fixed size in place. Hashing is far
    quicker than decoding.
    """
    hashes = [hash_of(path) for path in item.pictures or [item.path]]
    return hashes[0] if len(hashes) == 1 else hashlib.sha256("".join(hashes).encode()).hexdigest()


@dataclass(frozen=True)
class Store:
    root: Path
    #: Where files are written until they are whole. It is on the same file system.
    staging: Path
    #: By node path: a checksum of the node's type, parameters, files and code.
    recipes: dict[str, str]
    #: Only files that say what their nodes cost will do, as in a comparison.
    timed: bool = False
    #: Serves the graphs that keep no wires of their own.
    cache: "Cache | None" = None

    def find(
        self, content: str, columns: Sequence[Column], stack: ExitStack
    ) -> tuple[Path, Observations] | None:
        """A whole file with these columns, if there is one. It stays open until `stack` closes."""
        for path, found in self.files(content, stack):
            if all(column.fingerprint in found.header.columns for column in columns):
                found.select(columns)
                if self.take(path, found):
                    return path, found
        return None

    def files(self, content: str, stack: ExitStack) -> Iterator[tuple[Path, Observations]]:
        """Those of this content, the last used first. Only their headers have been checked."""
        for path in self._newest_first(content):
            try:
                found = Observations(stack.enter_context(path.open("rb")), [])
            except Exception:  # whatever is wrong with a file, the input is just observed again
                continue
            fits = found.header.costs is not None or not self.timed
            if fits and found.header.content == content:
                yield path, found

    @staticmethod
    def take(path: Path, found: Observations) -> bool:
        """Whether a file is undamaged. If so, it is noted as used."""
        with suppress(Exception):
            if found.is_whole():
                path.touch()
                return True
        return False

    def is_whole(self, name: str) -> bool:
        """Whether a file of the store is there, and undamaged."""
        with suppress(Exception), (self.root / name).open("rb") as file:
            return Observations(file, []).is_whole()
        return False

    def draft(self) -> Path:
        return self.staging / f"{uuid.uuid4().hex}.zip"

    def add(self, draft: Path, content: str, columns: Sequence[Column]) -> Path:
        """Move a finished file in, and remove those of its content that were used longest ago."""
        recipe = "".join(sorted(column.fingerprint for column in columns))
        path = self.root / content / f"{hashlib.sha256(recipe.encode()).hexdigest()[:32]}.zip"
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.replace(path)
        others = [other for other in self._newest_first(content) if other != path]
        for other in others[MOST_RECIPES - 1 :]:
            with suppress(OSError):
                other.unlink()
        return path

    def _newest_first(self, content: str) -> list[Path]:
        used = {}
        for path in (self.root / content).glob("*.zip"):
            with suppress(OSError):  # another worker may have a copy of the same input
                used[path] = path.stat().st_mtime_ns
        return sorted(used, key=used.__getitem__, reverse=True)


@dataclass(frozen=True)
class Cache(Store):
    """A store that only saves time: no result depends on what is in it."""

    #: The wires that are worth storing, as node path and output.
    wires: frozenset[tuple[str, str]] = frozenset()
    #: A file that would be larger than this is not stored.
    most_bytes: int = 0

    def trim(self, total_bytes: int) -> None:
        """Remove the files that were used longest ago, until the rest take no more than this."""
        stats = ((path.stat(), path) for path in self.root.glob("*/*.zip"))
        files = sorted(((s.st_mtime_ns, s.st_size, str(path)) for s, path in stats), reverse=True)
        for _, size, name in files:
            total_bytes -= size
            if total_bytes < 0:
                Path(name).unlink()
                with suppress(OSError):  # it still holds others
                    Path(name).parent.rmdir()
