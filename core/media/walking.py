"""Finds the footage in folders, and keeps count of what it leaves out."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tectum.media.datasets import Datasets
from tectum.media.formats import NOTES, PICTURES, UNREAD_PICTURES, UNREAD_VIDEOS, VIDEOS
from tectum.media.ledger import OWN_FOLDER, REPORT_FOLDER, is_export, written_files

#: Bytes. A smaller file of an unknown kind is taken for an index or a note, and gets no warning.
LEAST_FOOTAGE = 1_000_000
#: What Tectum, tools and file servers keep for themselves, such as thumbnails and macOS's "._".
SYSTEM_PREFIXES = (OWN_FOLDER, "._", "@eaDir", ".@__thumb", ".git", ".Spotlight", ".fseventsd")

EXPORTS = "copies that `tectum export` made"

_UNREAD = UNREAD_PICTURES.keys() | UNREAD_VIDEOS.keys()
_FOOTAGE = PICTURES | VIDEOS | _UNREAD


class Found(NamedTuple):
    path: Path
    #: The subfolder that it was found in.
    label: str | None = None
    #: The pictures, if it is a folder that is read as one sequence.
    sequence: tuple[Path, ...] = ()


class Walk:
    def __init__(self, *, video_graph: bool) -> None:
        self._video_graph = video_graph
        self.datasets = Datasets()
        self._seen: set[Path] = set()
        self._written: set[Path] = set()
        self._left_out: dict[str, dict[Path, None]] = defaultdict(dict)

    def through(self, folder: Path) -> list[Found]:
        self._seen.clear()
        self._written.clear()
        return list(self._folder(folder, None))

    def warn(self) -> None:
        """Once for each kind of thing that was left out."""
        for kind, paths in self._left_out.items():
            first = next(iter(paths))
            warnings.warn(f"left out {kind}: {len(paths)}, such as {first}", stacklevel=1)

    def _folder(self, folder: Path, label: str | None) -> Iterator[Found]:
        self._seen.add(folder.resolve())
        self.datasets.look_at(folder)
        try:
            files, subfolders = self._entries(folder)
        except OSError:
            self._leave_out("folders that cannot be read", [folder])
            return
        yield from self._files(folder, files, label)
        for subfolder in subfolders:
            if is_export(subfolder):
                self._leave_out(EXPORTS, [subfolder])
            elif subfolder.resolve() not in self._seen:
                yield from self._folder(subfolder, label or subfolder.name)

    def _entries(self, folder: Path) -> tuple[list[Path], list[Path]]:
        """The user's own files and subfolders, in order."""
        if (folder / OWN_FOLDER).is_dir():
            self._written.update(folder / name for name in (REPORT_FOLDER, *written_files(folder)))
        files: list[Path] = []
        subfolders: list[Path] = []
        for entry in sorted(folder.iterdir(), key=_natural):
            if entry in self._written or entry.name.startswith(SYSTEM_PREFIXES):
                continue
            if self.datasets.ignores(entry):
                continue
            is_folder = entry.is_dir()
            if entry.name[0] not in ".@":
                (subfolders if is_folder else files).append(entry)
            elif is_folder or entry.suffix.lower() in _FOOTAGE:
                self._leave_out("hidden files and folders", [entry])
        return files, subfolders

    def _files(self, folder: Path, files: list[Path], label: str | None) -> Iterator[Found]:
        self._leave_out("large files of an unknown kind", list(filter(_may_be_footage, files)))
        exports = set(filter(is_export, files))
        self._leave_out(EXPORTS, sorted(exports))
        files = [file for file in files if file.suffix.lower() in _FOOTAGE and file not in exports]
        pictures = [file for file in files if file.suffix.lower() in PICTURES]
        if self._video_graph and pictures:
            files = [file for file in files if file.suffix.lower() not in PICTURES]
            if any(file.suffix.lower() in VIDEOS for file in files):
                self._leave_out("pictures beside videos, as snapshots", pictures)
            else:
                yield Found(folder, label, tuple(pictures))
        yield from (Found(file, label) for file in files)

    def _leave_out(self, kind: str, paths: list[Path]) -> None:
        for path in paths:
            self._left_out[kind][path] = None


def _may_be_footage(file: Path) -> bool:
    suffix = file.suffix.lower()
    is_known = suffix in _FOOTAGE or suffix in NOTES
    return not is_known and file.is_file() and file.stat().st_size >= LEAST_FOOTAGE


def _natural(path: Path) -> tuple[list[str | int], str]:
    """frame2 comes before frame10."""
    parts = re.split(r"([0-9]+)", path.stem.casefold())
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], path.name
