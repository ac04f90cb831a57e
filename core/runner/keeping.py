"""The kept wires of one graph on one input: found in the store, or written as they are made."""

import tempfile
from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import IO, Any, NamedTuple

from tectum.graph.flat import FlatGraph, Wire
from tectum.graph.plan import Plan, Step, Tap
from tectum.graph.problems import Problems
from tectum.media.footage import Footage
from tectum.runner.fingerprints import column_of, fingerprint_nodes, layout_of
from tectum.runner.folder import OutputFolder
from tectum.runner.provenance import observing_recipes
from tectum.runner.session import Pass, Session
from tectum.runner.source import Source
from tectum.store.encoding import Codec
from tectum.store.folder import Store
from tectum.store.observations import Column, Observations, ObservationWriter
from tectum.values.kinds import REPLAYABLE
from tectum.values.temporal import Clock


class Stretch(NamedTuple):
    """The stored observations of one stretch of a file's time."""

    #: Within the store.
    file: str
    #: By the name of each kept wire: its fingerprint, and the layout of its type.
    columns: Mapping[str, Sequence[str]]
    start: float = 0.0
    end: float | None = None


def check_keepable(graph: FlatGraph) -> None:
    problems = Problems()
    for name, wire in graph.keep.items():
        try:
            Codec(graph.kind(wire).annotation)
        except (TypeError, NameError) as error:
            message = f'"{name}" ({graph.kind(wire).name}) cannot be kept: {error}.'
            problems.add(graph.nodes[wire.node].where, message)
    problems.raise_if_any()


def open_store(folder: OutputFolder, graphs: Iterable[FlatGraph], *, timed: bool = False) -> Store:
    return Store(folder.observations, folder.staging, observing_recipes(graphs), timed)


