"""The life of one input: open, step, close, keep. `run`, `load` and `compare` all go through it."""

from collections import ChainMap, deque
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import repeat, tee, zip_longest
from typing import Any, NamedTuple, Self, TypeAlias

from tectum.errors import InputError
from tectum.graph.flat import FlatGraph, Wire
from tectum.media.footage import Footage, Frame
from tectum.media.on_demand import FramesOnDemand
from tectum.media.pipes import ahead
from tectum.runner.caching import keeper_for
from tectum.runner.feeding import Feeding, feed_frames, supplier, with_last_marked
from tectum.runner.keeping import Keeper, Stretch
from tectum.runner.session import Moment, Pass, Session
from tectum.runner.source import Source
from tectum.store.folder import Store
from tectum.values.arrays import Image, ImageOptions
from tectum.values.kinds import CAVEATS, CLOCK, REPLAYABLE, TRUTH
from tectum.values.truth import Truth

#: Told the share of an input that is done.
Progress: TypeAlias = Callable[[float], None]

BUFFER_BYTES = 40_000_000  # of frames decoded ahead
PAGE_SIZE = 480  # the longest side of a picture that is fit for a page
LEARNING_SHARE = 0.9  # of the progress bar, for the first of two passes
CAVEAT = "caveats: "  # starts the names of the report's caveats among the wanted values


class _Lane(NamedTuple):
    """One session's part in a pass."""

    session: Session
    keeper: Keeper
    current: Pass

    @property
    def decodes(self) -> bool:
        """Once the pass has begun: whether it needs more than the stored values."""
        feeds = self.current.scheduler.feeds
        return not self.keeper.stored or any(feed.kind not in REPLAYABLE for feed in feeds)


