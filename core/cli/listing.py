"""The text of `tectum list`."""

from collections import Counter
from collections.abc import Iterator

from tectum.graph.catalogue import defaults, signature
from tectum.graph.declaration import read_graph
from tectum.graph.problems import Problems
from tectum.graph.registry import registry


def listing(word: str = "") -> Iterator[str]:
    graphs, nodes = registry.graphs(), registry.nodes()
    claims = Counter(registry.names())

    def heading(name: str, origin: str) -> str:
        clash = "; the name is claimed twice" if claims[name] > 1 else ""
        return f"  {name}  (from {origin}{clash})"

    yield "Graphs"
    for name, path, origin in (offer for offer in graphs if word in offer.name):
        yield heading(name, origin)
        if graph := read_graph(path, Problems()):
            yield f"      {graph.about}"
            yield f"      ({', '.join(graph.inputs)}) -> {', '.join(graph.outputs)}"
    yield "\nNodes"
    for name, node_type, origin in (offer for offer in nodes if word in offer.name):
        yield heading(name, origin)
        try:
            lines = [node_type.summary, signature(node_type), ", ".join(defaults(node_type))]
        except (TypeError, NameError) as error:
            lines = [f"Not written rightly: {error}"]
        yield from (f"      {line}" for line in lines if line)
    if registry.broken:
        yield "\nPlugins that failed"
        yield from (f"  {origin}: {why}" for origin, why in registry.broken.items())
