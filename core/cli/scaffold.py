"""The files that `tectum new` writes."""

import keyword
import os
import re
import sys
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader

from tectum.errors import UsageError
from tectum.graph.declaration import find_graph, is_file_name, read_graph
from tectum.graph.problems import Problems
from tectum.graph.registry import BUILT_IN, registry
from tectum.graph.spec import FORMAT_VERSION
from tectum.graph.yaml_file import dump_yaml
from tectum.runner.loading import load_graph


def new_plugin(folder: Path) -> None:
    name, space = folder.name, folder.name.lower().replace("-", "_")
    if not re.fullmatch(r"[a-z]([a-z0-9_]*[a-z0-9])?", space) or keyword.iskeyword(space):
        raise UsageError(f'"{name}" cannot name a package: use letters, digits and hyphens.')
    taken = {o.name.partition(".")[0] for o in registry.nodes() if o.origin == BUILT_IN}
    if space in {BUILT_IN, *taken, *sys.stdlib_module_names}:
        raise UsageError(f'the name "{space}" is taken, by Tectum or by Python: choose another.')
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} exists already.")
    loader = PackageLoader("tectum.cli", "templates/plugin")
    templates = Environment(loader=loader, keep_trailing_newline=True)
    for template, target in {
        "pyproject.toml": "pyproject.toml",
        "init.py": f"src/{space}/__init__.py",
        "graph.yaml": f"src/{space}/{name}-saliency.yaml",
        "test.py": f"tests/test_{space}.py",
    }.items():
        text = templates.get_template(f"{template}.jinja").render(name=name, space=space)
        (folder / target).parent.mkdir(parents=True, exist_ok=True)
        (folder / target).write_text(text, encoding="utf-8")
    (folder / "src" / space / "py.typed").touch()


def new_graph(file: Path, base: str) -> None:
    """A file that extends `base`, with each stage and its parameters ready to be uncommented."""
    flat, path = load_graph(base), find_graph(base, Path.cwd())
    declared = read_graph(path, Problems())
    assert declared is not None
    if file.exists():
        raise UsageError(f"{file} exists already.")
    source = os.path.relpath(path, file.resolve().parent) if is_file_name(base) else base
    head = {"version": FORMAT_VERSION, "about": f"A variant of {flat.name}.", "extends": source}
    lines = [dump_yaml({key: value}, flow=False).strip() for key, value in head.items()]
    lines += ["nodes:  # uncomment a stage to change it; it keeps its wiring"]
    saved = flat.to_data()["nodes"]
    for name, member in declared.nodes.items():
        assert member.use is not None
        use = str(member.use.value)
        kind = {} if is_file_name(use) else {"use": use}
        stage: dict[str, Any] = kind | {"with": saved[name]["with"] if name in saved else {}}
        lines.append(f"  # {name}: {dump_yaml(stage, flow=True).strip()}")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("\n".join(lines) + "\n", encoding="utf-8")
