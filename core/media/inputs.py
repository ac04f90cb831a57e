"""Turns the files, folders and addresses that a user names into a list of inputs."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from tectum.errors import InputError
from tectum.media.addresses import is_address, redacted, refuse_address
from tectum.media.datasets import Sample
from tectum.media.files import stamp
from tectum.media.footage import DEFAULT_RATE, Footage
from tectum.media.formats import CAMERA_RAW, UNREAD_PICTURES, unread_message
from tectum.media.formats import PICTURES as PICTURES
from tectum.media.formats import VIDEOS as VIDEOS
from tectum.media.ledger import OWN_FOLDER as OWN_FOLDER
from tectum.media.start_times import Named, parse_paths, times_of
from tectum.media.walking import Found, Walk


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
    #: What its data set says of it.
    sample: Sample | None = field(default=None, compare=False)

    def __str__(self) -> str:
        return self.shown or str(self.path)

    @property
    def is_picture(self) -> bool:
        return self.pictures == (self.path,)

    @property
    def own_name(self) -> str:
        """Its name if no other input shared it."""
        if self.sample and self.sample.name:
            return self.sample.name
        return self.path.resolve().name if self.pictures and not self.is_picture else self.path.stem

    @property
    def bytes(self) -> int:
        return sum(file.stat().st_size for file in self.pictures or [self.path] if file.is_file())

    def stamp(self) -> list[Any]:
        return [stamp(file) for file in self.pictures or [self.path]] + self.sidecar_stamps()

    def sidecar_stamps(self) -> list[Any]:
        return [stamp(file) for file in self.sample.sidecars] if self.sample else []

    def open(self, rate: float | None = None) -> Footage:
        footage = self._open(rate or (self.sample.rate if self.sample else None))
        footage.name = self.name
        footage.path = str(self)
        footage.file = None if self.address else self.path
        return footage

    def _open(self, rate: float | None) -> Footage:
        if self.address:
            from tectum.media.live import open_stream

            return open_stream(self.address, rate)
        suffix = self.path.suffix.lower() if self.path.is_file() else ""
        if suffix in CAMERA_RAW:  # it may open as a TIFF, but gives only its thumbnail
            raise InputError(unread_message(suffix))
        try:
            footage = self._open_file(1 / self.interval if self.interval else rate)
        except InputError as error:
            raise InputError(unread_message(suffix) or str(error)) from error.__cause__
        # The tag of a copy or an export often holds the time of copying, or local time as UTC.
        footage.started = self.named.start or footage.started
        return footage

    def _open_file(self, rate: float | None) -> Footage:
        if self.pictures:
            from tectum.media.pictures import Pictures

            times = None if rate else times_of(self.pictures)
            rate = rate or DEFAULT_RATE
            return Pictures(list(self.pictures), rate, still=self.is_picture, times=times)
        if not self.path.exists():
            raise InputError("there is no such file or folder")
        if self.path.is_dir() and not os.access(self.path, os.R_OK | os.X_OK):
            raise InputError("the folder cannot be read")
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
    walk = Walk(video_graph=video_graph)
    for entry in given:
        if is_address(fspath(entry)):
            found[Path(fspath(entry))] = _stream(fspath(entry))
            continue
        refuse_address(fspath(entry), "an input")
        path = Path(entry)
        walk.datasets.look_above(path)
        inside = walk.through(path) if path.is_dir() else []
        for item in (_input(each, video_graph) for each in inside or [Found(path)]):
            # Absolute paths hold on any worker, whatever its working folder.
            pictures = tuple(picture.absolute() for picture in item.pictures)
            whole = replace(
                item, path=item.path.absolute(), pictures=pictures, shown=str(item.path)
            )
            if sample := walk.datasets.sample(item.path):
                whole = replace(whole, name=sample.name or item.name, sample=sample)
            found.setdefault(item.path.parent.resolve() / item.path.name, whole)
    walk.warn()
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


def _input(found: Found, video_graph: bool) -> Input:
    path, label, sequence = found
    if sequence:
        return Input(path, path.resolve().name, sequence, label)
    suffix = path.suffix.lower()
    is_animation = video_graph and suffix == ".gif"
    is_picture = (suffix in PICTURES or suffix in UNREAD_PICTURES) and not is_animation
    return Input(path, path.stem, (path,) if is_picture else (), label)


def _shortened(name: str) -> str:
    """File systems allow 255 bytes, and writers add to a name."""
    while len(os.fsencode(name)) > 180:
        name = name[:-1]
    return name


def distinct_names(inputs: list[Input]) -> list[Input]:
    """Names that clash take in a folder's name, or else their suffix, or else a number."""
    inputs = [replace(item, name=_shortened(item.name)) for item in inputs]
    ways: list[Callable[[Input], str]] = [
        lambda item: item.name,
        lambda item: f"{item.path.absolute().parent.name}_{item.name}",
        lambda item: f"{item.path.parent.parent.name}_{item.name}" if item.sample else item.name,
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
