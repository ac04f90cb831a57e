"""Turns the files, folders and addresses that a user names into a list of inputs."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from tectum.errors import InputError
from tectum.media.addresses import is_address, redacted
from tectum.media.files import stamp
from tectum.media.footage import DEFAULT_RATE, Footage
from tectum.media.ledger import OWN_FOLDER as OWN_FOLDER
from tectum.media.start_times import Named, parse_paths

PICTURES = {".jpg", ".jpeg", ".jfif", ".png", ".tif", ".tiff", ".bmp", ".webp", ".gif", ".avif"}
PICTURES |= {".ppm", ".pgm", ".pbm", ".jp2"}
VIDEOS = {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".ts", ".mts", ".m2ts", ".mpg", ".mpeg"}
VIDEOS |= {".wmv", ".asf", ".flv", ".ogv", ".3gp", ".mxf", ".dav", ".y4m", ".mjpeg", ".mjpg", ".dv"}
VIDEOS |= {".h264", ".264", ".h265", ".265", ".hevc", ".vob"}


@dataclass(frozen=True)
class Input:
    path: Path
    #: The stem of its output files, distinct within a run.
    name: str
    #: The pictures that it consists of: one, or the frames of a sequence. Empty for a video.
    pictures: tuple[Path, ...] = ()
    #: The subfolder that it was found in.
    label: str | None = None
    #: The path as the user gave it, or the address without its secrets.
    shown: str = ""
    address: str | None = field(default=None, repr=False)
    #: What its path says of its start and its camera.
    named: Named = field(default_factory=Named)
    #: For a time-lapse: the seconds from one frame to the next, whatever the file's clock says.
    interval: float | None = None

    def __str__(self) -> str:
        return self.shown or str(self.path)

    @property
    def is_picture(self) -> bool:
        return self.pictures == (self.path,)

    @property
    def bytes(self) -> int:
        return sum(file.stat().st_size for file in self.pictures or [self.path] if file.is_file())

    def stamp(self) -> list[Any]:
        return [stamp(file) for file in self.pictures or [self.path]]

    def open(self, rate: float | None = None) -> Footage:
        if self.address:
            from tectum.media.live import open_stream

            return open_stream(self.address, rate)
        footage = self._open_file(1 / self.interval if self.interval else rate)
        # The tag of a copy or an export often holds the time of copying, or local time as UTC.
        footage.started = self.named.start or footage.started
        return footage

    def _open_file(self, rate: float | None) -> Footage:
        if self.pictures:
            from tectum.media.pictures import Pictures

            return Pictures(list(self.pictures), rate or DEFAULT_RATE, still=self.is_picture)
        if not self.path.exists():
            raise InputError("there is no such file or folder")
        if self.path.is_dir():
            raise InputError("the folder holds no pictures or videos")
        if self.path.is_file() and not self.bytes:
            raise InputError("the file is empty")
        from tectum.media.video import Video

        return Video(self.path, rate, self.interval)


def find_inputs(
    given: Iterable[str | PathLike[str]], *, video_graph: bool, interval: float | None = None
) -> list[Input]:
    """In order, each once. To a video graph, a folder's pictures are one sequence."""
    found: dict[Path, Input] = {}
    for entry in given:
        if is_address(fspath(entry)):
            found[Path(fspath(entry))] = _stream(fspath(entry))
            continue
        path = Path(entry)
        inside = list(_walk(path, video_graph, None, set())) if path.is_dir() else []
        for item in inside or [_file(path, video_graph, None)]:
            # Absolute paths hold on any worker, whatever its working folder.
            pictures = tuple(picture.absolute() for picture in item.pictures)
            whole = replace(
                item, path=item.path.absolute(), pictures=pictures, shown=str(item.path)
            )
            found.setdefault(item.path.parent.resolve() / item.path.name, whole)
    files = {key: item for key, item in found.items() if not item.address}
    paths = [item.pictures[0] if item.pictures else item.path for item in files.values()]
    for (key, item), named in zip(files.items(), parse_paths(paths), strict=True):
        found[key] = replace(item, named=named, interval=interval)
    return distinct_names(list(found.values()))


def _stream(address: str) -> Input:
    """Its name has the time of day, so that a new run adds to the last one's results."""
    shown = redacted(address)
    name = re.sub(r"[^\w.-]+", "_", shown.partition("://")[2]).strip("_.")[:80]
    return Input(Path(name), f"{name}_{datetime.now():%Y%m%dT%H%M%S}", shown=shown, address=address)


def _file(path: Path, video_graph: bool, label: str | None) -> Input:
    suffix = path.suffix.lower()
    is_picture = suffix in PICTURES and not (video_graph and suffix == ".gif")
    return Input(path, path.stem, (path,) if is_picture else (), label)


def _walk(folder: Path, video_graph: bool, label: str | None, seen: set[Path]) -> Iterator[Input]:
    seen.add(folder.resolve())
    try:
        entries = sorted((e for e in folder.iterdir() if e.name[0] not in ".@"), key=_natural)
    except OSError:
        yield Input(folder, folder.name)
        return
    files = [e for e in entries if e.suffix.lower() in PICTURES | VIDEOS and not e.is_dir()]
    videos = [file for file in files if file.suffix.lower() in VIDEOS]
    if video_graph and files and not videos:
        yield Input(folder, folder.resolve().name, tuple(files), label)
    else:  # beside videos, a recorder's snapshots are no sequence
        yield from (_file(file, video_graph, label) for file in (videos if video_graph else files))
    written = _written_folders(folder)
    for entry in (entry for entry in entries if entry.name not in written):
        if entry.is_dir() and entry.resolve() not in seen and not (entry / OWN_FOLDER).is_dir():
            yield from _walk(entry, video_graph, label or entry.name, seen)


def _written_folders(folder: Path) -> set[str]:
    """If this is also an output folder: the subfolders that runs have made in it."""
    return {entry.name for entry in (folder / OWN_FOLDER / "folders").glob("*")}


def _natural(path: Path) -> tuple[list[str | int], str]:
    """frame2 comes before frame10."""
    parts = re.split(r"([0-9]+)", path.stem.casefold())
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], path.name


def _shortened(name: str) -> str:
    """File systems allow 255 bytes, and writers add to a name."""
    while len(os.fsencode(name)) > 180:
        name = name[:-1]
    return name


def distinct_names(inputs: list[Input]) -> list[Input]:
    """Names that clash take in their folder's name, or else their suffix, or else a number."""
    inputs = [replace(item, name=_shortened(item.name)) for item in inputs]
    ways: list[Callable[[Input], str]] = [
        lambda item: item.name,
        lambda item: f"{item.path.absolute().parent.name}_{item.name}",
        lambda item: f"{item.name}_{item.path.suffix[1:]}",
    ]
    counts = [Counter(way(item).casefold() for item in inputs) for way in ways]
    names = [
        next(
            (n for w, c in zip(ways, counts, strict=True) if c[(n := w(item)).casefold()] == 1), ""
        )
        for item in inputs
    ]
    taken = {name for name, count in counts[0].items() if count == 1}
    result = []
    for item, name in zip(inputs, names, strict=True):
        number = 0
        while not name or (name != item.name and name.casefold() in taken):
            name = f"{item.name}_{(number := number + 1)}"
        taken.add(name.casefold())
        result.append(replace(item, name=name))
    return result
