"""What the runner hands to those that follow an input as it plays, such as the report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import networkx as nx

from tectum.graph.flat import Wire
from tectum.graph.kinds import Kind
from tectum.graph.nodes import Rhythm
from tectum.graph.wiring import dependencies
from tectum.media.footage import Footage
from tectum.runner.record import Record
from tectum.runner.session import Moment, Session
from tectum.values.kinds import OCCURRENCES

EXTRA = "report: "  # starts the names of the values that only the report wants
LIVE = "live: "  # starts the names of the values that give events or visits as they close


@dataclass(frozen=True)
class Playing:
    """An input that is being played."""

    session: Session
    footage: Footage
    #: Where its files go.
    folder: Path
    record: Record
    #: The report shows its pictures, and not just its row.
    shown: bool
    #: To be told of each event of a live input, as it closes.
    tell: Callable[[dict[str, Any]], None]

    def outputs(self, kind: Kind) -> list[str]:
        """The names of the graph's outputs of this type."""
        graph = self.session.graph
        return [name for name, wire in graph.outputs.items() if graph.kind(wire) == kind]


class Follower(Protocol):
    def add(self, moment: Moment) -> None: ...

    def finish(self, values: Mapping[str, Any]) -> None:
        """`values` are those of the last frame and of the end of the input."""

    def close(self) -> None:
        """Called last, even if the input failed."""


#: Makes an input's followers. They are finished in order.
Follow: TypeAlias = Callable[[Playing], Sequence[Follower]]


def closing_wires(session: Session) -> dict[str, Wire]:
    """For each output of events or visits: the nearest wire that gives them at every frame."""
    graph = session.graph
    upstream = dependencies(graph).reverse()
    found = {}
    for name, wire in graph.outputs.items():
        if (kind := graph.kind(wire)) not in OCCURRENCES:
            continue
        nodes = [graph.nodes[path] for path in nx.bfs_tree(upstream, wire.node)]
        wires = [wire, *(Wire(n.path, out) for n in nodes for out in n.type.contract.outputs)]
        fitting = (w for w in wires if graph.kind(w) == kind and session.rhythm(w) is Rhythm.FRAME)
        if first := next(fitting, None):
            found[LIVE + name] = first
    return found
