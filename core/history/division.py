"""Divides a graph into the part that observes each file, and the part that judges each camera."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from tectum.graph.flat import FlatGraph, Wire
from tectum.graph.nodes import Rhythm
from tectum.graph.plan import Plan
from tectum.runner.feeding import is_video_graph
from tectum.values.kinds import BOOL, FLOAT, INT, OCCURRENCES, ORIGIN, REPLAYABLE

NUMBERS = (FLOAT, INT, BOOL)


class Division(NamedTuple):
    #: It has only the nodes that the kept wires and its own outputs need.
    observing: FlatGraph
    judging: FlatGraph


class Indivisible(Exception):
    """Says why a graph's inputs must each be judged alone."""


def divide(graph: FlatGraph) -> Division | None:
    """None if nothing is judged from kept wires."""
    plan = Plan(graph)
    judged = replace(
        graph, outputs=_within(graph.outputs, plan), report=_within(graph.report, plan)
    )
    if not (plan.kept and judged.outputs and is_video_graph(graph)):
        return None
    for name, wire in (*graph.outputs.items(), *graph.report.items()):
        _check_divisible(name, wire, graph, plan)
    if early := [s.node.path for s in plan.learners() if s.node.path not in plan.judging]:
        raise Indivisible(f'"{early[0]}" learns from the pictures themselves')
    wires = (*judged.outputs.values(), *judged.report.values())
    roots = [*(plan.tap(wire).step for wire in wires), *plan.learners()]
    steps = plan.needed(roots, given={tap.slot for tap in plan.kept})
    if fed := [feed.name for feed in plan.feeds(steps) if feed.kind not in REPLAYABLE]:
        raise Indivisible(f'a node that judges takes "{fed[0]}", which is not a kept wire')
    read = set[int]().union(*(step.reads() for step in steps))
    keep = {name: wire for name, wire in graph.keep.items() if plan.tap(wire).slot in read}
    outputs = {name: w for name, w in graph.outputs.items() if name not in judged.outputs}
    report = {name: w for name, w in graph.report.items() if name not in judged.report}
    needed = _sources(graph, (*keep.values(), *outputs.values(), *report.values()))
    nodes = {path: node for path, node in graph.nodes.items() if path in needed}
    return Division(
        FlatGraph(graph.name, "", nodes, outputs, report, keep), replace(judged, keep=graph.keep)
    )


def _within(wires: dict[str, Wire], plan: Plan) -> dict[str, Wire]:
    return {name: wire for name, wire in wires.items() if wire.node in plan.judging}


def _check_divisible(name: str, wire: Wire, graph: FlatGraph, plan: Plan) -> None:
    """What is judged over a camera must be told for each of its files."""
    rhythm = plan.tap(wire).step.rhythm
    kind = graph.kind(wire)
    has_times = kind in OCCURRENCES or (kind in NUMBERS and rhythm is Rhythm.FRAME)
    if rhythm is Rhythm.RUN or (wire.node in plan.judging and not has_times):
        raise Indivisible(f'"{name}" is not events, visits or a number for each frame')


def _sources(graph: FlatGraph, wires: Iterable[Wire]) -> set[str]:
    """With the pictures and the clock, since those decide which frames are analysed."""
    needed = graph.reach({wire.node for wire in wires}, downstream=False)
    return needed | {node.path for node, kind in graph.inputs() if kind != ORIGIN}
