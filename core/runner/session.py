"""Plays inputs through a graph. The command line, Python and comparisons all go through here."""

import math
import time
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from itertools import repeat
from typing import Any, NamedTuple

from tectum.errors import InputError
from tectum.graph.flat import FlatGraph, Wire
from tectum.graph.memory import Memory
from tectum.graph.nodes import Rhythm
from tectum.graph.plan import Feed, Plan
from tectum.graph.scheduler import Scheduler
from tectum.media.footage import Footage, Frame
from tectum.runner.pipes import ahead
from tectum.runner.scene import Scene
from tectum.values.arrays import Image, ImageOptions, Size
from tectum.values.temporal import Clock
from tectum.values.truth import Truth

#: A frame is analysed once this share of 1 / rate has passed: every 2nd at 25 a second for 10.
DUE = 0.75
CHECKPOINT = 120  # seconds between two saves of the memory of a live input
BUFFER_BYTES = 40_000_000


class Moment(NamedTuple):
    clock: Clock
    #: The per-frame values, at the working size. A skipped frame repeats the last ones.
    values: dict[str, Any]
    frame: Frame


def is_video_graph(graph: FlatGraph) -> bool:
    return any(kind.name == "Clock" for _, kind in graph.inputs())


def takes_truth(graph: FlatGraph) -> bool:
    return any(kind.name == "Truth" for _, kind in graph.inputs())


class Session:
    def __init__(
        self, graph: FlatGraph, scene: Scene | None = None, *, profile: bool = False
    ) -> None:
        self.graph, self.scene, self.plan = graph, scene, Plan(graph)
        self.video_graph = is_video_graph(graph)
        self.scheduler = Scheduler(self.plan, profile=profile)
        #: The end-of-input values of the input that was played last.
        self.results: dict[str, Any] = {}
        self._memories: dict[str, Memory] = {}

    def rhythm(self, wire: Wire) -> Rhythm:
        return self.plan.tap(wire).step.rhythm or Rhythm.RUN

    def begin(self, wanted: Mapping[str, Wire], *, frozen: bool = False) -> None:
        """Start the nodes afresh. With `frozen`, this input is not learned."""
        self._memories = self.scene.borrow(frozen=frozen) if self.scene else {}
        for step in self.plan.learners() if self.scene else ():
            self._memories |= dict.fromkeys(step.paths, self._memories[step.node.path])
        self.scheduler.begin({n: self.plan.tap(wire) for n, wire in wanted.items()}, self._memories)
        self.results = {}

    def play(
        self,
        footage: Footage,
        truths: Iterator[Truth] | None = None,
        given: Mapping[str, Any] | None = None,
        *,
        overlap: bool = True,
    ) -> Generator[Moment, None, None]:
        """Run every frame, then the end of the input. `given` feeds inputs by name."""
        given = given or {}
        feeds = [feed for feed in self.scheduler.feeds if feed.name not in given]
        fixed = [
            (feed.slot, given[feed.name]) for feed in self.scheduler.feeds if feed.name in given
        ]
        try:
            sizes = {f.slot: self._grid(f, footage) for f in feeds if f.kind.name == "Image"}
        except BaseException:
            footage.close()
            raise
        prepared = self._prepare(footage, feeds, sizes, truths or repeat(None))
        if overlap and not footage.still and not footage.live:
            weight = 3 * footage.size[0] * footage.size[1]
            prepared = ahead(prepared, max(2, min(32, BUFFER_BYTES // weight)))
        events = [n for n, kind in self.scheduler.kinds.items() if kind.name == "Events"]
        held: dict[str, Any] | None = None
        checkpoint = time.monotonic() + CHECKPOINT
        with closing(prepared):
            for clock, frame, fed in prepared:
                if fed is None:
                    assert held is not None
                    yield Moment(clock, held, frame)
                    continue
                try:
                    values = self.scheduler.step(fed + fixed)
                except Exception as error:
                    error.add_note(f"at frame {clock.frame}")
                    raise
                held = values | {name: () for name in events if name in values}
                if footage.live and self.scene and time.monotonic() > checkpoint:
                    self.scene.keep(
                        {path: m.clone(frozen=m.frozen) for path, m in self._memories.items()}
                    )
                    self.scene.save()
                    checkpoint = time.monotonic() + CHECKPOINT
                yield Moment(clock, values, frame)
        if held is None:
            raise InputError("it gave no frames in the stretch of time that was asked for")
        self.results = self.scheduler.end_input()

    def keep(self, key: str | None = None) -> None:
        """Add what the last input taught to the scene."""
        if self.scene:
            self.scene.keep(self._memories, key)

    def _grid(self, feed: Feed, footage: Footage) -> Size:
        if self.scene and self.video_graph:
            return self.scene.grid(feed.name, feed.options, footage.size)
        size: Size = feed.options.fit(footage.size)
        return size

    def _prepare(
        self, footage: Footage, feeds: list[Feed], sizes: dict[int, Size], truths: Iterator[Any]
    ) -> Generator[tuple[Clock, Frame, list[tuple[int, Any]] | None], None, None]:
        """Each frame with the values of the inputs, or with None if it is not to be analysed."""
        timing = timing_of(self.graph)
        views = {
            feed.slot: _View(sizes[feed.slot], feed.options) for feed in feeds if feed.slot in sizes
        }
        wait, last = _wait(timing), None
        frames = footage.frames()
        if footage.still and timing.repeat > 1:
            (only,), truths = frames, repeat(next(truths))
            frames = (Frame(i, i / footage.rate, only.render) for i in range(timing.repeat))
        with closing(footage):
            for frame, truth in zip(frames, truths, strict=False):
                if frame.time < timing.start and not footage.still:
                    continue
                if timing.end is not None and frame.time >= timing.end:
                    return
                dt = max(1 / footage.rate, wait) if last is None else frame.time - last
                clock = Clock(frame.index, frame.time, dt, footage.live, footage.size)
                if dt < wait and not footage.still:
                    yield clock, frame, None
                    continue
                last, supplied = frame.time, {"Clock": clock, "Truth": truth}
                fed: list[tuple[int, Any]] = [
                    (slot, view.of(frame)) for slot, view in views.items()
                ]
                fed += [(f.slot, supplied[f.kind.name]) for f in feeds if f.kind.supplied]
                yield clock, frame, fed


class _View:
    """One Image input. With a rate below the graph's, it gives the same array until it is due."""

    def __init__(self, size: Size, options: ImageOptions) -> None:
        self._form, self._wait = (size, options.color == "grey"), _wait(options)
        self._time = -math.inf

    def of(self, frame: Frame) -> Image:
        if frame.time - self._time >= self._wait:
            self._time, self._picture = frame.time, frame.render(*self._form)
        return self._picture


def _wait(options: ImageOptions) -> float:
    return DUE / options.rate - 1e-6 if options.rate else 0.0


def timing_of(graph: FlatGraph) -> ImageOptions:
    """Which frames are analysed. A graph's first Image input decides for all."""
    images = (ImageOptions(**n.parameters) for n, kind in graph.inputs() if kind.name == "Image")
    first = next(images, ImageOptions())
    return ImageOptions(rate=first.rate, start=first.start, end=first.end, repeat=first.repeat)
