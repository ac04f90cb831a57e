"""Runs the metrics, in a plan of their own: the truth that scores can never reach a model."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tectum.comparison.variants import Variant
from tectum.errors import UsageError
from tectum.graph.builder import Graph
from tectum.graph.flat import FlatGraph
from tectum.graph.kinds import Kind
from tectum.graph.nodes import NodeType
from tectum.graph.plan import Feed, Plan, Tap
from tectum.graph.registry import registry
from tectum.graph.resolve import resolve
from tectum.graph.scheduler import Scheduler
from tectum.media.footage import Footage
from tectum.runner.delivery import deliver
from tectum.runner.feeding import is_video_graph
from tectum.values.arrays import ImageOptions, Size
from tectum.values.geometry import Tracks
from tectum.values.kinds import CLOCK, FLOAT, INT, MAP, OCCURRENCES, ORIGIN, SCORE, TRUTH
from tectum.values.scores import Score
from tectum.values.temporal import Clock
from tectum.values.truth import Truth

#: Variant index -> metric -> score.
Scores = dict[int, dict[str, Score]]


@dataclass(frozen=True)
class Treatment:
    """What is done to every variant's maps before they are scored."""

    blur: float = 0
    center_bias: float = 0

    def __str__(self) -> str:
        blur = f"a Gaussian blur of {self.blur:g} of the longest side" if self.blur else "no blur"
        bias = (
            f"a centre prior of weight {self.center_bias:g}"
            if self.center_bias
            else "no centre bias"
        )
        return f"Every variant's map is taken as its graph gives it, with {blur} and {bias} added."


@dataclass(frozen=True)
class Marking:
    """The graph of the metrics, and what its inputs and outputs stand for."""

    graph: FlatGraph
    inputs: dict[str, tuple[str, bool]]  # -> a variant's output, and whether of a video graph
    outputs: dict[str, tuple[int, str]]  # -> variant and metric
    #: Maps are scored at no more than this longest side. By default, at the input's size.
    side: int | None = None


def plan_marking(
    variants: Sequence[Variant], extra: Sequence[str], treatment: Treatment, only: str | None = None
) -> Marking:
    """With `only`, just the score of that name is given. An optional port needs no output."""
    metrics = {m.name: m for m in (*registry.namespace("metric"), *map(registry.node, extra))}
    graph, inputs, outputs, used = Graph(), {}, {}, set()
    for variant in variants:
        for number, metric in enumerate(metrics.values()):
            titles = {o: title for o, title in titles_of(metric).items() if only in (None, title)}
            if not titles or (ports := _wired_ports(metric, variant)) is None:
                continue
            wires = {port: _source(graph, variant, kind, treatment) for port, kind in ports.items()}
            for kind in ports.values():
                inputs[_input_name(kind, variant)] = (
                    str(variant.output(kind)),
                    is_video_graph(variant.graph),
                )
            name = graph.add(f"metric{number}_{variant.index}", metric.name, wires)
            for output, title in titles.items():
                graph.output(**{f"{name}_{output}": f"{name}.{output}"})
                outputs[f"{name}_{output}"] = variant.index, title
                used.add(metric.name)
    if unused := sorted(set(extra) - used):
        raise UsageError(f"{unused[0]} must take one of the variants' outputs, and give a number.")
    if not outputs:
        raise UsageError("no metric fits the outputs of these graphs.")
    return Marking(resolve(graph), inputs, outputs)


def _wired_ports(metric: NodeType, variant: Variant) -> dict[str, Kind] | None:
    """The ports that a variant's outputs feed. None if the metric does not fit the variant."""
    ports = {name: port for name, port in metric.contract.ports.items() if not port.kind.supplied}
    wired = {name: port.kind for name, port in ports.items() if variant.output(port.kind)}
    lacking = [port for name, port in ports.items() if name not in wired]
    if lacking and not (wired and all(port.optional for port in lacking)):
        return None
    return wired


