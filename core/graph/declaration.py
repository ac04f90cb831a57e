"""A graph as declared: its file, with whatever that extends folded in."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from tectum.errors import UsageError, hint
from tectum.graph.problems import Located, Problems, Where
from tectum.graph.registry import registry
from tectum.graph.spec import FORMAT_VERSION, GraphSpec, InputSpec, NodeSpec
from tectum.graph.yaml_file import read_yaml

MAX_NESTING = 20  # of `extends`, and of graphs within graphs

Locate = Callable[..., Where]


@dataclass
class Member:
    """A node, or an input. An input's `use` is its type."""

    where: Where
    use: Located | None = None
    wires: dict[str, Located] = field(default_factory=dict)
    parameters: dict[str, Located] = field(default_factory=dict)
    #: Wires made for an earlier `use`. Those that the new one has no port for are dropped.
    inherited: set[str] = field(default_factory=set)
    malformed: bool = False
    #: A setting has changed its type.
    swapped: bool = False

    def swap(self, use: Located) -> None:
        if self.use is not None and self.use.value != use.value:
            self.parameters, self.inherited, self.where = {}, set(self.wires), use.where
        self.use = use


@dataclass
class Declaration:
    name: str
    where: Where
    about: str = ""
    inputs: dict[str, Member] = field(default_factory=dict)
    nodes: dict[str, Member] = field(default_factory=dict)
    outputs: dict[str, Located] = field(default_factory=dict)
    report: dict[str, Located] = field(default_factory=dict)
    keep: dict[str, Located] = field(default_factory=dict)
    #: The entries of `keep` that come from the graph that it extends.
    inherited_keep: set[str] = field(default_factory=set)


def is_file_name(name: str) -> bool:
    return name.lower().endswith((".yaml", ".yml")) or "/" in name or "\\" in name


def find_graph(name: str, folder: Path) -> Path:
    if not is_file_name(name):
        try:
            return registry.graph(name).absolute()
        except UsageError as error:
            if not (folder / f"{name}.yaml").is_file():
                raise
            raise UsageError(f'there is no graph "{name}". Did you mean "{name}.yaml"?') from error
    if not (folder / name).is_file():
        raise UsageError(f'there is no graph file "{name}" (looked in {folder}).')
    return (folder / name).resolve()


def read_graph(path: Path, problems: Problems, chain: tuple[Path, ...] = ()) -> Declaration | None:
    if (found := read_yaml(path, problems)) is None:
        return None
    data, lines = found

    def locate(*keys: Any) -> Where:
        known = next(keys[:n] for n in range(len(keys), -1, -1) if keys[:n] in lines)
        return Where(path, lines[known])

    return declare(data, path.stem, locate, problems, (*chain, path))


def declare(
    data: Any, name: str, locate: Locate, problems: Problems, chain: tuple[Path, ...] = ()
) -> Declaration | None:
    """Check the shape of a graph's data, and lay it over the graph that it extends."""
    if not isinstance(data, Mapping):
        problems.add(locate(), "a graph is a mapping with inputs, nodes and outputs.")
        return None
    if str(data.get("version", FORMAT_VERSION)) not in (f"{FORMAT_VERSION}", f"{FORMAT_VERSION}.0"):
        message = f"this Tectum reads graph files of version {FORMAT_VERSION}"
        problems.add(locate("version"), f"{message}, not {data['version']!r}.")
        return None
    if not (chain and registry.is_built_in(chain[-1])):
        try:
            data = registry.upgrade_graph(data)
        except UsageError as error:
            problems.add(locate(), str(error))
            return None
    spec, malformed = _validate(data, locate, problems)
    graph: Declaration | None = Declaration(name, locate())
    if spec.extends is not None:
        graph = _base(spec.extends, locate("extends"), problems, chain)
    if graph is None:
        return None
    graph.name, graph.where, graph.about = name, locate(), spec.about or graph.about
    for key, given in spec.inputs.items():
        _merge(graph.inputs, key, _input_as_node(given), locate, "inputs")
    for key, changes in spec.nodes.items():
        _merge(graph.nodes, key, changes, locate, "nodes")
    for section, key in malformed:
        getattr(graph, section).setdefault(key, Member(locate(section, key))).malformed = True
    graph.inherited_keep = graph.keep.keys() - spec.keep.keys()
    for section in ("outputs", "report", "keep"):
        for key, source in getattr(spec, section).items():
            _put(getattr(graph, section), key, source, locate(section, key))
    return graph


