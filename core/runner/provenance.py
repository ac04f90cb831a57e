"""What a run's results depend on, so that a later run can tell whether they still hold."""

import platform
import sys
import uuid
from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from tectum.graph.flat import FlatGraph
from tectum.media.files import stamp

LIBRARIES = ("tectum", "numpy", "opencv-python-headless", "av", "pillow", "numba")


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: _version(name) for name in LIBRARIES}


def _version(name: str) -> str:
    try:
        return version(name)
    except PackageNotFoundError:  # another wheel may provide cv2
        return "unknown"


def files_read(graph: FlatGraph) -> Iterator[Path]:
    """The files that parameters name, such as a filter bank."""
    waiting: list[Any] = [node.parameters for node in graph.stages()]
    while waiting:
        if isinstance(value := waiting.pop(), Path):
            yield value
        elif isinstance(value, dict | list | tuple):
            waiting += value.values() if isinstance(value, dict) else value


def recipe(graph: FlatGraph) -> list[Any]:
    """The graph, the files that it names, and the code of Tectum and of every plugin in it."""
    packages = {"tectum"} | {n.type.target.__module__.partition(".")[0] for n in graph.stages()}
    code = [_code_stamp(package) for package in sorted(packages)]
    return [graph.to_data(), versions(), code, [stamp(file) for file in files_read(graph)]]


def _code_stamp(package: str) -> Any:
    file = getattr(sys.modules.get(package), "__file__", None)
    if file is None or not Path(file).is_file():
        return uuid.uuid4().hex  # a notebook's cell may have changed, and there is no telling
    if Path(file).stem != "__init__":
        return Path(file).read_bytes().hex()
    files = sorted(Path(file).parent.rglob("*"))
    return [stamp(f) for f in files if f.is_file() and "__pycache__" not in f.parts]
