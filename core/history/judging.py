"""The work on one camera: learn each day's files, judge them, and write the results aside."""

import tempfile
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from tectum.graph.flat import FlatGraph, Wire
from tectum.graph.memory import Memory
from tectum.graph.nodes import Rhythm
from tectum.history.checkpoints import load_state, save_state
from tectum.history.reel import Part, Reel
from tectum.media.inputs import Input
from tectum.media.writers import InputInfo
from tectum.runner.feeding import Feeding
from tectum.runner.findings import Sequels, describe_event, log_visit, logged_visits
from tectum.runner.following import EXTRA
from tectum.runner.job import failed, raise_if_fatal
from tectum.runner.keeping import kept_wires_in_use
from tectum.runner.outputs import Outputs
from tectum.runner.playback import Progress
from tectum.runner.record import Record
from tectum.runner.scene import State
from tectum.runner.session import Moment, Pass, Session
from tectum.values.kinds import OCCURRENCES, VISITS
from tectum.values.peaks import POINTS, Peaks
from tectum.values.temporal import Clock, Event, Visit

CLOSED = "closed: "  # starts the names of the values that give events or visits as they close
SEQUEL_TIME = 5.0  # seconds after an event that its clip or its export may need


class Day(NamedTuple):
    parts: list[Part]
    #: The files on either side, so that nothing is lost at midnight. Their own days judge them.
    before: Part | None
    after: Part | None
    #: Its results are outdated.
    is_due: bool
    #: The file for what is known at its end, if that is to be kept.
    checkpoint: Path | None = None

    @property
    def is_known(self) -> bool:
        """The memory held all its files from the start."""
        return not any(part.is_new for part in self.parts)


class CameraTask(NamedTuple):
    #: Stands for the camera, in the progress bar.
    input: Input
    #: What is known before the first of the days: a checkpoint, or nothing.
    start: Path | None
    days: list[Day]
    #: The start has learned the first of the days already.
    is_resumed: bool = False
    frozen: bool = False


class Judged(NamedTuple):
    #: Each file that was judged, with the folder that holds its results.
    files: list[tuple[Record, Path]]
    #: If the camera could not be judged: a record that says why.
    failure: Record | None = None
    profile: Mapping[str, float] = {}
    startup: Mapping[str, float] = {}


@dataclass
class CameraJob:
    """Everything that a worker needs. It is sent whole to other processes."""

    graph: FlatGraph
    staging: Path
    store: Path
    profile: bool = False
    outputs: Outputs = field(init=False)

    def __post_init__(self) -> None:
        self.outputs = Outputs(self.graph)
        for name, wire in self.graph.outputs.items():
            self.outputs.writer(name, series=self.graph.kind(wire) not in OCCURRENCES)

    @cached_property
    def session(self) -> Session:
        return Session(self.graph, profile=self.profile)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "session"}

    def do(self, task: CameraTask, progress: Progress) -> Judged:
        self.session.stopwatch.reset()
        files: list[tuple[Record, Path]] = []
        try:
            memories = self._memories(task)
            for number, day in enumerate(task.days):
                if not (task.frozen or (task.is_resumed and not number)):
                    self._learn(day, memories)
                if day.checkpoint:
                    save_state(day.checkpoint, State(memories, set()))
                if day.is_due:
                    for memory in memories.values():  # what it holds must not vouch for itself
                        memory.frozen = task.frozen and not day.is_known
                    files += self._judge(day, memories)
                progress((number + 1) / len(task.days))
        except Exception as error:
            raise_if_fatal(error)
            return Judged([], failed(Record(str(task.input), task.input.name), error))
        watch = self.session.stopwatch
        return Judged(files, None, dict(watch.seconds), watch.startup)

    def _memories(self, task: CameraTask) -> dict[str, Memory]:
        known = load_state(task.start).memories if task.start else {}
        memories: dict[str, Memory] = {}
        for step in self.session.plan.learners():
            memory = known.get(step.node.path, Memory()).clone(frozen=task.frozen)
            memories |= dict.fromkeys(step.paths, memory)
        return memories

    def _learn(self, day: Day, memories: dict[str, Memory]) -> None:
        current = self.session.learning_pass(memories)
        reel = Reel([part for part in day.parts if part.is_new], self.store)
        feeding = self._begin(current, reel, saving=True)
        if memories and reel.parts:
            analysed = (item for item in feeding if item[2] is not None)
            deque(self.session.play(current, analysed), maxlen=0)

    def _judge(self, day: Day, memories: dict[str, Memory]) -> list[tuple[Record, Path]]:
        graph = self.graph
        parts = [part for part in (day.before, *day.parts, day.after) if part]
        reel = Reel(parts, self.store)
        span = sum(part.record.seconds for part in day.parts) / POINTS
        sheets = {id(part): _Sheet(self, part.record, span) for part in day.parts}
        listed = {n: w for n, w in graph.outputs.items() if graph.kind(w) in OCCURRENCES}
        closing = {CLOSED + name: self._closing(wire) for name, wire in listed.items()}
        saving = None not in closing.values()
        wanted = graph.outputs | {EXTRA + name: wire for name, wire in graph.report.items()}
        wanted |= {name: wire for name, wire in closing.items() if wire}
        numbers = [name for name, w in wanted.items() if graph.kind(w) not in OCCURRENCES]
        current = self.session.judging_pass(wanted, memories)
        sorter = _Sorter(reel, sheets)
        playing = sheet = None
        with ExitStack() as stack:
            for moment in self.session.play(current, self._begin(current, reel, saving=saving)):
                if reel.current is not playing:
                    playing = reel.current
                    stack.close()
                    if sheet := sheets.get(id(playing)):
                        sheet.open(numbers, stack)
                if sheet:
                    sheet.add(moment)
                for name in listed:
                    if found := moment.values.get(CLOSED + name):
                        sorter.add(name, found)
        for name in listed:
            sorter.add(name, self.session.results.get(name, ()))
        return [one.finish(listed) for one in sheets.values()]

    def _begin(self, current: Pass, reel: Reel, *, saving: bool) -> Feeding:
        plan = self.session.plan
        used = {tap.slot for tap in kept_wires_in_use(plan, [current])}
        taps = {name: plan.tap(wire) for name, wire in self.graph.keep.items()}
        current.begin(given=used)
        return reel.feed(
            {n: t for n, t in taps.items() if t.slot in used},
            current.scheduler.feeds,
            saving=saving,
        )

    def _closing(self, wire: Wire) -> Wire | None:
        """The output of the same node that gives the same things at each frame, as they close."""
        others = (
            Wire(wire.node, name) for name in self.graph.nodes[wire.node].type.contract.outputs
        )
        alike = (one for one in (wire, *others) if self.graph.kind(one) == self.graph.kind(wire))
        return next((one for one in alike if self.session.rhythm(one) is Rhythm.FRAME), None)


