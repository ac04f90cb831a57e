"""Applies settings, opens subgraphs and checks parameters. Wires are left to `wiring`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from tectum.errors import UsageError, hint
from tectum.graph.declaration import (
    Declaration,
    Member,
    check_nesting,
    find_graph,
    is_file_name,
    read_graph,
)
from tectum.graph.flat import FlatNode, InputType
from tectum.graph.kinds import KNOWN
from tectum.graph.nodes import NodeType
from tectum.graph.parameters import check_parameters
from tectum.graph.problems import SETTING, Located, Problems, Where
from tectum.graph.registry import registry

MAX_NODES = 2000
OFF = "off"  # as a node's type: leave the node out


@dataclass(frozen=True)
class Setting:
    """`a.b=value`. What is left of the key shrinks on the way down to the node that it means."""

    key: tuple[str, ...]
    given: Located
    pattern: bool = False  # it starts with a wildcard, and applies wherever it fits
    hits: list[str] = field(default_factory=list)

    @property
    def swaps(self) -> bool:
        return len(self.key) == 1


def settings_from(entries: Mapping[str, Located]) -> list[Setting]:
    """Swaps come first, since they drop the parameters of the old type."""
    settings = [Setting(tuple(k.split(".")), v, k.startswith("*")) for k, v in entries.items()]
    return sorted(settings, key=lambda setting: (len(setting.key), not setting.pattern))


@dataclass
class Scope:
    """One graph in the tree of subgraphs."""

    graph: Declaration
    prefix: str = ""
    #: The scope that uses this one, and the node there that stands for it.
    caller: "tuple[Scope, Member] | None" = None
    #: A member with a mistake is absent, and causes no further messages.
    members: "dict[str, FlatNode | Scope]" = field(default_factory=dict)
    off: set[str] = field(default_factory=set)


class Expander:
    def __init__(self, problems: Problems) -> None:
        self.problems = problems
        self.count = 0

    def expand(self, scope: Scope, settings: list[Setting], chain: tuple[Path, ...]) -> Scope:
        graph = scope.graph
        for name in graph.inputs.keys() & graph.nodes.keys():
            self.problems.add(graph.nodes[name].where, f'"{name}" is both an input and a node.')
        for setting in settings:
            name = setting.key[0]
            if name in graph.inputs and scope.caller:
                message = f'"{name}" is an input of a subgraph: set it on the outer graph.'
                self.problems.add(setting.given.where, message)
            elif not name.startswith("*") and name not in graph.inputs | graph.nodes:
                message = f'{graph.name} has no node "{name}".'
                self.problems.add(
                    setting.given.where, message + hint(name, graph.inputs | graph.nodes)
                )
        for name, member in graph.nodes.items():
            self._node(scope, name, member, settings, chain)
        if scope.caller is None:  # after the nodes, which may bring value types of their own
            for name, member in graph.inputs.items():
                self._input(scope, name, member, settings)
        return scope

    def check_patterns(self, settings: Iterable[Setting]) -> None:
        for setting in settings:
            if setting.pattern and not setting.hits:
                self.problems.add(setting.given.where, f'"{".".join(setting.key)}" fits no node.')

    def _node(
        self,
        scope: Scope,
        name: str,
        member: Member,
        settings: list[Setting],
        chain: tuple[Path, ...],
    ) -> None:
        self.count += 1
        if self.count > MAX_NODES:
            self.problems.add(member.where, f"a graph may have at most {MAX_NODES:,} nodes.")
            self.problems.raise_if_any()
        inner = _apply(name, member, settings)
        if member.malformed:
            return
        if member.use is None:
            self.problems.add(member.where, f'node "{name}" needs `use`, to say what it is.')
            return
        use, path = str(member.use.value), scope.prefix + name
        try:
            if member.use.value in (OFF, False, None):
                scope.off.add(name)
                for setting in (setting for setting in inner if not setting.pattern):
                    self.problems.add(setting.given.where, f'it has no effect: "{path}" is off.')
            elif "." in use and not is_file_name(use):
                scope.members[name] = self._leaf(path, _usable(use), member, inner)
            else:
                file = find_graph(use, member.use.where.folder)
                check_nesting(file, chain, "uses")
                if graph := read_graph(file, self.problems):
                    own = settings_from(member.parameters)
                    child = Scope(graph, f"{path}.", (scope, member))
                    scope.members[name] = self.expand(child, own + inner, (*chain, file))
                    self.check_patterns(own)
        except UsageError as error:
            if self.count > MAX_NODES:
                raise
            self.problems.add(member.use.where, str(error))

    def _input(self, scope: Scope, name: str, member: Member, settings: list[Setting]) -> None:
        inner = _apply(name, member, [s for s in settings if not (s.pattern and s.swaps)])
        kind = str(member.use.value) if member.use else ""
        if kind in KNOWN:
            scope.members[name] = self._leaf(name, InputType(KNOWN[kind]), member, inner)
        elif not member.malformed:
            message = f'input "{name}" has the unknown type "{kind}".'
            self.problems.add(member.where, message + hint(kind, KNOWN))

    def _leaf(
        self, path: str, node_type: NodeType, member: Member, settings: list[Setting]
    ) -> FlatNode:
        given, contract = dict(member.parameters), node_type.contract
        for setting in settings:
            key = ".".join(setting.key)
            if key in contract.ports and not setting.pattern:
                member.wires[key] = setting.given
                setting.hits.append(path)
            elif key in contract.parameters or not setting.pattern:
                given[key] = setting.given
                setting.hits.append(path)
        parameters = check_parameters(path, node_type, given, member.where, self.problems)
        places = {key: located.where for key, located in given.items()}
        places |= {"": member.use.where} if member.use else {}
        return FlatNode(path, node_type, parameters, member.where, places=places)


def _apply(name: str, member: Member, settings: list[Setting]) -> list[Setting]:
    """Make the swaps meant for this member, and give the settings that reach inside it."""
    inner: list[Setting] = []
    for setting in settings:
        matches = fnmatchcase(name, setting.key[0])
        if matches and setting.swaps and isinstance(nested := setting.given.value, Mapping):
            inner += settings_from(
                {str(k): Located(nested[k], setting.given.where) for k in nested}
            )
            setting.hits.append(name)
        elif matches and setting.swaps:
            if member.use is None or member.use.value != setting.given.value:
                inner = [earlier for earlier in inner if earlier.key[0].startswith("*")]
                member.swapped = True
            member.swap(setting.given)
            setting.hits.append(name)
        elif matches:
            inner.append(replace(setting, key=setting.key[1:]))
        elif setting.key[0].startswith("*"):
            inner.append(setting)
    return inner


def _usable(name: str) -> NodeType:
    node_type = registry.node(name)
    try:
        _ = node_type.contract
    except (TypeError, NameError) as error:
        raise UsageError(f'the node "{name}" is not written rightly: {error}.') from error
    return node_type


def typed_settings(given: Mapping[str, Any]) -> list[Setting]:
    """Settings from the command line or from Python, where a node may stand for its name."""
    entries = {}
    for key, value in given.items():
        value = value.node_type.name if hasattr(value, "node_type") else value
        entries[key] = Located(value, Where(SETTING + key))
    return settings_from(entries)
