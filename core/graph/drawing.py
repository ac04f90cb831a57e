"""Pictures of a graph: Mermaid text, or an image."""

import io
from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

import networkx as nx

from tectum.graph.flat import FlatGraph, GatherType, Wire

COLOURS = {"input": "#d0ebff", "function": "#f1f3f5", "stateful": "#fff3bf", "output": "#d3f9d8"}
COLUMN, ROW = 2.1, 0.85  # inches


class _Box(NamedTuple):
    title: str
    detail: str
    role: str


def _diagram(graph: FlatGraph) -> tuple[dict[str, _Box], list[tuple[str, str, Wire]]]:
    """Boxes by key, and arrows. What the runner supplies is left out: it would go everywhere."""
    boxes = {n.path: _Box(n.path, k.name, "input") for n, k in graph.inputs() if not k.supplied}
    for node in graph.stages():
        role = "stateful" if node.type.stateful else "function"
        boxes[node.path] = _Box(node.path, node.type.name, role)

    def sources(wire: Wire) -> Iterator[Wire]:
        source = graph.nodes[wire.node]
        if isinstance(source.type, GatherType):
            yield from (part for inner in source.wires.values() for part in sources(inner))
        elif wire.node in boxes:
            yield wire

    ends = [(node.path, wire) for node in graph.stages() for wire in node.wires.values()]
    for name, wire in graph.outputs.items():
        boxes[f"output {name}"] = _Box(name, graph.kind(wire).name, "output")
        ends.append((f"output {name}", wire))
    return boxes, [(source.node, key, source) for key, wire in ends for source in sources(wire)]


def mermaid(graph: FlatGraph) -> str:
    boxes, arrows = _diagram(graph)
    ids = {key: f"n{number}" for number, key in enumerate(boxes)}
    lines = ["flowchart TD"]
    lines += [f'  {ids[key]}["{b.title}<br/>{b.detail}"]:::{b.role}' for key, b in boxes.items()]
    for start, end, wire in arrows:
        link = "-.->|previous|" if wire.previous else f"-->|{graph.kind(wire).name}|"
        lines.append(f"  {ids[start]} {link} {ids[end]}")
    lines += [f"  classDef {role} fill:{colour},color:#000" for role, colour in COLOURS.items()]
    return "\n".join(lines) + "\n"


def draw(graph: FlatGraph, form: str) -> bytes:
    """The graph as "svg", "png" or "pdf", flowing downwards."""
    from matplotlib.figure import Figure

    boxes, arrows = _diagram(graph)
    places = _layout(boxes, [(start, end) for start, end, wire in arrows if not wire.previous])
    width = max(abs(x) for x, _ in places.values()) * 2 + COLUMN + 1
    height = max(y for _, y in places.values()) + ROW
    figure = Figure(figsize=(width, height))
    axes = figure.add_axes(
        (0, 0, 1, 1), xlim=(-width / 2, width / 2), ylim=(height - ROW / 2, -ROW / 2)
    )
    axes.set_axis_off()
    patches = {}
    for key, box in boxes.items():
        look = {"boxstyle": "round,pad=0.35", "fc": COLOURS[box.role], "ec": "#868e96"}
        text = f"{box.title}\n{box.detail}"
        label = axes.text(*places[key], text, ha="center", va="center", size=9, bbox=look)
        patches[key] = label.get_bbox_patch()
    figure.draw_without_rendering()  # sizes the boxes, at whose edges the arrows stop
    for start, end, wire in arrows:
        (x0, y0), (x1, y1) = places[start], places[end]
        bend = (
            0
            if 0 < y1 - y0 < 1.5 * ROW
            else min(0.5, 1.9 / abs(y1 - y0 or 1)) * (1 if x0 + x1 < 0 else -1)
        )
        look = {"arrowstyle": "-|>", "color": "#495057", "ls": "--" if wire.previous else "-"}
        ends = {
            "patchA": patches[start],
            "patchB": patches[end],
            "connectionstyle": f"arc3,rad={bend}",
        }
        axes.annotate("", (x1, y1), (x0, y0), arrowprops=look | ends, zorder=0)
    picture = io.BytesIO()
    figure.savefig(picture, format=form, dpi=100)
    return picture.getvalue()


def _layout(boxes: dict[str, _Box], edges: list[tuple[str, str]]) -> dict[str, tuple[float, float]]:
    """A row for each generation, with each box near the middle of its sources."""
    links: nx.DiGraph[str] = nx.DiGraph()
    links.add_nodes_from(boxes)
    links.add_edges_from(edges)
    places: dict[str, tuple[float, float]] = {}
    for depth, generation in enumerate(nx.topological_generations(links)):
        pull = {k: fmean([places[p][0] for p in links.predecessors(k)] or [0]) for k in generation}
        for index, key in enumerate(sorted(generation, key=pull.__getitem__)):
            places[key] = ((index - (len(generation) - 1) / 2) * COLUMN, depth * ROW)
    return places
