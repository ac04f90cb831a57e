"""Finds an input's result in a folder, by its stem."""

import os
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from tectum.errors import InputError
from tectum.media.formats import PICTURES
from tectum.media.ledger import REPORT_FOLDER
from tectum.truth.names import name_key
from tectum.values.temporal import Origin

#: Stands for the suffix of a folder of pictures.
FRAMES = "/"


@dataclass
class Listing:
    """A folder's files, and its subfolders of pictures, by stem."""

    entries: dict[str, list[tuple[Path, str]]] = field(default_factory=lambda: defaultdict(list))
    changed: dict[Path, int] = field(default_factory=dict)

    def is_current(self) -> bool:
        return all(p.is_dir() and p.stat().st_mtime_ns == t for p, t in self.changed.items())

    def having(self, suffixes: Collection[str]) -> list[Path]:
        return [path for found in self.entries.values() for path, s in found if s in suffixes]


_LISTINGS: dict[Path, Listing] = {}


def listing(root: Path) -> Listing:
    """It is kept, since a node is made anew for each of thousands of inputs."""
    if root in _LISTINGS and _LISTINGS[root].is_current():
        return _LISTINGS[root]
    if not root.is_dir():
        raise InputError(f"there is no folder {root}")
    found = Listing()
    for name, subfolders, names in os.walk(root, followlinks=True):
        folder = Path(name)
        subfolders[:] = sorted(n for n in subfolders if n[0] != "." and n != REPORT_FOLDER)
        files = [folder / name for name in sorted(names) if name[0] != "."]
        found.changed[folder] = folder.stat().st_mtime_ns
        for file in files:
            found.entries[name_key(file.stem)].append((file, file.suffix.lower()))
        if any(file.suffix.lower() in PICTURES for file in files):
            found.entries[name_key(folder.name)].append((folder, FRAMES))
    _LISTINGS[root] = found
    return found


def find_result(root: Path, origin: Origin, suffixes: Collection[str]) -> Path:
    """`run` puts a folder's name before a stem that inputs share, so those are tried too."""
    entries = listing(root).entries
    path = origin.file or Path(origin.path)
    stem = path.name if path.is_dir() else path.stem

    def named(name: str) -> list[Path]:
        return [file for file, suffix in entries.get(name_key(name), ()) if suffix in suffixes]

    def is_beside(file: Path) -> bool:
        return file.parent.name in (folder.name for folder in path.parents[:3])

    def is_anothers(file: Path) -> bool:
        """It lies in a subfolder that is named after another folder of inputs."""
        is_nested = file.parent != root and not is_beside(file)
        return is_nested and (path.parent.parent / file.parent.name).is_dir()

    found = named(origin.name)
    for folder in path.parents[:2]:
        found = found or named(f"{folder.name}_{stem}")
    found = found or list(filter(is_beside, named(stem)))
    if not found and named(path.parent.name) and _is_alone(path):
        found = named(path.parent.name)
    found = list(filter(is_beside, found)) or [file for file in found if not is_anothers(file)]
    if not found:
        raise InputError(f"there is no result for it in {root}")
    if len(found) > 1:
        raise InputError(f"its result could be either of {found[0]} and {found[1]}")
    return found[0]


def _is_alone(path: Path) -> bool:
    """Whether its folder is that of one sequence, and so may give a result its name."""
    if path.is_dir():
        others = [folder for folder in path.parent.iterdir() if folder.is_dir()]
    else:
        others = list(path.parent.glob(f"*{path.suffix}"))
    return all(other == path or other.stem in ("truth", "gt", "det") for other in others)
