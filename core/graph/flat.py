"""The flat graph: subgraphs written out, every parameter checked, every wire resolved."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import networkx as nx
from pydantic_core import to_jsonable_python

from tectum.graph.kinds import Kind
from tectum.graph.nodes import Contract, Method, NodeType, Port, Rhythm, fields_as_parameters
from tectum.graph.problems import Where
from tectum.graph.spec import FORMAT_VERSION


class Wire(NamedTuple):
    node: str
    output: str
    previous: bool = False


class InputType(NodeType):
    """An input is a node with no ports, whose value is fed. Its options are its parameters."""

    def __init__(self, kind: Kind) -> None:
        super().__init__(kind.label, kind.options or dict)
        options = fields_as_parameters(kind.options) if kind.options else {}
        self.kind = kind
        self.contract = Contract({}, options, [Method("feed", Rhythm.FRAME, {"value": kind})])


class GatherType(NodeType):
    """Joins several wires into one mapping, for a port wired as `{name: source, ...}`.

    A source that is a mapping already gives NAME.KEY, or just KEY under the name "".
    """

    def __init__(self, kind: Kind, parts: dict[str, Kind]) -> None:
        super().__init__(f"{kind.label}({', '.join(parts)})", partial(_gather, kind, tuple(parts)))
        ports = {name: Port(part) for name, part in parts.items()}
        self.contract = Contract(ports, {}, [Method("__call__", Rhythm.CONSTANT, {"all": kind})])


def _gather(kind: Kind, names: tuple[str, ...], *values: Any) -> Any:
    gathered: dict[str, Any] = {}
    for name, value in zip(names, values, strict=True):
        if isinstance(value, Mapping):
            gathered |= {f"{name}.{key}" if name else key: item for key, item in value.items()}
        else:
            gathered[name] = value
    return kind.align(gathered) if kind.align else gathered


@dataclass
class FlatNode:
    path: str
    type: NodeType
    parameters: dict[str, Any]
    where: Where
    wires: dict[str, Wire] = field(default_factory=dict)
    #: Where each parameter that was given is written; and under "", its type.
    places: dict[str, Where] = field(default_factory=dict)


@dataclass
class FlatGraph:
    name: str
    about: str = ""
    nodes: dict[str, FlatNode] = field(default_factory=dict)
    outputs: dict[str, Wire] = field(default_factory=dict)
    report: dict[str, Wire] = field(default_factory=dict)
    keep: dict[str, Wire] = field(default_factory=dict)
    #: The names of its own outputs, even if others are saved in their place.
    declared: tuple[str, ...] = ()

    def kind(self, wire: Wire) -> Kind:
        return self.nodes[wire.node].type.contract.outputs[wire.output]

    def inputs(self) -> Iterator[tuple[FlatNode, Kind]]:
        return ((n, n.type.kind) for n in self.nodes.values() if isinstance(n.type, InputType))

    def takes(self, kind: Kind) -> bool:
        return any(own == kind for _, own in self.inputs())

    def output_kinds(self) -> set[Kind]:
        return set(map(self.kind, self.outputs.values()))

    def stages(self) -> Iterator[FlatNode]:
        """The nodes that a user wrote."""
        return (n for n in self.nodes.values() if not isinstance(n.type, InputType | GatherType))

    def observing(self) -> set[str]:
        """The nodes that give the kept wires, and all that feed those."""
        return self.reach({wire.node for wire in self.keep.values()}, downstream=False)

    def judging(self) -> set[str]:
        """The nodes downstream of the kept wires."""
        kept = {(wire.node, wire.output) for wire in self.keep.values()}
        takers = {
            node.path
            for node in self.nodes.values()
            if any((wire.node, wire.output) in kept for wire in node.wires.values())
        }
        return self.reach(takers, downstream=True) - self.observing()

    def to_data(self) -> dict[str, Any]:
        """The contents of a graph file that stands alone and gives the same results."""
        data = {
            "version": FORMAT_VERSION,
            "about": self.about,
            "inputs": {n.path: {"type": kind.label, **n.parameters} for n, kind in self.inputs()},
            "nodes": {
                saved_name(n.path): {
                    "use": n.type.name,
                    "in": {port: self._source(wire) for port, wire in n.wires.items()},
                    "with": n.parameters,
                }
                for n in self.stages()
            },
            "outputs": {n.replace(".", "_"): self._named(w) for n, w in self.outputs.items()},
            "report": {name: self._named(wire) for name, wire in self.report.items()},
        }
        if self.keep:
            data["keep"] = {saved_name(name): self._named(wire) for name, wire in self.keep.items()}
        return dict(to_jsonable_python(data, fallback=str))

    def reach(self, paths: set[str], *, downstream: bool) -> set[str]:
        """These nodes, and all that lie on one side of them. Feedback counts as a wire."""
        if not paths:
            return set()
        links: nx.DiGraph[str] = nx.DiGraph()
        links.add_nodes_from(self.nodes)
        links.add_edges_from((w.node, p) for p, n in self.nodes.items() for w in n.wires.values())
        layers = nx.bfs_layers(links if downstream else links.reverse(), list(paths))
        return {path for layer in layers for path in layer}

    def _named(self, wire: Wire) -> Any:
        """Outside a node's wiring, gathered wires go by the name of the port that takes them."""
        source = self._source(wire)
        takers = ((n, port) for n in self.stages() for port, own in n.wires.items() if own == wire)
        names = (f"{saved_name(node.path)}.{port}" for node, port in takers)
        return source if isinstance(source, str) else next(names, None)

    def _source(self, wire: Wire) -> Any:
        source = self.nodes[wire.node]
        if isinstance(source.type, GatherType):
            return {name: self._source(part) for name, part in source.wires.items()}
        text = saved_name(wire.node)
        if wire.output != next(iter(source.type.contract.outputs)):
            text += f".{wire.output}"
        return f"previous({text})" if wire.previous else text


def saved_name(path: str) -> str:
    """A node's path in files, where a dot would read as a port."""
    return path.replace(".", "/")
