"""The variants of a comparison, and the one plan that they share."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from tectum.errors import UsageError
from tectum.graph.flat import FlatGraph, Wire
from tectum.graph.kinds import Kind
from tectum.graph.resolve import GraphLike, resolve
from tectum.results.graph import results_folder, results_graph
from tectum.runner.feeding import is_video_graph, timing_of

MAX_VARIANTS = 256
GRAPH = "GRAPH"  # as a key to vary: the graph itself


@dataclass(frozen=True)
class Variant:
    name: str
    graph: FlatGraph
    index: int
    baseline: bool = False
    #: False for saved results, whose time is not known.
    timed: bool = True

    @property
    def prefix(self) -> str:
        """Starts the names of its nodes and outputs in the joint graph."""
        return f"{self.index}|"

    @property
    def file_stem(self) -> str:
        return f"{self.index + 1}-" + re.sub(r"[^\w.=-]+", "_", self.name).strip("_")[:100]

    def output(self, kind: Kind) -> str | None:
        """The joint name of its first output of this type."""
        names = (n for n, wire in self.graph.outputs.items() if self.graph.kind(wire) == kind)
        return next((self.prefix + name for name in names), None)


def make_variants(
    graph: GraphLike,
    settings: Mapping[str, Any],
    vary: Mapping[str, Sequence[Any]],
    against: Sequence[GraphLike],
) -> list[Variant]:
    for key, values in vary.items():
        if isinstance(values, str) or not values:
            raise UsageError(f'"{key}" needs a list of values to vary over.')
    if (count := math.prod(map(len, vary.values())) + len(against)) > MAX_VARIANTS:
        raise UsageError(f"that makes {count:,} variants; the limit is {MAX_VARIANTS}.")
    named = []
    for values in product(*vary.values()):
        changes = dict(zip(vary, values, strict=True))
        own = {key: value for key, value in changes.items() if key != GRAPH}
        flat = resolve(changes.get(GRAPH, graph), {**settings, **own})
        label = " ".join(f"{key}={_text(value)}" for key, value in changes.items())
        named.append((label or flat.name, flat))
    rivals = [flat for _, flat in named]
    saved = set()
    for other in against:
        if folder := results_folder(other):
            saved.add(len(named))
            named.append((str(folder), results_graph(folder, rivals)))
        else:
            flat = resolve(other)
            named.append((flat.name, flat))
    names = [name for name, _ in named]
    return [
        Variant(
            f"{name} ({index + 1})" if names.count(name) > 1 else name,
            flat,
            index,
            timed=index not in saved,
        )
        for index, (name, flat) in enumerate(named)
    ]


def _text(value: Any) -> str:
    return str(value.node_type.name if hasattr(value, "node_type") else value)


def lanes(variants: Sequence[Variant]) -> list[FlatGraph]:
    """One joint graph for each rate at which variants analyse frames. All share one decode."""
    if len({replace(timing_of(variant.graph), rate=None) for variant in variants}) > 1:
        raise UsageError("all variants must have the same image.start, image.end and image.repeat.")
    joint: dict[object, FlatGraph] = defaultdict(lambda: FlatGraph("comparison"))
    for variant in variants:
        graph, prefix = (
            joint[timing_of(variant.graph).rate, is_video_graph(variant.graph)],
            variant.prefix,
        )
        for node in variant.graph.nodes.values():
            wires = {port: _within(prefix, wire) for port, wire in node.wires.items()}
            graph.nodes[prefix + node.path] = replace(node, path=prefix + node.path, wires=wires)
        graph.outputs |= {prefix + n: _within(prefix, w) for n, w in variant.graph.outputs.items()}
        graph.keep |= {prefix + n: _within(prefix, w) for n, w in variant.graph.keep.items()}
    return list(joint.values())


def _within(prefix: str, wire: Wire) -> Wire:
    return wire._replace(node=prefix + wire.node)