def titles_of(metric: NodeType) -> dict[str, str]:
    """A lone output is named after its node."""
    return {
        output: output if method.several else metric.name.rpartition(".")[2]
        for method in metric.contract.methods
        for output, kind in method.outputs.items()
        if kind in (FLOAT, INT, SCORE)
    }


def _input_name(kind: Kind, variant: Variant) -> str:
    return f"{kind.label.replace('.', '_')}{variant.index}"


def _source(graph: Graph, variant: Variant, kind: Kind, treatment: Treatment) -> str:
    source = name = graph.input(_input_name(kind, variant), kind.label)
    if kind == MAP and treatment.blur:
        source = graph.add(f"{name}_blur", "maps.blur", {"values": source}, sigma=treatment.blur)
    if kind == MAP and (weight := treatment.center_bias):
        source = graph.add(f"{name}_bias", "maps.center_prior", {"values": source}, weight=weight)
    if source != name:
        source = graph.add(f"{name}_unit", "maps.unit_range", {"values": source})
    return source


class Scorer:
    """Each metric has a scheduler of its own, so that none waits on another's values.

    Their results are not checked, since a metric gives NaN where it does not apply.
    """

    def __init__(self, marking: Marking) -> None:
        self._marking, plan = marking, Plan(marking.graph)
        self._taps: dict[str, dict[str, Tap]] = defaultdict(dict)
        for name, wire in marking.graph.outputs.items():
            self._taps[wire.node][name] = plan.tap(wire)
        self._schedulers = {node: Scheduler(plan, checks=False) for node in self._taps}
        self._frames: dict[str, list[Score]] = {}

    def begin(self) -> None:
        for node, scheduler in self._schedulers.items():
            scheduler.begin(self._taps[node])
        self._frames = defaultdict(list)

    def add(self, clock: Clock, values: Mapping[str, Any], truth: Truth, footage: Footage) -> None:
        """Maps and masks are scored as a lone run would write them. Geometry stays in fractions."""
        known: dict[str, Any] = {}
        supplied = {CLOCK: clock, TRUTH: truth, ORIGIN: footage.origin}
        for scheduler in self._schedulers.values():
            fed: list[tuple[int, Any]] = []
            for feed in scheduler.feeds:
                if feed.kind.supplied:
                    known[feed.name] = supplied[feed.kind]
                elif feed.name not in known:
                    known[feed.name] = self._value(feed, values, footage.size)
                    if isinstance(known[feed.name], Tracks):
                        known[feed.name] = truth.without_distractors(known[feed.name])
                fed.append((feed.slot, known[feed.name]))
            if all(value is not None for _, value in fed):  # else it comes at the end of the input
                self._collect(scheduler.step(fed))

    def _value(self, feed: Feed, values: Mapping[str, Any], size: Size) -> Any:
        name, video_graph = self._marking.inputs[feed.name]
        value = values.get(name, () if feed.kind in OCCURRENCES else None)
        if feed.kind == MAP and self._marking.side:
            size = ImageOptions(size=self._marking.side).fit(size)
        if isinstance(value, np.ndarray):
            return deliver(feed.kind, value, size, video_graph=video_graph)
        return value

    def end(self) -> Scores:
        for scheduler in self._schedulers.values():
            self._collect(scheduler.end_input())
        scores: Scores = defaultdict(dict)
        for name, parts in self._frames.items():
            variant, metric = self._marking.outputs[name]
            rows = np.concatenate([part.rows for part in parts])
            if len(parts) > 1 and parts[0].measure is Score.of().measure:
                rows = rows.mean(axis=0, keepdims=True)  # each input counts alike, however long
            scores[variant][metric] = replace(parts[0], rows=rows)
        return dict(scores)

    def _collect(self, values: Mapping[str, Any]) -> None:
        for name, value in values.items():
            score = value if isinstance(value, Score) else Score.of(value)
            if len(score.rows):
                self._frames[name].append(score)
