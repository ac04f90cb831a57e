"""Graphs written in Python."""

from collections.abc import Callable, Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from tectum.graph.declaration import is_file_name
from tectum.graph.kinds import kind_of
from tectum.graph.resolve import resolve
from tectum.graph.spec import FORMAT_VERSION
from tectum.graph.yaml_file import dump_yaml


class Graph(dict[str, Any]):
    """The contents of a graph file, built call by call. `load`, `run` and `compare` take one."""

    def __init__(self, about: str = "", *, extends: str | PathLike[str] | None = None) -> None:
        super().__init__(version=FORMAT_VERSION, about=about)
        if extends is not None:
            self["extends"] = _anchored(extends)

    def input(self, name: str, kind: Any, /, **options: Any) -> str:
        """Declare an input of a type such as `Image`. Gives its name, to be used as a source."""
        type_name = kind if isinstance(kind, str) else kind_of(kind).label
        self.setdefault("inputs", {})[name] = {"type": type_name, **options}
        return name

    def add(
        self,
        name: str,
        use: str | PathLike[str] | Callable[..., Any],
        wires: Mapping[str, Any] | None = None,
        /,
        **parameters: Any,
    ) -> str:
        """Add a node, or change one of the graph that is extended. Gives its name."""
        if callable(use) and not hasattr(use, "node_type"):
            raise TypeError(f"{use} is not a node: decorate it with @node")
        kind = use.node_type.name if callable(use) else _anchored(use)
        values = {k: v.absolute() if isinstance(v, Path) else v for k, v in parameters.items()}
        parts = {"use": kind, "in": dict(wires or {}), "with": values}
        self.setdefault("nodes", {})[name] = {key: part for key, part in parts.items() if part}
        return name

    def output(self, **sources: str) -> None:
        self.setdefault("outputs", {}).update(sources)

    def keep(self, **sources: str | None) -> None:
        """Name wires whose values are stored. None removes one of the graph that is extended."""
        self.setdefault("keep", {}).update(sources)

    def save(self, path: str | PathLike[str]) -> None:
        """Check the graph, and write it as YAML."""
        resolve(self)
        Path(path).write_text(dump_yaml(to_jsonable_python(dict(self))), encoding="utf-8")

    def _repr_svg_(self) -> str:
        from tectum.graph.drawing import draw

        return draw(resolve(self), "svg").decode()


def _anchored(name: str | PathLike[str]) -> str:
    """A file is named in full, since the graph may be saved anywhere."""
    return str(Path(name).resolve()) if is_file_name(fspath(name)) else fspath(name)
