"""Turns frames into the values of a graph's inputs, and decides which frames are analysed."""

import math
import warnings
from collections.abc import Callable, Collection, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import product, repeat
from typing import Any, TypeAlias

from tectum.graph.flat import FlatGraph
from tectum.graph.plan import Feed
from tectum.graph.problems import Problems
from tectum.media.footage import Footage, Frame
from tectum.values.arrays import Image, ImageOptions, Size
from tectum.values.kinds import CLOCK, IMAGE, ORIGIN, TRUTH
from tectum.values.temporal import Clock, Origin, Recording
from tectum.values.truth import Truth

#: A frame is analysed once this share of 1 / rate has passed: every 2nd at 25 a second for 10.
DUE = 0.75
MOST_HELD = 32  # frames that wait in memory to learn whether the input ends

#: Each frame, with the values to feed as (slot, value), or with None if it is skipped.
Fed: TypeAlias = tuple[Clock, Frame, list[tuple[int, Any]] | None]
Feeding: TypeAlias = Generator[Fed, None, None]


def is_video_graph(graph: FlatGraph) -> bool:
    return graph.takes(CLOCK)


def timing_of(graph: FlatGraph) -> ImageOptions:
    """Which frames are analysed. A graph's first Image input decides for all."""
    images = (ImageOptions(**n.parameters) for n, kind in graph.inputs() if kind == IMAGE)
    first = next(images, ImageOptions())
    return ImageOptions(rate=first.rate, start=first.start, end=first.end, repeat=first.repeat)


def check_timing(graph: FlatGraph) -> None:
    """Refuse options of Image inputs that cannot take effect. A stored file still opens."""
    timing = timing_of(graph)
    problems = Problems()
    images = [node for node, kind in graph.inputs() if kind == IMAGE]
    if timing.end is not None and timing.end <= timing.start:
        problems.add(images[0].places["end"], f"{images[0].path}.end must be after its start.")
    for node, option in product(images[1:], ("start", "end", "repeat")):
        if node.parameters[option] not in (getattr(timing, option), getattr(ImageOptions, option)):
            message = (
                f"{node.path}.{option} has no effect: the first Image input decides which frames "
                f"are analysed. Set {images[0].path}.{option}."
            )
            if (where := node.places[option]).is_setting:
                problems.add(where, message)
            else:
                warnings.warn(f"{where}: {message}", stacklevel=1)
    problems.raise_if_any()


def feed_frames(
    footage: Footage,
    frames: Iterator[Frame],
    truths: Iterator[Truth | None],
    *,
    timing: ImageOptions,
    feeds: Sequence[Feed],
    sizes: Mapping[int, Size],
    given: Mapping[str, Any],
) -> Feeding:
    """`sizes` has the working size of each Image input, by slot. `given` feeds inputs by name."""
    fixed = [(feed.slot, given[feed.name]) for feed in feeds if feed.name in given]
    feeds = [feed for feed in feeds if feed.name not in given]
    views = {
        feed.slot: _View(sizes[feed.slot], feed.options) for feed in feeds if feed.slot in sizes
    }
    truth_slots = [feed.slot for feed in feeds if feed.kind == TRUTH]
    supply = supplier(feeds, footage.origin)
    wait = _wait(timing)
    last = None
    recording = Recording(started=footage.started)
    if footage.still and timing.repeat > 1:
        (only,) = frames
        truths = repeat(next(truths))
        frames = (Frame(i, i / footage.rate, only.render) for i in range(timing.repeat))
    for frame, truth in zip(frames, truths, strict=False):
        if frame.time < timing.start and not footage.still:
            continue
        if timing.end is not None and frame.time >= timing.end:
            return
        dt = max(1 / footage.rate, wait) if last is None else frame.time - last
        clock = Clock(
            frame.index, frame.time, dt, footage.live, footage.size, recording, saving=footage.live
        )
        if dt < wait and not footage.still:
            yield clock, frame, None
            continue
        last = frame.time
        fed: list[tuple[int, Any]] = [(slot, view.of(frame)) for slot, view in views.items()]
        fed += zip(truth_slots, repeat(truth))
        yield clock, frame, [*fed, *supply(clock), *fixed]


def supplier(feeds: Sequence[Feed], origin: Origin) -> Callable[[Clock], list[tuple[int, Any]]]:
    """Gives, for each frame's clock, the values of the inputs that need no decoding."""
    origins = [(feed.slot, origin) for feed in feeds if feed.kind == ORIGIN]
    clock_slots = [feed.slot for feed in feeds if feed.kind == CLOCK]
    return lambda clock: [*origins, *zip(clock_slots, repeat(clock))]


def with_last_marked(feeding: Feeding, clock_slots: Collection[int]) -> Feeding:
    """Sets `Clock.last`. Each analysed frame is held back until the next one has come."""
    held: list[Fed] = []
    with closing(feeding):
        for item in feeding:
            if item[2] is not None or len(held) >= MOST_HELD:
                yield from held
                held = []
            held.append(item)
    for clock, frame, fed in held:
        if fed is not None:
            clock = replace(clock, last=True)
            fed = [(slot, clock if slot in clock_slots else value) for slot, value in fed]
        yield clock, frame, fed


class _View:
    """One Image input. With a rate below the graph's, it gives the same array until it is due."""

    def __init__(self, size: Size, options: ImageOptions) -> None:
        self._form = (size, options.color == "grey")
        self._wait = _wait(options)
        self._time = -math.inf

    def of(self, frame: Frame) -> Image:
        if frame.time - self._time >= self._wait:
            self._time, self._picture = frame.time, frame.render(*self._form)
        return self._picture


def _wait(options: ImageOptions) -> float:
    return DUE / options.rate - 1e-6 if options.rate else 0.0
