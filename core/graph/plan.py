"""Compiles a flat graph into steps that read and write numbered slots."""

from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import networkx as nx

from tectum.graph.flat import FlatGraph, FlatNode, InputType, Wire
from tectum.graph.kinds import Kind
from tectum.graph.nodes import Method, Rhythm
from tectum.graph.problems import Problems
from tectum.graph.wiring import dependencies

NOTHING = 0  # the slot that unwired ports read


@dataclass(eq=False)
class Step:
    """One call: a function node, or one method of a stateful node."""

    node: FlatNode
    method: Method
    rhythm: Rhythm
    outputs: range
    #: Every node that this step stands for, once identical ones are merged.
    paths: list[str]
    arguments: list[int] = field(default_factory=list)
    needs: "list[Step]" = field(default_factory=list)
    #: Argument position -> the step that makes its value, if the node asks.
    lazy: "dict[int, Step]" = field(default_factory=dict)
    feedback: "list[Feedback]" = field(default_factory=list)

    def reads(self) -> set[int]:
        """The slots of the values that it takes, now or a frame later."""
        return {*self.arguments, *(link.source.slot for link in self.feedback)}


@dataclass(frozen=True)
class Tap:
    """Where one output's value is found."""

    step: Step
    slot: int
    kind: Kind


@dataclass(frozen=True)
class Feedback:
    source: Tap
    slot: int


@dataclass(frozen=True)
class Feed:
    name: str
    kind: Kind
    options: Any
    slot: int


class Plan:
    """The steps of a graph in order, with identical nodes merged."""

    def __init__(self, flat: FlatGraph) -> None:
        self.steps: list[Step] = []
        self.size = NOTHING + 1
        self._taps: dict[tuple[str, str], Tap] = {}
        order = [flat.nodes[path] for path in nx.topological_sort(dependencies(flat))]
        #: The paths of the nodes downstream of the kept wires.
        self.judging = flat.judging()
        calls = [self._add(twins) for twins in _identical(order, self.judging)]
        problems = Problems()
        for step in calls:
            self._wire(step, problems)
        for name, wire in flat.keep.items():
            if self.tap(wire).step.rhythm > Rhythm.FRAME:
                message = f'"{name}" cannot be kept: a kept wire has a value at each frame.'
                problems.add(flat.nodes[wire.node].where, message)
        taps = {tap.slot: tap for tap in map(self.tap, flat.keep.values())}
        #: The kept wires. A constant needs no storing, nor does what the runner supplies.
        self.kept = [t for t in taps.values() if t.step.rhythm and not t.kind.supplied]
        problems.raise_if_any()

    def tap(self, wire: Wire) -> Tap:
        return self._taps[wire.node, wire.output]

    def feeds(self, steps: Iterable[Step]) -> list[Feed]:
        return [
            Feed(node.path, node.type.kind, node.type.target(**node.parameters), step.outputs[0])
            for step in steps
            if isinstance((node := step.node).type, InputType)
        ]

    def learners(self) -> list[Step]:
        """The per-frame step of each node that has a memory."""
        return [
            s for s in self.steps if s.node.type.contract.memory and s.method.name == "__call__"
        ]

    def needed(
        self, roots: Iterable[Step], *, lazily: bool = True, given: Collection[int] = ()
    ) -> list[Step]:
        """The steps that the roots need, in order; without `lazily`, only those sure to run.

        The values in the slots `given` come from elsewhere, so nothing is needed to make them.
        """
        found, waiting = set(), list(roots)
        while waiting:
            if (step := waiting.pop()) not in found:
                found.add(step)
                waiting += _sources(step, lazily, given)
        return [step for step in self.steps if step in found]

    def _add(self, twins: list[FlatNode]) -> Step:
        node, paths = twins[0], [twin.path for twin in twins]
        sources = [
            Rhythm.FRAME if w.previous else self.tap(w).step.rhythm for w in node.wires.values()
        ]
        steps: list[Step] = []
        for method in node.type.contract.methods:
            slots = range(self.size, self.size + max(len(method.outputs), 1))
            step = Step(
                node, method, max([method.rhythm, *sources]), slots, paths, needs=steps[-1:]
            )
            for slot, (name, kind) in zip(slots, method.outputs.items(), strict=False):
                self._taps |= {(path, name): Tap(step, slot, kind) for path in paths}
            self.size = slots.stop
            steps.append(step)
        self.steps += steps
        return steps[0]

    def _wire(self, step: Step, problems: Problems) -> None:
        for position, (name, port) in enumerate(step.node.type.contract.ports.items()):
            if (wire := step.node.wires.get(name)) is None:
                step.arguments.append(NOTHING)
                continue
            source = self.tap(wire)
            step.arguments.append(self.size if wire.previous else source.slot)
            if wire.previous:
                if source.step.rhythm > Rhythm.FRAME or port.lazy:
                    message = (
                        f"previous({wire.node}) needs a plain port, and a value at each frame."
                    )
                    problems.add(step.node.where, message)
                step.feedback.append(Feedback(source, self.size))
                self.size += 1
            elif port.lazy:
                step.lazy[position] = source.step
            else:
                step.needs.append(source.step)


def _sources(step: Step, lazily: bool, given: Collection[int]) -> Iterator[Step]:
    sources = [*step.needs, *(link.source.step for link in step.feedback)]
    sources += [s for s in step.lazy.values() if lazily or s.rhythm != step.rhythm]
    if not given:
        return iter(sources)
    missing = step.reads().difference(given)
    earlier_methods = (s for s in step.needs if s.node is step.node)
    return chain(earlier_methods, (s for s in sources if not missing.isdisjoint(s.outputs)))


def _comparable(value: Any) -> Hashable:
    """A default of 2 and a given 2.0 are the same parameter."""
    if isinstance(value, dict):
        return tuple((key, _comparable(item)) for key, item in value.items())
    if isinstance(value, list | tuple):
        return tuple(map(_comparable, value))
    return value if isinstance(value, Hashable) else id(value)


def _identical(order: list[FlatNode], judging: set[str]) -> list[list[FlatNode]]:
    """Group nodes with the same type, parameters and ancestry, keeping their order.

    Feedback makes ancestry circular, so all feedback starts as alike, and groups are split until
    none splits further. A learner that judges in hindsight differs from one that does not.
    """
    before = dict.fromkeys((node.path for node in order), 0)
    while True:
        now: dict[str, int] = {}
        numbers: dict[object, int] = {}
        for node in order:
            sources = tuple(
                (port, (before if wire.previous else now)[wire.node], wire.output, wire.previous)
                for port, wire in sorted(node.wires.items())
            )
            name = node.path.rpartition("|")[2] if isinstance(node.type, InputType) else ""
            hindsight = bool(node.type.contract.memory) and node.path in judging
            key = (node.type.name, name, _comparable(node.parameters), sources, hindsight)
            now[node.path] = numbers.setdefault(key, len(numbers))
        if now == before:
            break
        before = now
    groups: dict[int, list[FlatNode]] = {}
    for node in order:
        groups.setdefault(now[node.path], []).append(node)
    return list(groups.values())
