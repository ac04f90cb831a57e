"""Loads a graph with the value types and the plugins that it may name."""

import math
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from tectum.errors import UsageError
from tectum.graph.flat import FlatGraph
from tectum.graph.kinds import kind_of
from tectum.graph.registry import registry
from tectum.graph.resolve import GraphLike, resolve
from tectum.media.writers import BUILT_IN
from tectum.runner.keeping import check_keepable
from tectum.values.temporal import Clock
from tectum.values.truth import Truth

Paths: TypeAlias = str | PathLike[str] | Sequence[str | PathLike[str]]


def as_list(paths: Paths) -> list[str | PathLike[str]]:
    return [paths] if isinstance(paths, str | PathLike) else list(paths)


def load_plugins(plugins: Paths = ()) -> None:
    for annotation in (Clock, Truth, *(writer.type for writer in BUILT_IN)):
        kind_of(annotation)  # an input may have this type, though no node of the graph names it
    for file in as_list(plugins):
        registry.add_file(Path(file))


def load_graph(
    graph: GraphLike,
    settings: Mapping[str, Any] | None = None,
    save: Sequence[str] = (),
    plugins: Paths = (),
) -> FlatGraph:
    load_plugins(plugins)
    flat = resolve(graph, settings, [save] if isinstance(save, str) else save)
    check_keepable(flat)
    return flat


def check_rate(fps: float | None) -> None:
    if fps is not None and not (math.isfinite(fps) and fps > 0):
        raise UsageError(f"fps must be above 0, not {fps}.")