class _Sheet:
    """The results of one file, as they come."""

    def __init__(self, job: CameraJob, record: Record, span: float) -> None:
        self._job = job
        self._record = replace(record, events=[], visits=0, page={})
        self._stage = Path(tempfile.mkdtemp(dir=job.staging))
        self._info = InputInfo(record.width, record.height, record.rate)
        self._size = record.width, record.height
        self._span = max(span, 1 / record.rate)
        self._peaks: dict[str, Peaks] = {}
        self._events: dict[str, list[tuple[Event, Sequels]]] = {}

    def open(self, numbers: Sequence[str], stack: ExitStack) -> None:
        self._peaks = {name: Peaks(self._span) for name in numbers}
        self._pipes = {}
        for name in (name for name in numbers if name in self._job.graph.outputs):
            self._pipes[name] = self._job.outputs.open_series(name, self._stem(name), self._info)
            stack.callback(self._pipes[name].close)
        stack.callback(self._pipes.clear)

    def add(self, moment: Moment) -> None:
        frame = moment.frame
        clock = Clock(frame.index, frame.time, moment.clock.dt)
        for name, pipe in self._pipes.items():
            pipe.put((clock, moment.values[name]))
        for name, peaks in self._peaks.items():
            peaks.add(frame.time, moment.values[name])

    def add_event(self, name: str, event: Event, sequels: Sequels) -> None:
        self._events.setdefault(name, []).append((event, sequels))

    def add_visit(self, name: str, visit: Visit) -> None:
        log_visit(visit, name, self._record, self._size, self._stage)

    def finish(self, listed: Mapping[str, Wire]) -> tuple[Record, Path]:
        record, outputs = self._record, self._job.outputs
        logged = logged_visits(record, self._stage)
        for name, wire in listed.items():
            if self._job.graph.kind(wire) == VISITS:
                visits = [Visit.from_data(data) for data in logged if data["output"] == name]
                outputs.write(name, visits, self._stem(name), self._info, in_pixels=True)
                continue
            ranked = sorted(
                self._events.get(name, ()), key=lambda one: (-one[0].score, one[0].start)
            )
            outputs.write(name, [event for event, _ in ranked], self._stem(name), self._info)
            for event, sequels in ranked:
                record.events.append(
                    describe_event(event, record, self._size, self._stage, sequels)
                )
        series = {name.removeprefix(EXTRA): peaks.points() for name, peaks in self._peaks.items()}
        record.page = {"series": series}
        return record, self._stage

    def _stem(self, name: str) -> Path:
        return self._stage / name / self._record.name


class _Sorter:
    """Lists each event and visit once, under the file in which it starts."""

    def __init__(self, reel: Reel, sheets: Mapping[int, _Sheet]) -> None:
        self._reel = reel
        self._sheets = sheets
        self._listed: set[int] = set()

    def add(self, name: str, found: Iterable[Event | Visit]) -> None:
        for one in found:
            place = self._reel.place_of(one.start)
            sheet = self._sheets.get(id(self._reel.parts[place].part))
            key = hash(
                (name, one.start, one.end, one.id if isinstance(one, Visit) else (*one.box,))
            )
            if sheet is None or key in self._listed:
                continue
            self._listed.add(key)
            if isinstance(one, Visit):
                sheet.add_visit(name, self._reel.in_own_time(one, place))
            else:
                event = self._reel.in_own_time(one, place)
                sheet.add_event(name, event, self._reel.sequels(place, event.end + SEQUEL_TIME))
