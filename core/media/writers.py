"""How each type of value is saved."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, TextIO, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from tectum.errors import UsageError
from tectum.graph.kinds import Kind, kind_of
from tectum.graph.registry import registry
from tectum.media.files import write_csv
from tectum.values.arrays import Image, Map, Maps, Mask
from tectum.values.geometry import Boxes, Tracks
from tectum.values.layers import Layers
from tectum.values.regions import Regions
from tectum.values.temporal import Caveats, Clock, Curve, Events, Visits

Series: TypeAlias = Iterable[tuple[Clock, Any]]

_LIST_END = b"\n]\n"


@dataclass(frozen=True)
class InputInfo:
    """What a writer knows of the input that its values come from."""

    width: int
    height: int
    rate: float
    #: The first frame, at a size fit for a page. None for a value of the whole run.
    picture: Callable[[], Image] | None = None


@dataclass(frozen=True)
class Writer:
    """Saves values of one type, given in the input's pixels, by `write(path, value, info)`.

    With `series`, `value` is an iterable of (Clock, value), one a frame, to be read as it comes.
    Files that a writer puts beside `path` are kept too.
    """

    type: Any
    suffix: str
    write: Callable[[Path, Any, InputInfo], None]
    series: bool = False


def find_writer(kind: Kind, *, series: bool) -> Writer:
    """A series writer serves for a single value too."""
    fitting = [w for w in (*registry.writers(), *BUILT_IN) if kind_of(w.type) == kind]
    for writer in sorted(fitting, key=lambda writer: writer.series):
        if writer.series or not series:
            return writer
    when = " at every frame of a video" if fitting else ""
    raise UsageError(
        f"nothing can write a value of the type {kind.name}{when}. A plugin gives a tectum.Writer "
        "for it from a function `tectum_writers`, marked with @tectum.hook."
    )


def write_picture(path: Path, pixels: NDArray[Any]) -> None:
    """PNG or JPEG, by the suffix."""
    ordered = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels
    path.write_bytes(cv2.imencode(path.suffix, ordered)[1].tobytes())


def _pixels(value: NDArray[Any], dtype: type[np.unsignedinteger[Any]]) -> NDArray[Any]:
    if value.dtype == np.float32:
        depth = cv2.CV_8U if dtype is np.uint8 else cv2.CV_16U
        return cv2.addWeighted(value, np.iinfo(dtype).max, value, 0, 0, dtype=depth)
    return value.view(np.uint8) * np.uint8(255) if value.dtype == bool else value


def _picture(path: Path, value: NDArray[Any], info: InputInfo) -> None:
    write_picture(path, _pixels(value, np.uint16))


def _pictures(path: Path, maps: Maps, info: InputInfo) -> None:
    if isinstance(maps, Layers):
        np.savez(path.with_suffix(".npz"), allow_pickle=False, **maps.stacks)
        return
    for name, value in maps.items():
        part = re.sub(r"[^\w.-]", "_", name)
        _picture(path.with_stem(f"{path.stem}.{part}"), value, info)


def _video(path: Path, series: Series, info: InputInfo) -> None:
    from tectum.media.encoder import Encoder

    frames = iter(series)
    if (first := next(frames, None)) is None:
        return
    with Encoder(path, first[1].shape[1::-1], info.rate, grey=first[1].ndim == 2) as video:
        for clock, value in chain([first], frames):
            video.add(_pixels(value, np.uint8), clock.time)


def _videos(path: Path, series: Series, info: InputInfo) -> None:
    _video(path, ((clock, _side_by_side(maps)) for clock, maps in series), info)


def _side_by_side(maps: Maps) -> Map:
    if isinstance(maps, Layers):
        raise UsageError("a network's layers cannot be saved as a video: fuse them first.")
    return np.hstack(list(maps.values()))


def _numbers(path: Path, series: Series, info: InputInfo) -> None:
    rows = ((clock.frame, round(clock.time, 6), float(f"{value:.7g}")) for clock, value in series)
    write_csv(path, ["frame", "time", "value"], rows)


def _curve(path: Path, curve: Curve, info: InputInfo) -> None:
    write_csv(path, ["time", "value"], np.c_[curve.times, curve.values].round(6).tolist())


def _mot_lines(
    frame: int, ids: Iterable[int], boxes: Any, scores: Iterable[float], labels: Sequence[str] = ()
) -> Iterator[str]:
    """A label is an eleventh cell, which MOTChallenge does not have."""
    ends = ["," + re.sub(r"\W+", "_", label) for label in labels] or [""] * len(boxes)
    rows = zip(ids, boxes.tolist(), scores, ends, strict=True)
    for identity, (x0, y0, x1, y1), score, end in rows:
        box = f"{x0:.2f},{y0:.2f},{x1 - x0:.2f},{y1 - y0:.2f}"
        yield f"{frame + 1},{identity},{box},{score:.4g},-1,-1,-1{end}\n"


def _tracks(path: Path, series: Series, info: InputInfo) -> None:
    with path.open("w") as file:
        for clock, found in series:
            file.writelines(_mot_lines(clock.frame, found.ids, found.boxes, [1] * len(found)))


def _boxes(path: Path, series: Series, info: InputInfo) -> None:
    with path.open("w", encoding="utf-8") as file:
        for clock, found in series:
            ids = [-1] * len(found)
            file.writelines(_mot_lines(clock.frame, ids, found.boxes, found.scores, found.labels))


def _occurrences(path: Path, series: Series, info: InputInfo) -> None:
    write_list(path, [item.to_data() for _, items in series for item in items])


def _caveats(path: Path, caveats: Caveats, info: InputInfo) -> None:
    write_list(path, list(caveats))


def _regions(path: Path, regions: Regions, info: InputInfo) -> None:
    write_list(path, [region.to_data() for region in regions.items])
    _picture(path.with_suffix(".png"), regions.mask, info)


def _moving_regions(path: Path, series: Series, info: InputInfo) -> None:
    def masks(file: TextIO) -> Series:
        for clock, regions in series:
            found = [region.to_data() for region in regions.items]
            print(
                json.dumps({"frame": clock.frame, "time": clock.time, "regions": found}), file=file
            )
            yield clock, regions.mask

    with path.open("w") as file:
        _video(path.with_suffix(".mkv"), masks(file), info)


def write_list(path: Path, items: list[Any]) -> None:
    path.write_bytes(b"[" + b",".join(map(_list_line, items)) + _LIST_END)


def append_to_list(path: Path, item: Any) -> None:
    """Add to a file of `write_list` in one small write, which leaves it valid JSON."""
    with path.open("r+b") as file:
        is_empty = file.seek(-len(_LIST_END), os.SEEK_END) == len(b"[")
        file.write((b"" if is_empty else b",") + _list_line(item) + _LIST_END)


def _list_line(item: Any) -> bytes:
    return f"\n {json.dumps(item)}".encode()


BUILT_IN = [
    Writer(Regions, ".json", _regions),
    Writer(Regions, ".jsonl", _moving_regions, series=True),
    *(Writer(kind, ".png", _picture) for kind in (Image, Map, Mask)),
    *(Writer(kind, ".mkv", _video, series=True) for kind in (Image, Map, Mask)),
    Writer(Maps, ".png", _pictures),
    Writer(Maps, ".mkv", _videos, series=True),
    *(Writer(kind, ".csv", _numbers, series=True) for kind in (float, int, bool)),
    Writer(Curve, ".csv", _curve),
    Writer(Tracks, ".txt", _tracks, series=True),
    Writer(Boxes, ".txt", _boxes, series=True),
    *(Writer(kind, ".json", _occurrences, series=True) for kind in (Events, Visits)),
    Writer(Caveats, ".json", _caveats),
]
