"""Data sets in their own layouts, which the plugins' readers recognise."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tectum.errors import TectumError, UsageError
from tectum.graph.registry import registry
from tectum.values.arrays import Size
from tectum.values.truth import Truth

#: How many folders above a path may be the root of a data set that holds it.
DEPTH = 4


@dataclass(frozen=True)
class Sample:
    """One input of a data set: a picture, a video, or a folder of frames."""

    path: Path
    #: From the input's width and height to a Truth for each frame. None if none is published.
    truth: Callable[[Size], Iterable[Truth]] | None = None
    #: The file or folder that the truth comes from.
    truth_file: Path | None = None
    #: It is in the training split.
    training: bool = False
    #: The stem of its output files, if its own would say nothing.
    name: str = ""
    #: Frames a second, if the data set states that.
    rate: float | None = None
    #: Counts the frames that the truth covers, so that a shorter input is refused.
    length: Callable[[], int] | None = None
    #: Other files that its results depend on.
    sidecars: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Dataset:
    samples: Sequence[Sample]
    #: The files and folders in it that are no inputs, such as masks.
    ignored: Sequence[Path] = ()


def full_path(path: Path) -> Path:
    """Absolute, with links left as they are, since a part of a data set may be linked into it."""
    return Path(os.path.normpath(path.absolute()))


class Datasets:
    """Those found so far. Unless it is `strict`, one that cannot be read is only a warning."""

    def __init__(self, *, strict: bool = False) -> None:
        self._strict = strict
        self._readers = registry.readers()
        self._asked: set[Path] = set()
        self._ignored: set[Path] = set()
        self._samples: dict[Path, Sample] = {}
        self.by_root: dict[Path, Dataset] = {}

    def look_at(self, folder: Path) -> None:
        if (folder := full_path(folder)) in self._asked:
            return
        self._asked.add(folder)
        if (dataset := next(self._read(folder), None)) is not None:
            self.by_root[folder] = dataset
            self._ignored.update(dataset.ignored)
            self._samples |= {sample.path: sample for sample in dataset.samples}

    def look_above(self, path: Path) -> None:
        for folder in reversed(full_path(path).parents[:DEPTH]):
            self.look_at(folder)

    def look_below(self, path: Path) -> None:
        for folder, subfolders, _ in os.walk(full_path(path), followlinks=False):
            self.look_at(Path(folder))
            inside = [Path(folder, name) for name in sorted(subfolders) if name[0] != "."]
            for link in filter(Path.is_symlink, inside):
                self.look_at(link)
            subfolders[:] = [f.name for f in inside if not (self.sample(f) or self.ignores(f))]

    def sample(self, path: Path) -> Sample | None:
        return self._samples.get(full_path(path)) if self._samples else None

    def ignores(self, path: Path) -> bool:
        return bool(self._ignored) and full_path(path) in self._ignored

    def _read(self, folder: Path) -> Iterator[Dataset]:
        for reader in self._readers:
            try:
                if (dataset := reader(folder)) is not None:
                    yield dataset
            except OSError:  # reading the inputs says what is wrong with the folder
                continue
            except TectumError as error:
                if self._strict:
                    raise UsageError(str(error)) from error
                warnings.warn(f"{folder} is not read as a data set: {error}", stacklevel=1)
            except Exception as error:
                name = getattr(reader, "__name__", reader)
                why = f"{type(error).__name__}: {error}"
                warnings.warn(f"the reader {name} failed on {folder}: {why}", stacklevel=1)
