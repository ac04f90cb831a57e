"""From a graph's name, file or data to the flat, checked graph."""

from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Any, TypeAlias

from tectum.graph.declaration import declare, find_graph, read_graph
from tectum.graph.expand import Expander, Scope, typed_settings
from tectum.graph.flat import FlatGraph, Wire
from tectum.graph.problems import Located, Problems, Where
from tectum.graph.wiring import Wiring

GraphLike: TypeAlias = str | PathLike[str] | Mapping[str, Any]


def resolve(
    graph: GraphLike, settings: Mapping[str, Any] | None = None, save: Sequence[str] = ()
) -> FlatGraph:
    """Load and check a graph. `save` names outputs or nodes to give in place of its outputs."""
    problems = Problems()
    chain: tuple[Path, ...] = ()
    if isinstance(graph, Mapping):
        declared = declare(graph, "graph", _locate_in_data, problems)
    else:
        name = fspath(graph)
        exists = "." in name and Path(name).is_file()
        chain = (Path(name).resolve() if exists else find_graph(name, Path.cwd()),)
        declared = read_graph(chain[0], problems)
    if declared is None:
        problems.raise_if_any()
    assert declared is not None

    expander, changes = Expander(problems), typed_settings(settings or {})
    scope = expander.expand(Scope(declared), changes, chain)
    expander.check_patterns(changes)
    wiring = Wiring(scope, problems)
    flat = wiring.connect()
    explained = any(wire.node == "fusion" for wire in flat.report.values())
    if not explained and (fused := wiring.wire(Located("fusion.maps", declared.where), quiet=True)):
        flat.report.setdefault("Fused", fused)
    flat.declared = tuple(declared.outputs)
    ends = [*flat.outputs.values(), *flat.report.values()]
    if save:
        known = declared.outputs
        wanted = {name: known.get(name, Located(name, Where(f"--save {name}"))) for name in save}
        flat.outputs = {n: wire for n, given in wanted.items() if (wire := wiring.wire(given))}
    problems.raise_if_any()
    _refuse_idle_settings(flat, [*ends, *flat.outputs.values()], problems)
    problems.raise_if_any()
    return flat


def _refuse_idle_settings(flat: FlatGraph, ends: Sequence[Wire], problems: Problems) -> None:
    """A file may hold nodes that only `--save` reaches, but a setting for one is a mistake."""
    learners = {node.path for node in flat.stages() if node.type.contract.memory}
    used = flat.reach({wire.node for wire in ends} | learners, downstream=False)
    for node in (node for node in flat.stages() if node.path not in used):
        for where in node.places.values():
            if where.is_setting and "*" not in str(where):
                problems.add(where, f'it has no effect: no output depends on "{node.path}".')


def _locate_in_data(*keys: Any) -> Where:
    return Where(".".join(["graph", *map(str, keys[:2])]))