def _base(
    name: str, where: Where, problems: Problems, chain: tuple[Path, ...]
) -> Declaration | None:
    try:
        path = find_graph(name, where.folder)
        check_nesting(path, chain, "extends")
    except UsageError as error:
        problems.add(where, str(error))
        return None
    return read_graph(path, problems, chain)


def check_nesting(path: Path, chain: tuple[Path, ...], verb: str) -> None:
    if path in chain:
        loop = " -> ".join(link.name for link in (*chain[chain.index(path) :], path))
        raise UsageError(f"the graph {verb} itself, in a loop: {loop}.")
    if len(chain) >= MAX_NESTING:
        raise UsageError(f"graphs may be nested at most {MAX_NESTING} deep.")


def _input_as_node(given: str | InputSpec | None) -> NodeSpec | None:
    if isinstance(given, InputSpec):
        return NodeSpec.model_validate({"use": given.type, "with": given.model_extra})
    return None if given is None else NodeSpec.model_validate({"use": given})


def _merge(
    members: dict[str, Member], name: str, changes: NodeSpec | None, locate: Locate, section: str
) -> None:
    if changes is None:
        members.pop(name, None)
        return
    member = members.setdefault(name, Member(locate(section, name)))
    if changes.use is not None:
        member.swap(Located(changes.use, locate(section, name, "use")))
    for port, source in (changes.wires or {}).items():
        if isinstance(source, list):
            source = {entry: entry for entry in source}
        elif isinstance(source, dict):  # a mapping adds to the one that it extends
            before = member.wires[port].value if port in member.wires else None
            merged = (before if isinstance(before, dict) else {}) | source
            source = {key: entry for key, entry in merged.items() if entry is not None}
        member.inherited.discard(port)
        _put(member.wires, port, source, locate(section, name, "in", port))
    for key, value in (changes.parameters or {}).items():
        keys = (key,) if section == "inputs" else ("with", key)
        member.parameters[key] = Located(value, locate(section, name, *keys))


def _put(entries: dict[str, Located], key: str, value: Any, where: Where) -> None:
    if value is None:
        entries.pop(key, None)
    else:
        entries[key] = Located(value, where)


def _validate(
    given: Mapping[Any, Any], locate: Locate, problems: Problems
) -> tuple[GraphSpec, list[tuple[str, str]]]:
    """Report and set aside the malformed parts, so that the rest can still be checked."""
    data = {key: copy.copy(value) for key, value in given.items() if value is not None}
    data.pop("version", None)  # checked already
    malformed: list[tuple[str, str]] = []
    while True:
        try:
            return GraphSpec.model_validate(data), malformed
        except ValidationError as error:
            first = error.errors()[0]
        keys = first["loc"]
        problems.add(locate(*keys), _describe(keys, first["type"], first["msg"]))
        if len(keys) == 1:
            del data[keys[0]]
            continue
        name = next(key for key in data[keys[0]] if keys[1] in (key, str(key), repr(key)))
        del data[keys[0]][name]
        if keys[0] in ("nodes", "inputs"):
            malformed.append((str(keys[0]), str(name)))


def _describe(keys: tuple[Any, ...], fault: str, message: str) -> str:
    if fault == "extra_forbidden":
        fields = (GraphSpec if len(keys) == 1 else NodeSpec).model_fields
        known = [entry.alias or name for name, entry in fields.items()]
        return f'unknown key "{keys[-1]}".{hint(keys[-1], known)}'
    if keys[-1] == "[key]":
        return f'"{keys[-2]}" cannot be a name: start with a letter; use letters, digits, _ and -.'
    if keys[0] == "nodes" and len(keys) == 2:
        return f'node "{keys[1]}" must be a mapping, such as {{use: TYPE, in: {{PORT: SOURCE}}}}.'
    shown = keys[: 4 if keys[0] == "nodes" else 2]
    return f"{'.'.join(map(str, shown))}: {message[0].lower()}{message[1:]}."