class Keeper:
    """Begins each pass, so that it either writes the kept values or is fed them."""

    def __init__(
        self,
        session: Session,
        passes: Sequence[Pass],
        source: Source,
        store: Store | None,
        stack: ExitStack,
    ) -> None:
        self._session = session
        self._source = source
        self._stack = stack
        self._writer: ObservationWriter | None = None
        self._draft: Path | None = None
        #: Of the stored values, if they are in the store.
        self._path: Path | None = None
        #: The stored values, once there are any.
        self.stored: Observations | None = None
        #: The wires whose values are stored, in the order of the columns.
        self.taps: list[Tap] = []
        #: The wires that the next pass stores, in the order of `_columns`.
        self._written: list[Tap] = []
        self._store: Store | None = None
        self._fingerprints: Mapping[str, str] = {}
        self._columns: list[Column] = []
        self._prepare(passes, store)

    @property
    def observes(self) -> bool:
        """Whether the graph's own kept wires are in use."""
        return bool(self.taps)

    def _prepare(self, passes: Sequence[Pass], store: Store | None) -> None:
        """Choose the wires, and look for their values."""
        session = self._session
        source = self._source
        self.taps = [] if source.footage.live else kept_wires_in_use(session.plan, passes)
        if session.observes:
            self.taps = list(session.plan.kept)
        self._store = store if self.taps and store and source.content else None
        if len(passes) == 1 and self._store is None:
            self.taps = []  # nothing would ever read them
        elif source.reopen is None:
            self.taps += _inputs_in_use(session.plan, passes[-1], self.taps)
        if self._store:
            steps = session.plan.needed(tap.step for tap in self.taps)
            self._fingerprints = fingerprint_nodes(
                session, source, steps, self._store.recipes, passes[0].memories
            )
        self._columns = [column_of(tap, self._fingerprints) for tap in self.taps]
        self._written = self.taps
        if self._store:
            self._look_up(self._store)

    def begin(self, current: Pass) -> None:
        given = {tap.slot for tap in self.taps} if self.stored else ()
        current.begin(also=self._written, given=given)
        if self._written:
            self._scheduler = current.scheduler
            self._file = self._new_file()
            self._writer = ObservationWriter(self._file, self._columns, repeats=self.observes)
            self._stack.enter_context(closing(self._writer))

    def note(self, clock: Clock, analysed: bool) -> None:
        if self._writer:
            self._writer.add(clock, self._scheduler.read(self._written) if analysed else None)

    def rows(self) -> Generator[tuple[Clock, list[Any] | None], None, None]:
        assert self.stored is not None
        return self.stored.rows(self._source.footage)

    def end(self, footage: Footage) -> None:
        """End a pass over this footage. If that was replayed, it is told what reading it found."""
        if self.stored:
            footage.count = self.stored.header.frames
            footage.seconds = self.stored.header.seconds
            footage.problem = self.stored.header.problem
        if self._writer:
            self._finish(self._writer, footage)
            self._writer = None

    def stretch(self) -> Stretch:
        """Where the values are, once they are stored."""
        assert self._store is not None and self._path is not None
        session = self._session
        fingerprints = {
            t.slot: c.fingerprint for t, c in zip(self.taps, self._columns, strict=True)
        }
        taps = {name: session.plan.tap(wire) for name, wire in session.graph.keep.items()}
        columns = {
            name: (fingerprints[tap.slot], layout_of(tap))
            for name, tap in taps.items()
            if tap.slot in fingerprints
        }
        return Stretch(self._path.relative_to(self._store.root).as_posix(), columns)

    def _look_up(self, store: Store) -> None:
        if found := store.find(self._source.content, self._columns, self._stack):
            self._path, self.stored = found
            self._written = []
        else:
            self._look_up_some(store)
        if self.stored and store.timed:  # a comparison gives the cost of a run from nothing
            self._add_costs(self._fingerprints)

    def _look_up_some(self, store: Store) -> None:
        """A file that lacks some kept wires will do, if those follow from the ones that it has."""
        plan = self._session.plan
        for path, file in store.files(self._source.content, self._stack):
            columns = zip(self.taps, self._columns, strict=True)
            found = {tap: one for tap, one in columns if one.fingerprint in file.header.columns}
            lacking = (tap.step for tap in self.taps if tap not in found)
            feeds = plan.feeds(plan.needed(lacking, given={tap.slot for tap in found}))
            if found and all(feed.kind in REPLAYABLE for feed in feeds) and store.take(path, file):
                file.select(list(found.values()))
                self.stored = file
                self.taps = list(found)
                return

    def _add_costs(self, paths: Iterable[str]) -> None:
        """Count these nodes as having taken the time that they took when they ran."""
        assert self.stored is not None
        costs = self.stored.header.costs or {}
        for path in paths:
            self._session.stopwatch.seconds[path] += costs.get(self._fingerprints[path], 0.0)

    def _costs(self) -> dict[str, float]:
        """A node that has run only once has only its start-up to show."""
        watch = self._session.stopwatch
        return {
            fingerprint: watch.seconds[path] or watch.startup.get(path, 0.0)
            for path, fingerprint in self._fingerprints.items()
        }

    def _new_file(self) -> IO[bytes]:
        if self._store is None:
            return self._stack.enter_context(tempfile.TemporaryFile())
        self._draft = self._store.draft()
        self._stack.callback(self._draft.unlink, missing_ok=True)
        return self._stack.enter_context(self._draft.open("w+b"))

    def _finish(self, writer: ObservationWriter, footage: Footage) -> None:
        store, source = self._store, self._source
        costs = self._costs() if store and store.timed else None
        # What was read of a file that is being recorded is more than its hash stands for.
        changed = source.has_changed()
        writer.finish(footage, source.content if store and not changed else "", costs)
        if store and self._draft and (self._session.observes or not changed):
            self._file.close()
            self._path = store.add(self._draft, source.content, self._columns)
            self._file = self._stack.enter_context(self._path.open("rb"))
        self.stored = Observations(self._file, self._columns)
        self.taps = self._written
        self._written = []


def steps_of(plan: Plan, current: Pass, given: Iterable[Tap]) -> list[Step]:
    slots = {tap.slot for tap in given}
    roots = [tap.step for tap in current.wanted.values() if tap.slot not in slots]
    return plan.needed(roots + current.roots(), given=slots)


def kept_wires_in_use(plan: Plan, passes: Sequence[Pass]) -> list[Tap]:
    read: set[int] = set()
    for current in passes if plan.kept else ():
        read.update(tap.slot for tap in current.wanted.values())
        read.update(*(step.reads() for step in steps_of(plan, current, plan.kept)))
    return [tap for tap in plan.kept if tap.slot in read]


def _inputs_in_use(plan: Plan, current: Pass, kept: Sequence[Tap]) -> list[Tap]:
    """What a second pass needs of an input that cannot be read again, so it is stored too."""
    feeds = plan.feeds(steps_of(plan, current, kept))
    return [plan.tap(Wire(feed.name, "value")) for feed in feeds if feed.kind not in REPLAYABLE]
