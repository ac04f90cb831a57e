"""One graph's nodes and memories, and the passes that they make over an input."""

import time
from collections.abc import Callable, Collection, Generator, Iterable, Mapping, Sequence
from contextlib import closing
from typing import Any, NamedTuple

from tectum.errors import InputError
from tectum.graph.flat import FlatGraph, Wire
from tectum.graph.kinds import Kind
from tectum.graph.memory import Memory
from tectum.graph.nodes import Rhythm
from tectum.graph.plan import Feed, Plan, Step, Tap
from tectum.graph.scheduler import Scheduler
from tectum.graph.stopwatch import Stopwatch
from tectum.media.footage import Footage, Frame
from tectum.runner.feeding import Feeding, is_video_graph, timing_of
from tectum.runner.scene import Scene
from tectum.values.arrays import Size
from tectum.values.kinds import IMAGE, OCCURRENCES
from tectum.values.temporal import Clock

CHECKPOINT = 120  # seconds between two saves of the memory of a live input


class Moment(NamedTuple):
    clock: Clock
    #: The per-frame values, at the working size. A skipped frame repeats the last ones.
    values: dict[str, Any]
    frame: Frame


class Pass(NamedTuple):
    """What one pass over an input is to give, and with which memories."""

    scheduler: Scheduler
    wanted: dict[str, Tap]
    memories: dict[str, Memory]
    #: The paths of the learners that will have learned this input when the pass begins.
    hindsight: Collection[str] = ()

    def begin(self, *, also: Iterable[Tap] = (), given: Collection[int] = ()) -> None:
        """Start the nodes afresh. `also` and `given` are as for `Scheduler.begin`."""
        learned = {path: self.memories[path].in_hindsight() for path in self.hindsight}
        self.scheduler.begin(self.wanted, self.memories | learned, also=also, given=given)

    def roots(self) -> list[Step]:
        """The learners that run whether or not a wanted value needs them."""
        learning = {path for path, memory in self.memories.items() if not memory.frozen}
        learning.difference_update(self.hindsight)
        return [step for step in self.scheduler.plan.learners() if step.node.path in learning]


