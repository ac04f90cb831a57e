"""Which wires are cached, so that the stages before them run once, and in how much disk."""

import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from tectum.comparison.variants import Variant
from tectum.graph.flat import FlatGraph, FlatNode, Wire
from tectum.runner.folder import OutputFolder
from tectum.runner.provenance import node_recipes
from tectum.store.folder import Cache, Store
from tectum.values.kinds import IMAGE

#: Of an output folder's cache. More serves longer videos and more inputs.
CACHE_BYTES = 4_000_000_000
#: The most that one run may add to the cache, as a share of the disk's free space.
FREE_SHARE = 0.25


class Reuse:
    """The stores of one output folder. Each input has an equal share of the cache."""

    def __init__(self, folder: OutputFolder, inputs: int) -> None:
        self._folder = folder
        self._code: dict[str, str] = {}
        root = folder.own / "cache"
        free = shutil.disk_usage(next(p for p in root.parents if p.exists())).free
        share = int(min(CACHE_BYTES, FREE_SHARE * free)) // inputs
        self._cache = Cache(root, folder.staging, {}, timed=True, most_bytes=share)

    def recipes(self, graphs: Iterable[FlatGraph]) -> dict[str, str]:
        return node_recipes([node for graph in graphs for node in graph.nodes.values()], self._code)

    def store(self, lanes: Iterable[FlatGraph], cuts: Mapping[str, Iterable[Wire]]) -> Store:
        """`cuts` has the wires to cache, by the prefix of their variant."""
        recipes = self.recipes(lanes)
        wires = frozenset((prefix + w.node, w.output) for prefix in cuts for w in cuts[prefix])
        cache = replace(self._cache, recipes=recipes, wires=wires)
        return Store(self._folder.observations, self._folder.staging, recipes, True, cache)

    def trim(self) -> None:
        self._cache.trim(CACHE_BYTES)


def likely_cuts(variants: Sequence[Variant]) -> dict[str, list[Wire]]:
    """Where the next comparison is likely to differ: where these do, and at their last stages."""
    first = variants[0].graph
    return {
        v.prefix: [*wires_into(v.graph, differing(v.graph, first)), *_before_last_stages(v.graph)]
        for v in variants
    }


def differing(graph: FlatGraph, other: FlatGraph) -> set[str]:
    """The nodes of `graph` that `other` lacks, or has in another form."""
    forms = {path: _form(node) for path, node in other.nodes.items()}
    return {path for path, node in graph.nodes.items() if forms.get(path) != _form(node)}


def wires_into(graph: FlatGraph, changing: Collection[str]) -> list[Wire]:
    """All that these nodes, those after them and the outputs take from the rest of the graph."""
    after = graph.reach(graph.nodes.keys() & changing, downstream=True)
    taken = [wire for path in after for wire in graph.nodes[path].wires.values()]
    outputs = graph.outputs.values() if after else ()
    return [w for w in (*taken, *outputs) if w.node not in after and graph.kind(w) != IMAGE]


def _form(node: FlatNode) -> tuple[object, ...]:
    return node.type.name, repr(sorted(node.parameters.items())), node.wires


def _before_last_stages(graph: FlatGraph) -> Iterator[Wire]:
    """Pictures are too large to keep, so a last stage that takes one has its output kept."""
    for output in graph.outputs.values():
        wires = graph.nodes[output.node].wires.values()
        yield from (wire for wire in wires if graph.kind(wire) != IMAGE)
        if any(graph.kind(wire) == IMAGE for wire in wires):
            yield output
