"""What a run's results depend on, so that a later run can tell whether they still hold."""

import platform
import re
import sys
import sysconfig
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
    return node_recipes([graph.nodes[path] for graph in graphs for path in graph.observing()], {})


def node_recipes(nodes: list[FlatNode], code: dict[str, str]) -> dict[str, str]:
    """By path, a checksum of the type, parameters, files and code of each node.

    They are made where the run starts, since a worker need not have the same files. `code` has the
    stamps of the packages that this run has met, and gains the others.
    """
    if not nodes:
        return {}
    code |= {name: _code_stamp(name) for name in {"tectum", *map(_package, nodes)} - set(code)}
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
    if _file_of(package) is None:
        return uuid.uuid4().hex  # a notebook's cell may have changed, and there is no telling
    stamps: dict[str, str] = {}
    waiting = {package}
    while waiting:
        name = waiting.pop()
        file = _file_of(name)
        if (
            file
            and name not in (*stamps, "tectum")
            and (name == package or not _is_installed(file))
        ):
            is_package = file.stem == "__init__"
            stamps[name] = _folder_stamp(file.parent) if is_package else hash_of(file)
            waiting.update(*map(_imported_by, file.parent.rglob("*.py") if is_package else [file]))
    return checksum(sorted(stamps.values()))


def _file_of(module: str) -> Path | None:
    file = getattr(sys.modules.get(module), "__file__", None)
    return Path(file) if file and Path(file).is_file() else None


def _is_installed(file: Path) -> bool:
    """A plugin's own modules beside it may be edited. Libraries are not."""
    return "site-packages" in file.parts or file.is_relative_to(sysconfig.get_path("stdlib"))


def _imported_by(file: Path) -> set[str]:
    pattern = r"^\s*(?:from\s+(\w+)|import\s+([\w., ]+))"
    lines = re.findall(pattern, file.read_text(errors="replace"), re.MULTILINE)
    return {name for line in lines for name in re.findall(r"\w+", " ".join(line))}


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