class Session:
    def __init__(
        self,
        graph: FlatGraph,
        scene: Scene | None = None,
        *,
        profile: bool = False,
        stopwatch: Stopwatch | None = None,
        observes: bool = False,
    ) -> None:
        self.graph = graph
        #: All the kept wires are made and stored, though no wanted value may need them.
        self.observes = observes
        self.scene = scene
        self.plan = Plan(graph)
        self.video_graph = is_video_graph(graph)
        self.timing = timing_of(graph)
        self.stopwatch = stopwatch or Stopwatch()
        #: The type of each value that is wanted of the present input.
        self.kinds: dict[str, Kind] = {}
        #: Its end-of-input values, once it has been played.
        self.results: dict[str, Any] = {}
        # A learning pass has nodes of its own, or one that gathers over a run would see all twice.
        watch = self.stopwatch if profile else None
        self._judge = Scheduler(self.plan, stopwatch=watch)
        self._learner = Scheduler(self.plan, stopwatch=watch)
        self._passes: list[Pass] = []
        self._memories: dict[str, Memory] = {}

    def rhythm(self, wire: Wire) -> Rhythm:
        return self.plan.tap(wire).step.rhythm or Rhythm.RUN

    def open(
        self,
        wanted: Mapping[str, Wire],
        *,
        frozen: bool = False,
        live: bool = False,
        causal: bool = False,
    ) -> list[Pass]:
        """Plan an input: one pass, or one that learns and one that judges in hindsight.

        With `frozen`, the input is not learned. With `causal`, per-frame values come from the
        first pass.
        """
        taps = {name: self.plan.tap(wire) for name, wire in wanted.items()}
        self.kinds = {name: tap.kind for name, tap in taps.items()}
        self.results = {}
        self._memories = self.scene.borrow(frozen=frozen) if self.scene else {}
        for step in self.plan.learners() if self.scene else ():
            self._memories |= dict.fromkeys(step.paths, self._memories[step.node.path])
        self._passes = [Pass(self._judge, taps, self._memories)]
        if self.plan.kept and not live:
            early = {name: taps[name] for name, w in wanted.items() if self._is_early(w, causal)}
            late = {name: tap for name, tap in taps.items() if name not in early}
            if not causal and self._needs_pictures(late.values()):  # then do their work just once
                early = {}
                late = taps
            self._passes = self._two_passes(early, late) or self._passes
        return self._passes

    def begin(self, wanted: Mapping[str, Wire]) -> None:
        """Start the nodes with no input to play, to try them or to end the run."""
        (only,) = self.open(wanted, live=True)
        only.begin()

    def learning_pass(self, memories: dict[str, Memory]) -> Pass:
        return Pass(self._learner, {}, memories)

    def judging_pass(self, wanted: Mapping[str, Wire], memories: dict[str, Memory]) -> Pass:
        """A memory that is not frozen is taken to have learned the input already."""
        taps = {name: self.plan.tap(wire) for name, wire in wanted.items()}
        self.results = {}
        hindsight = [path for path, memory in memories.items() if not memory.frozen]
        return Pass(self._judge, taps, memories, hindsight)

    def working_sizes(self, feeds: Sequence[Feed], footage: Footage) -> dict[int, Size]:
        """By slot, for the Image inputs among these."""
        images = [feed for feed in feeds if feed.kind == IMAGE]
        if self.scene and self.video_graph:
            return {f.slot: self.scene.grid(f.name, f.options, footage.size) for f in images}
        return {feed.slot: feed.options.fit(footage.size) for feed in images}

    def play(
        self, current: Pass, feeding: Feeding, note: Callable[[Clock, bool], None] | None = None
    ) -> Generator[Moment, None, None]:
        """Run every frame of a pass that has begun, then the end of the input.

        `note` is told of each frame once it has run, and whether it was analysed.
        """
        scheduler = current.scheduler
        once = [name for name, tap in current.wanted.items() if tap.kind in OCCURRENCES]
        held: dict[str, Any] | None = None
        checkpoint = time.monotonic() + CHECKPOINT
        with closing(feeding):
            for clock, frame, fed in feeding:
                if fed is None:
                    assert held is not None
                    values = held
                else:
                    try:
                        values = scheduler.step(fed)
                    except Exception as error:
                        error.add_note(f"at frame {clock.frame}")
                        raise
                    held = values | {name: () for name in once if name in values}
                if note:
                    note(clock, fed is not None)
                if clock.live and time.monotonic() > checkpoint:
                    self._save_checkpoint()
                    checkpoint = time.monotonic() + CHECKPOINT
                yield Moment(clock, values, frame)
        if held is None:
            raise InputError("it gave no frames in the stretch of time that was asked for")
        self.results |= scheduler.end_input()

    def end_run(self) -> dict[str, Any]:
        """The values of the whole run, constants among them."""
        return {n: v for one in self._passes for n, v in one.scheduler.end_run().items()}

    def keep(self, key: str | None = None) -> None:
        """Add what the last input taught to the scene."""
        if self.scene:
            self.scene.keep(self._memories, key)

    def forget(self) -> None:
        """Start a new run."""
        self._judge.forget()
        self._learner.forget()

    def _is_early(self, wire: Wire, causal: bool) -> bool:
        """Whether a value comes from the first of two passes."""
        if self.rhythm(wire) is Rhythm.INPUT:
            return wire.node not in self.plan.judging
        return causal and self.rhythm(wire) is Rhythm.FRAME

    def _needs_pictures(self, taps: Iterable[Tap]) -> bool:
        """Whether these values need the picture even when the kept values are given."""
        kept = {tap.slot for tap in self.plan.kept}
        steps = self.plan.needed((tap.step for tap in taps if tap.slot not in kept), given=kept)
        return any(feed.kind == IMAGE for feed in self.plan.feeds(steps))

    def _two_passes(self, early: dict[str, Tap], late: dict[str, Tap]) -> list[Pass] | None:
        """None if no learner downstream of the kept wires would know more in a second pass."""
        if any(memory.frozen for memory in self._memories.values()):
            return None
        needed = set(self.plan.needed(tap.step for tap in late.values()))
        learners = [step.node.path for step in self.plan.learners() if step in needed]
        hindsight = [path for path in learners if path in self.plan.judging]
        if not hindsight:
            return None
        first = {path: Memory() for path in hindsight} | self._memories
        # Any other learner that runs again must do just as it did, so it starts as it did.
        again = (path for path in learners if path in first and path not in hindsight)
        second = {path: first[path].clone(frozen=False) for path in again}
        second |= {path: first[path] for path in hindsight}
        return [Pass(self._learner, early, first), Pass(self._judge, late, second, hindsight)]

    def _save_checkpoint(self) -> None:
        if self.scene:
            self.scene.keep({path: m.clone(frozen=m.frozen) for path, m in self._memories.items()})
            self.scene.save()
