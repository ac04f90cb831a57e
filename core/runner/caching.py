"""Keeps wires for a graph that keeps none itself, to save time and with no other effect."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import lru_cache

from tectum.errors import TectumError
from tectum.graph.flat import InputType, Wire
from tectum.graph.nodes import Rhythm
from tectum.graph.plan import Plan, Step, Tap
from tectum.media.footage import Footage
from tectum.runner.fingerprints import REMEMBERED, column_of, fingerprint_nodes
from tectum.runner.keeping import Keeper, steps_of
from tectum.runner.session import Pass, Session
from tectum.runner.source import Source
from tectum.store.folder import Cache, Store
from tectum.store.observations import Column
from tectum.values.kinds import ORIGIN
from tectum.values.temporal import Clock


def keeper_for(
    session: Session, passes: Sequence[Pass], source: Source, store: Store | None, stack: ExitStack
) -> Keeper:
    cached = store and store.cache and not session.plan.kept and source.content
    return (Cacher if cached else Keeper)(session, passes, source, store, stack)


class Cacher(Keeper):
    """Feeds a pass whichever stored wires spare it the most, and stores the cache's own anew."""

    @property
    def observes(self) -> bool:
        return False

    def _prepare(self, passes: Sequence[Pass], store: Store | None) -> None:
        assert store is not None and store.cache is not None
        (current,) = passes
        cache = store.cache
        self._store = cache
        self._most_bytes = cache.most_bytes
        session = self._session
        steps = steps_of(session.plan, current, ())
        self._fingerprints = fingerprint_nodes(
            session,
            self._source,
            steps,
            cache.recipes,
            current.memories,
            self._source.footage.started,
        )
        columns = _storable(session.plan, tuple(steps), tuple(self._fingerprints.items()))
        found, running = self._best_file(cache, current, columns) or ([], steps)
        worth = _taps_of(session, cache.wires).intersection(columns, _needed(current, steps))
        made = [tap for tap in columns if tap in worth and tap.step in running and tap not in found]
        #: A new file also takes over what the old one has of the cache's wires.
        self._written = [*made, *(tap for tap in found if tap in worth)] if made else []
        self._columns = [columns[tap] for tap in self._written]
        needed = _needed(current, running).union(self._written)
        self.taps = [tap for tap in found if tap in needed]
        if self.stored:
            self.stored.select([columns[tap] for tap in self.taps])
            self._add_costs(self._fingerprints.keys() - {step.node.path for step in running})

    def note(self, clock: Clock, analysed: bool) -> None:
        if self._writer is None:
            return
        with suppress(TectumError, OSError):  # a value that cannot be kept, or a full disk
            self._writer.add(clock, self._scheduler.read(self._written) if analysed else None)
            if self._file.tell() <= self._most_bytes:
                return
        self._writer.close()
        self._writer = None

    def end(self, footage: Footage) -> None:
        writer = self._writer
        self._writer = None
        super().end(footage)
        if writer is None or self._source.has_changed():
            return
        assert self._store is not None and self._draft is not None
        with suppress(OSError):
            writer.finish(footage, self._source.content, self._costs())
            self._file.close()
            if self._draft.stat().st_size <= self._most_bytes:
                self._store.add(self._draft, self._source.content, self._columns)

    def _best_file(
        self, cache: Cache, current: Pass, columns: Mapping[Tap, Column]
    ) -> tuple[list[Tap], list[Step]] | None:
        """Opens the file that leaves the fewest steps to run. Gives its wires, and those steps."""
        offers = []
        for path, file in cache.files(self._source.content, self._stack):
            if taps := [t for t, c in columns.items() if c.fingerprint in file.header.columns]:
                offers.append((steps_of(self._session.plan, current, taps), taps, path, file))
        for running, taps, path, file in sorted(offers, key=lambda offer: len(offer[0])):
            if cache.take(path, file):
                self.stored = file
                return taps, running
        return None


def _taps_of(session: Session, wires: Iterable[tuple[str, str]]) -> set[Tap]:
    return {session.plan.tap(Wire(*wire)) for wire in wires if wire[0] in session.graph.nodes}


def _needed(current: Pass, steps: Sequence[Step]) -> set[Tap]:
    """The wires that these steps read, and those that the pass gives."""
    plan = current.scheduler.plan
    read = (plan.tap(wire) for step in steps for wire in step.node.wires.values())
    return {*read, *current.wanted.values()}


@lru_cache(maxsize=REMEMBERED)
def _storable(
    plan: Plan, steps: tuple[Step, ...], fingerprints: tuple[tuple[str, str], ...]
) -> Mapping[Tap, Column]:
    """The wires whose stored values can stand in for the nodes that made them."""
    columns = {}
    known = dict(fingerprints)
    deferred = set(plan.needed(source for step in steps for source in step.lazy.values()))
    for step in (step for step in steps if step not in deferred):
        if step.rhythm is not Rhythm.FRAME or isinstance(step.node.type, InputType):
            continue
        if all(map(_is_repeatable, plan.needed([step]))):
            for output in step.method.outputs:
                tap = plan.tap(Wire(step.node.path, output))
                with suppress(TypeError, NameError):  # its type cannot be kept
                    columns[tap] = column_of(tap, known)
    return columns


def _is_repeatable(step: Step) -> bool:
    """Whether its fingerprint covers all that it depends on, and leaving it out changes nothing.

    With the Origin, a node can read files beside the input. One with a lazy port decides how
    often other nodes run.
    """
    node_type = step.node.type
    if isinstance(node_type, InputType):
        return node_type.kind != ORIGIN
    return not step.lazy
