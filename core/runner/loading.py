"""Loads a graph with the value types and the plugins that it may name."""

import math
from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Any, TypeAlias

from tectum.errors import UsageError
from tectum.graph.flat import FlatGraph, Wire
from tectum.graph.kinds import kind_of
from tectum.graph.registry import registry
from tectum.graph.resolve import GraphLike, resolve
from tectum.media.addresses import refuse_address
from tectum.media.writers import BUILT_IN
from tectum.runner.feeding import check_timing
from tectum.runner.keeping import check_keepable
from tectum.values.kinds import CAVEATS, OCCURRENCES

Paths: TypeAlias = str | PathLike[str] | Sequence[str | PathLike[str]]


def as_list(paths: Paths) -> list[str | PathLike[str]]:
    return [paths] if isinstance(paths, str | PathLike) else list(paths)


def load_plugins(plugins: Paths = ()) -> None:
    for writer in BUILT_IN:
        kind_of(writer.type)  # an input may have this type, though no node of the graph names it
    for file in as_list(plugins):
        registry.add_file(Path(file))


def load_graph(
    graph: GraphLike,
    settings: Mapping[str, Any] | None = None,
    save: Sequence[str] = (),
    plugins: Paths = (),
) -> FlatGraph:
    if not isinstance(graph, Mapping):
        refuse_address(fspath(graph), "the graph")
    load_plugins(plugins)
    flat = resolve(graph, settings, [save] if isinstance(save, str) else save)
    if save:
        flat.report = _caveats(flat)
    check_graph(flat)
    return flat


def check_graph(flat: FlatGraph) -> None:
    """What the graph machinery cannot judge, since it knows nothing of pictures."""
    check_timing(flat)
    check_keepable(flat)


def _caveats(flat: FlatGraph) -> dict[str, Wire]:
    """With `save`, the report keeps only its caveats, and only if results are being saved."""
    if flat.outputs.keys().isdisjoint(flat.declared) and flat.output_kinds().isdisjoint(
        OCCURRENCES
    ):
        return {}
    return {name: wire for name, wire in flat.report.items() if flat.kind(wire) == CAVEATS}


def check_rate(fps: float | None) -> None:
    if fps is not None and not (math.isfinite(fps) and fps > 0):
        raise UsageError(f"fps must be above 0, not {fps}.")