class Playback:
    """Plays an opened input through one or more sessions, which share each decode.

    Use it in a `with` block, step through `play`, and then `keep` each session if all went well.
    """

    def __init__(
        self,
        source: Source,
        sessions: Sequence[Session],
        store: Store | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.footage = source.footage
        #: The end-of-input values, once `play` has ended.
        self.results: dict[str, Any] = {}
        self._source = source
        self._sessions = sessions
        self._store = store
        self._progress = progress
        self._unread: Footage | None = source.footage
        self._first: Frame | None = None
        self._frames = FramesOnDemand(source.reopen)
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        self._stack.callback(self.footage.close)
        self._stack.callback(self._frames.close)
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def picture(self) -> Image:
        """The first frame that was played, at a size fit for a page."""
        assert self._first is not None
        return self._first.render(ImageOptions(size=PAGE_SIZE).fit(self.footage.size), False)

    def stretch(self) -> Stretch:
        """Where the kept values of the last session are stored, once `play` has ended."""
        return self._keeper.stretch()

    def play(
        self, *wanted: Mapping[str, Wire], frozen: bool = False, causal: bool = False
    ) -> Iterator[Moment]:
        """Every frame's values, given what is wanted of each session.

        With `frozen`, the input is not learned. With `causal`, the values of a frame are given as
        it is read, and only the end-of-input values are made in hindsight.
        """
        learning, judging = [], []
        for session, own in zip(self._sessions, wanted, strict=True):
            passes = session.open(own, frozen=frozen, live=self.footage.live, causal=causal)
            keeper = keeper_for(session, passes, self._source, self._store, self._stack)
            self._keeper = keeper
            learning += [_Lane(session, keeper, current) for current in passes[:-1]]
            judging.append(_Lane(session, keeper, passes[-1]))
        return self._stack.enter_context(closing(self._play(learning, judging, causal)))

    def _play(
        self, learning: list[_Lane], judging: list[_Lane], causal: bool
    ) -> Generator[Moment, None, None]:
        if not learning:
            yield from self._pass(judging, 0, 1)
        elif causal:
            yield from self._pass(learning, 0, LEARNING_SHARE)
            deque(self._pass(judging, LEARNING_SHARE, 1), maxlen=0)
        else:
            deque(self._pass(learning, 0, LEARNING_SHARE), maxlen=0)
            yield from self._pass(judging, LEARNING_SHARE, 1)
        self.results = dict(ChainMap(*(session.results for session in self._sessions)))

    def _pass(self, lanes: list[_Lane], start: float, end: float) -> Generator[Moment, None, None]:
        """All lanes in step. `start` and `end` are its shares of the progress."""
        for lane in lanes:
            lane.keeper.begin(lane.current)
        expected = self.footage.expected
        with ExitStack() as stack:
            footage, feedings = self._feedings(lanes, stack)
            plays = [
                stack.enter_context(closing(session.play(current, feeding, keeper.note)))
                for (session, keeper, current), feeding in zip(lanes, feedings, strict=True)
            ]
            for moment in plays[0] if len(plays) == 1 else map(_joined, zip_longest(*plays)):
                if self._first is None:
                    self._first = moment.frame
                    self._frames.first = moment.frame if lanes[0].decodes else None
                if self._progress and expected and not moment.clock.frame % 32:
                    self._progress(start + (end - start) * min(1, moment.clock.time / expected))
                yield moment
        for lane in lanes:
            lane.keeper.end(footage)
        self.footage.count = footage.count
        self.footage.seconds = footage.seconds
        self.footage.problem = footage.problem

    def _feedings(self, lanes: list[_Lane], stack: ExitStack) -> tuple[Footage, list[Feeding]]:
        count = sum(lane.decodes for lane in lanes)
        if not count:
            self._unread = None  # its counts are about to be those of the whole input
            return self.footage, [self._replayed(lane) for lane in lanes]
        footage = stack.enter_context(closing(self._open()))
        truths: Iterator[Truth | None] = repeat(self._unknown(lanes))
        if self._source.truths:
            truths = self._source.truths(footage)
        since = self._source.since
        frames = footage.frames_near(since) if since else footage.frames()
        if count == 1:  # `tee` would hold dozens of frames
            readers = iter([(frames, truths)])
        else:
            readers = zip(tee(frames, count), tee(truths, count), strict=True)
        feedings = [
            self._decoded(lane, footage, *next(readers), alone=count == 1)
            if lane.decodes
            else self._replayed(lane)
            for lane in lanes
        ]
        return footage, feedings

    @staticmethod
    def _unknown(lanes: list[_Lane]) -> Truth | None:
        """What stands for truth where there is none. Not every port takes None."""
        nodes = (node for lane in lanes for node in lane.session.graph.stages())
        ports = (port for node in nodes for port in node.type.contract.ports.values())
        return Truth() if any(port.kind == TRUTH and not port.optional for port in ports) else None

    def _open(self) -> Footage:
        footage, self._unread = self._unread, None
        if footage is None:
            if self._source.reopen is None:
                raise InputError("these graphs must read it twice: save it as a file first")
            footage = self._source.reopen()
        return footage

    def _decoded(
        self,
        lane: _Lane,
        footage: Footage,
        frames: Iterator[Frame],
        truths: Iterator[Truth | None],
        *,
        alone: bool,
    ) -> Feeding:
        feeds = lane.current.scheduler.feeds
        timing = lane.session.timing
        feeding = feed_frames(
            footage,
            frames,
            truths,
            timing=replace(timing, start=max(timing.start, self._source.since)),
            feeds=feeds,
            sizes=lane.session.working_sizes(feeds, footage),
            given=self._source.given,
        )
        if lane.keeper.observes and self._source.read_ahead and not footage.live:
            feeding = with_last_marked(feeding, {f.slot for f in feeds if f.kind == CLOCK})
        if alone and self._source.read_ahead and not (footage.still or footage.live):
            weight = 3 * footage.size[0] * footage.size[1]
            feeding = ahead(feeding, max(2, min(32, BUFFER_BYTES // weight)))
        return _with_stored(feeding, lane.keeper) if lane.keeper.stored else feeding

    def _replayed(self, lane: _Lane) -> Feeding:
        slots = [tap.slot for tap in lane.keeper.taps]
        supply = supplier(lane.current.scheduler.feeds, self.footage.origin)
        for clock, values in lane.keeper.rows():
            fed = None
            if values is not None:
                fed = [*zip(slots, values, strict=True), *supply(clock)]
            yield clock, self._frames.frame(clock.frame, clock.time), fed


def caveat_wires(graph: FlatGraph) -> dict[str, Wire]:
    """The graph's Caveats, under names that no output has."""
    wires = dict.fromkeys([*graph.outputs.values(), *graph.report.values()])
    found = [wire for wire in wires if graph.kind(wire) == CAVEATS]
    return {f"{CAVEAT}{number}": wire for number, wire in enumerate(found)}


def caveats_among(values: Mapping[str, Any]) -> list[str]:
    """The sentences in the values of `caveat_wires`, each once."""
    lists = (value for name, value in values.items() if name.startswith(CAVEAT))
    return list(dict.fromkeys(sentence for sentences in lists for sentence in sentences))


def _with_stored(feeding: Feeding, keeper: Keeper) -> Feeding:
    """Decoded frames, along with the values that were stored for them."""
    slots = [tap.slot for tap in keeper.taps]
    with closing(feeding):
        for stored_clock, values in keeper.rows():
            clock, frame, fed = next(feeding, (None, None, None))
            if clock is None or frame is None or clock.time != stored_clock.time:
                raise InputError("it changed while it was being read")
            if fed is not None and values is not None:
                fed += zip(slots, values, strict=True)
            yield clock, frame, fed


def _joined(moments: Sequence[Moment]) -> Moment:
    return moments[0]._replace(values=dict(ChainMap(*(moment.values for moment in moments))))
