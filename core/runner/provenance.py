"""What a run's results depend on, so that a later run can tell whether they still hold."""

import platform
import sys
import uuid
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from importlib.resources import files
from pathlib import Path
from typing import Any

from tectum.graph.flat import FlatGraph, FlatNode, GatherType, InputType
from tectum.media.files import stamp
from tectum.runner.scene import checksum
from tectum.store.folder import hash_of

LIBRARIES = ("tectum", "numpy", "opencv-python-headless", "av", "pillow", "numba")
LARGEST_HASHED = 1_000_000  # bytes


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: _version(name) for name in LIBRARIES}


def _version(name: str) -> str:
    try:
        return version(name)
    except PackageNotFoundError:  # another wheel may provide cv2
        return "unknown"


def files_read(nodes: Iterable[FlatNode]) -> Iterator[Path]:
    """The files that parameters name, such as a filter bank."""
    waiting: list[Any] = [node.parameters for node in nodes]
    while waiting:
        if isinstance(value := waiting.pop(), Path):
            yield value
        elif isinstance(value, dict | list | tuple):
            waiting += value.values() if isinstance(value, dict) else value


def recipe(graph: FlatGraph) -> list[Any]:
    """The graph, the files that it names, and the code of Tectum and of every plugin in it."""
    packages = {"tectum", *map(_package, graph.stages())}
    code = [_code_stamp(package) for package in sorted(packages)]
    return [graph.to_data(), versions(), code, [stamp(file) for file in files_read(graph.stages())]]


def observing_recipes(graphs: Iterable[FlatGraph]) -> dict[str, str]:
    """By path, a checksum of the type, parameters, files and code of each observing node.

    They are made where the run starts, since a worker need not have the same files.
    """
    nodes = [graph.nodes[path] for graph in graphs for path in graph.observing()]
    if not nodes:
        return {}
    code = {name: _code_stamp(name) for name in {"tectum", *map(_package, nodes)}}
    shared = [versions(), code["tectum"]]
    return {
        node.path: checksum(
            [
                shared,
                node.type.name,
                sorted(node.parameters.items()),
                [stamp(file) for file in files_read([node])],
                code[_package(node)],
            ]
        )
        for node in nodes
    }


def _package(node: FlatNode) -> str:
    if isinstance(node.type, InputType | GatherType):
        return "tectum"
    return node.type.target.__module__.partition(".")[0]


def _code_stamp(package: str) -> str:
    """By content, so that installing the same code again, or elsewhere, outdates nothing."""
    if package == "tectum":
        return _own_stamp()
    file = getattr(sys.modules.get(package), "__file__", None)
    if file is None or not Path(file).is_file():
        return uuid.uuid4().hex  # a notebook's cell may have changed, and there is no telling
    return (
        _folder_stamp(Path(file).parent) if Path(file).stem == "__init__" else hash_of(Path(file))
    )


@cache
def _own_stamp() -> str:
    return _folder_stamp(Path(str(files("tectum"))))


def _folder_stamp(folder: Path) -> str:
    found = (f for f in sorted(folder.rglob("*")) if f.is_file() and "__pycache__" not in f.parts)
    return checksum([(file.relative_to(folder), _file_stamp(file)) for file in found])


def _file_stamp(file: Path) -> Any:
    """A package may hold large weights."""
    stat = file.stat()
    return hash_of(file) if stat.st_size <= LARGEST_HASHED else (stat.st_size, stat.st_mtime_ns)
