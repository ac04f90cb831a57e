"""Makes a folder of results into a graph that gives them."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from os import PathLike, fspath
from pathlib import Path

import numpy as np

from tectum.errors import TectumError, UsageError
from tectum.graph.builder import Graph
from tectum.graph.declaration import is_file_name
from tectum.graph.flat import FlatGraph
from tectum.graph.kinds import Kind, kind_of
from tectum.graph.registry import registry
from tectum.graph.resolve import GraphLike, resolve
from tectum.media.formats import VIDEOS
from tectum.results import nodes, reading
from tectum.results.finding import listing
from tectum.runner.feeding import is_video_graph, timing_of
from tectum.values.geometry import Tracks
from tectum.values.kinds import EVENTS, FLOAT, IMAGE, MAP, MASK, VISITS

TRACKS = kind_of(Tracks)
#: By type, what such results are called, which is also their node's name.
NAMES = {
    MAP: "maps",
    MASK: "masks",
    FLOAT: "scores",
    TRACKS: "tracks",
    EVENTS: "events",
    VISITS: "visits",
}
#: How many files, and frames of each, are looked at to tell what a folder holds.
FILES_TRIED = 8
FRAMES_TRIED = 50
#: A mask has few pixels that are neither black nor white, even if it was saved with loss.
MOST_GREY = 0.05


def results_folder(given: GraphLike) -> Path | None:
    """A graph's name stays a graph, though a folder may have that name too."""
    if not isinstance(given, str | PathLike) or not Path(given).is_dir():
        return None
    if isinstance(given, str) and not is_file_name(given):
        with suppress(UsageError):
            registry.graph(given)
            return None
    return Path(fspath(given))


def results_graph(folder: Path, rivals: Sequence[FlatGraph]) -> FlatGraph:
    """It gives those of the rivals' types of output that the folder holds, on the same frames."""
    root = folder.resolve()
    wanted = [kind for kind in NAMES if any(kind in rival.output_kinds() for rival in rivals)]
    held = _written_by_a_run(root)
    if held is None:
        held = {kind: _home(root, kind) for kind in _by_content(root, wanted)}
    if not (sources := {kind: held[kind] for kind in wanted if kind in held}):
        what = " or ".join(NAMES[kind] for kind in wanted) or "results"
        raise UsageError(f"{folder} holds no {what} that can be compared with those of the graph.")
    graph = Graph(f"The results in {folder}.")
    timing = timing_of(rivals[0])
    graph.input("image", IMAGE.label, start=timing.start, end=timing.end, repeat=timing.repeat)
    for kind, source in sources.items():
        name = NAMES[kind]
        is_moving = any(map(is_video_graph, rivals)) or listing(source).having(VIDEOS)
        use = "results.map" if kind == MAP and not is_moving else f"results.{name}"
        is_counted = use in ("results.maps", "results.masks", "results.scores")
        whole = {"whole": True} if is_counted and timing.end is None else {}
        graph.output(**{name: graph.add(name, use, None, folder=source, **whole)})
    return resolve(graph)


def _written_by_a_run(folder: Path) -> dict[Kind, Path] | None:
    """The first output of each type, if this is a run's output folder or one of its subfolders."""
    for root in folder, folder.parent:
        with suppress(OSError, ValueError, LookupError, TypeError):
            graph = resolve(json.loads((root / "run.json").read_bytes())["graph"])
            homes = [(graph.kind(wire), root / name) for name, wire in graph.outputs.items()]
            held = {k: home for k, home in homes[::-1] if home.is_dir() and folder in (root, home)}
            if held.keys() & NAMES.keys():
                return held
    return None


def _home(folder: Path, kind: Kind) -> Path:
    """Two types of result with one suffix, as events and visits, need a subfolder each."""
    subfolders = filter(Path.is_dir, folder.glob("[!.]*")) if kind in (EVENTS, VISITS) else ()
    homes = [home for home in subfolders if kind in _by_content(home, [kind])]
    return homes[0] if len(homes) == 1 else folder


def _by_content(folder: Path, wanted: Collection[Kind]) -> Iterator[Kind]:
    def holds(suffixes: Collection[str], test: Callable[[Path], object]) -> bool:
        files = listing(folder).having(suffixes)
        # Many clips have no events, so a few of those lists would not tell.
        step = 1 if suffixes == nodes.LISTS else 1 + len(files) // FILES_TRIED
        for file in files[::step]:
            with suppress(TectumError, OSError):
                if test(file):
                    return True
        return False

    pictures = nodes.STILLS | VIDEOS
    if holds(pictures, lambda file: next(reading.read_frames(file)).size):
        is_map = MASK not in wanted or (MAP in wanted and holds(pictures, _has_shades))
        yield MAP if is_map else MASK
    if holds(nodes.SCORES, reading.read_scores):
        yield FLOAT
    if holds(nodes.TRACKS, reading.read_tracks):
        yield TRACKS
    if holds(nodes.LISTS, reading.read_events):
        yield EVENTS
    if holds(nodes.LISTS, reading.read_visits):
        yield VISITS


def _has_shades(file: Path) -> bool:
    for frame in islice(reading.read_frames(file), FRAMES_TRIED):
        values = frame / (np.abs(frame).max() or 1)
        grey = (np.abs(values) > 0.1) & (values < 0.9)
        if grey.sum() > MOST_GREY * np.count_nonzero(np.abs(values) > 0.1):
            return True
    return False
