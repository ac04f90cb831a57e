"""The hooks that a plugin module may implement, with `@tectum.hook`."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import pluggy

from tectum.graph.memory import StoredMemory

hook = pluggy.HookimplMarker("tectum")
_spec = pluggy.HookspecMarker("tectum")


@_spec
def tectum_nodes() -> Iterable[Callable[..., Any]]:
    """Functions and classes decorated with `@node`, metrics among them.

    Without this hook, a plugin offers every node that its module and submodules define.
    """
    return ()


@_spec
def tectum_graphs() -> Iterable[Path]:
    """Graph files. Each can then be run, extended or used as a node by its stem."""
    return ()


@_spec
def tectum_writers() -> Iterable[Any]:
    """`tectum.Writer` objects, which say how the plugin's value types are saved."""
    return ()


@_spec
def tectum_readers() -> Iterable[Callable[[Path], Any]]:
    """Readers of data sets. Each takes a folder, and gives a `tectum.Dataset` or None.

    The plugins asked are those in use, and those whose entry point is named `datasets`.
    """
    return ()


@_spec
def tectum_upgrade_graph(data: dict[str, Any]) -> dict[str, Any] | None:
    """A graph's data rewritten for today's nodes, or None if it needs no change.

    `data` is a copy of a graph file or dict as it was written, before any check, so it may be
    malformed. Built-in graphs are not passed. Raise `tectum.UsageError` to refuse a graph.
    """
    return None


@_spec
def tectum_upgrade_memory(stored: StoredMemory, wanted: Mapping[str, str]) -> StoredMemory | None:
    """A memory converted for today's nodes, or None if this plugin cannot do that.

    It is called when `stored.nodes` is not `wanted`: the graph's learners, from path to type.
    """
    return None
