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

    def find(
        self, content: str, columns: Sequence[Column], stack: ExitStack
    ) -> tuple[Path, Observations] | None:
        """A whole file with these columns, if there is one. It stays open until `stack` closes."""
        for path in self._newest_first(content):
            # Whatever is wrong with a file, the input is just observed again.
            with suppress(Exception), ExitStack() as trial:
                found = Observations(trial.enter_context(path.open("rb")), columns)
                fits = found.header.costs is not None or not self.timed
                if fits and found.header.content == content and found.is_whole():
                    path.touch()
                    stack.push(trial.pop_all())
                    return path, found
        return None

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
