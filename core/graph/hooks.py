"""The hooks that a plugin module may implement, with `@tectum.hook`."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pluggy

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
