"""Values to try a node on."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

import cv2
import numpy as np

from tectum.errors import TectumError, UsageError
from tectum.graph.flat import FlatGraph, Wire
from tectum.graph.kinds import Kind, kind_of
from tectum.graph.nodes import NodeType
from tectum.graph.registry import registry
from tectum.media.pictures import Pictures
from tectum.runner.loading import load_graph
from tectum.runner.playback import Playback
from tectum.runner.session import Session
from tectum.runner.source import Source
from tectum.values.arrays import Image, to_grey
from tectum.values.attention import Density
from tectum.values.geometry import Boxes, Tracks
from tectum.values.kinds import (
    BOOL,
    CAVEATS,
    CLOCK,
    EVENTS,
    FLOAT,
    IMAGE,
    INT,
    MAP,
    MAPS,
    MASK,
    ORIGIN,
    TRUTH,
    VISITS,
)
from tectum.values.observations import Description, Descriptions
from tectum.values.temporal import Clock, Event, Origin, Visit
from tectum.values.truth import Truth

RATE = 10


@cache
def footage(case: str) -> list[Image]:
    """ "usual" is a patch that crosses a textured ground; "flat" and "tiny" are as they say."""
    random = np.random.default_rng(0)
    if case == "flat":
        return [np.full((48, 64, 3), 90, np.uint8)] * 4
    if case == "tiny":
        return list(random.integers(0, 256, (4, 2, 3, 3), dtype=np.uint8))
    ground: Any = cv2.GaussianBlur(
        random.integers(0, 200, (252, 324, 3), dtype=np.uint8), (0, 0), 1
    )
    frames = [ground.copy() for _ in range(12)]
    for index, frame in enumerate(frames):
        frame[100:140, 40 + 6 * index :][:, :40] = ground[:40, :40] // 2 + (150, 120, 20)
    return frames


def _box(index: int) -> Any:
    return np.array([[0.1, 0.4, 0.25, 0.55]]) + 0.02 * index * np.array([1, 0, 1, 0])


def _tracks(frame: Image, index: int) -> Tracks:
    return Tracks(np.ones(1, np.int64), _box(index), np.array([[0.2, 0.0]]))


def _descriptions(frame: Image, index: int) -> Descriptions:
    evidence = {"person": 0.8, "bicycle": 0.0, "vehicle": 0.1, "animal": 0.0, "other": 0.0}
    one = Description("person", "person", evidence, np.full(4, 0.5, np.float32))
    return Descriptions({1: one} if index == 2 else {})


def _truth(frame: Image, index: int) -> Truth:
    points, mask = np.array([[0.2, 0.5], [0.7, 0.1]]), frame[..., 0] > 150
    known = Truth("thing", points, None, mask, np.ones_like(mask) if index % 2 else None)
    return replace(known, abnormal=index > 1, tracks=_tracks(frame, index), others=1 - points)


PLAIN: dict[Kind, Callable[[Image, int], Any]] = {
    IMAGE: lambda frame, _: frame,
    MAP: lambda frame, _: to_grey(frame) / np.float32(255),
    MAPS: lambda frame, _: {n: frame[..., i] / np.float32(255) for i, n in enumerate("rgb")},
    MASK: lambda frame, _: frame[..., 0] > 150,
    CLOCK: lambda _, index: Clock(index, index / RATE, 1 / RATE, size=(64, 48)),
    ORIGIN: lambda *_: Origin("sample", "sample.mp4"),
    TRUTH: _truth,
    kind_of(Boxes): lambda _, index: Boxes(_box(index), np.ones(1)),
    kind_of(Tracks): _tracks,
    kind_of(Density): lambda *_: Density(np.full((4, 5), 1 / 20, np.float32)),
    kind_of(Descriptions): _descriptions,
    EVENTS: lambda _, index: [Event(0, 0.3, 1, (0, 0, 1, 1), ())] if index == 3 else [],
    VISITS: lambda _, index: [Visit(1, 0, 0.3, 1, ((0, (0, 0, 1, 1)),))] if index == 3 else [],
    CAVEATS: lambda _, index: ["It is too short to judge."] if index == 3 else [],
    FLOAT: lambda frame, index: float(frame.mean()) * index,
    INT: lambda _, index: index,
    BOOL: lambda _, index: index > 1,
}


def graphs() -> Iterator[FlatGraph]:
    for _, path, _ in sorted(registry.graphs(), key=lambda offer: offer.name):
        with suppress(TectumError):
            yield _graph(path)


_graph = cache(load_graph)


def usual_parameters(node_type: NodeType) -> dict[str, Any]:
    """Those with which an installed graph uses the node."""
    uses = (node for graph in graphs() for node in graph.stages() if node.type is node_type)
    return next((node.parameters for node in uses), {})


def arguments(node_type: NodeType, given: Mapping[str, Any], case: str) -> list[list[Any]]:
    """The values of the ports at each frame.

    A type that cannot be made from nothing is taken from an installed graph that has it.
    """
    ports, frames = node_type.contract.ports, footage(case)
    missing = {n: p.kind for n, p in ports.items() if n not in given and p.kind not in PLAIN}
    columns = {name: [value] * len(frames) for name, value in given.items()}
    if missing:
        columns = _recorded(node_type, missing, case) | columns
    for name, port in ports.items():
        if name not in columns and port.kind in PLAIN:
            columns[name] = [PLAIN[port.kind](frame, i) for i, frame in enumerate(frames)]
        elif name not in columns and not port.optional:
            raise TypeError(f'no graph gives a {port.kind.name}: pass inputs={{"{name}": VALUE}}')
    return [[columns[n][i] if n in columns else None for n in ports] for i in range(len(frames))]


def _recorded(node_type: NodeType, missing: dict[str, Kind], case: str) -> dict[str, list[Any]]:
    for graph in graphs():  # the node's own wires go together, so those come first
        for node in (node for node in graph.stages() if node.type is node_type):
            wires = {n: w for n, w in node.wires.items() if not graph.kind(w).supplied}
            with suppress(UsageError):  # that graph needs something that is not installed
                return _play(graph, {n: w._replace(previous=False) for n, w in wires.items()}, case)
    found: dict[str, list[Any]] = {}
    for graph in graphs():
        every = [Wire(n.path, output) for n in graph.stages() for output in n.type.contract.outputs]
        kinds = {graph.kind(wire): wire for wire in reversed(every)}
        if wires := {n: kinds[k] for n, k in missing.items() if k in kinds and n not in found}:
            found |= _play(graph, wires, case)
    return found


def _play(graph: FlatGraph, wires: dict[str, Wire], case: str) -> dict[str, list[Any]]:
    session = Session(graph)
    with Playback(Source(Pictures(footage(case), RATE), read_ahead=False), [session]) as playback:
        steps = [moment.values for moment in playback.play(wires, causal=True)]
    later = playback.results | session.end_run()
    return {name: [(step | later)[name] for step in steps] for name in wires}
