"""Resolves every wire through the subgraphs, and checks ports, types and cycles."""

import re
from collections.abc import Mapping
from contextlib import suppress

import networkx as nx

from tectum.errors import hint
from tectum.graph.declaration import Member
from tectum.graph.expand import Scope
from tectum.graph.flat import FlatGraph, FlatNode, GatherType, InputType, Wire
from tectum.graph.kinds import KNOWN, Kind
from tectum.graph.nodes import Port
from tectum.graph.problems import Located, Problems, Where
from tectum.graph.registry import registry


class _UnresolvedError(Exception):
    """A wire leads nowhere. The message is empty if the cause is reported elsewhere."""


class Wiring:
    def __init__(self, root: Scope, problems: Problems) -> None:
        self.root, self.problems = root, problems
        self.flat = FlatGraph(root.graph.name, root.graph.about)
        self._following: set[tuple[str, str]] = set()
        #: The nodes that are off, and whose first source is taken in place of their output.
        self._passed_on: set[str] = set()
        self._collect(root)

    def connect(self) -> FlatGraph:
        self._connect(self.root)
        for name, given in self.root.graph.outputs.items():
            if wire := self.wire(given):
                self.flat.outputs[name] = wire
        for caption, given in self.root.graph.report.items():
            # A swap may remove what an inherited caption shows; that is no mistake of the user's.
            if wire := self.wire(given, quiet=self._swapped(given)):
                self.flat.report[caption] = wire
        self._keep(self.root)
        if not self.root.graph.outputs:
            self.problems.add(self.root.graph.where, "the graph has no outputs.")
        self._check_cycles()
        return self.flat

    def wire(
        self, given: Located, *, quiet: bool = False, scope: Scope | None = None
    ) -> Wire | None:
        """The wire that a source names, by default in the outermost graph."""
        try:
            wire = self._resolve(scope or self.root, given)
            if wire.previous:
                raise _UnresolvedError("previous() can only feed a port.")
        except _UnresolvedError as error:
            if str(error) and not quiet:
                self.problems.add(given.where, str(error))
            return None
        return wire

    def _keep(self, scope: Scope) -> None:
        """An entry that a variant has left missing or unused is dropped without complaint."""
        for name, given in scope.graph.keep.items():
            source = given.value.partition(".")[0]
            member = scope.graph.nodes.get(source)
            optional = name in scope.graph.inherited_keep or bool(member and member.swapped)
            optional |= source in scope.off
            if source in scope.off and scope.prefix + source not in self._passed_on:
                continue
            wire = self.wire(given, quiet=optional, scope=scope)
            if wire and (self._is_read(wire) or not optional):
                self.flat.keep[scope.prefix + name] = wire
        for inner in scope.members.values():
            if isinstance(inner, Scope):
                self._keep(inner)

    def _is_read(self, wire: Wire) -> bool:
        ports = (own for node in self.flat.nodes.values() for own in node.wires.values())
        read = (*ports, *self.flat.outputs.values(), *self.flat.report.values())
        return any(own._replace(previous=False) == wire for own in read)

    def _swapped(self, given: Located) -> bool:
        name = given.value.partition(".")[0]
        member = self.root.graph.nodes.get(name)
        if member is None:
            return given.where.source != self.root.graph.where.source
        return name in self.root.off or member.where.source != given.where.source

    def _collect(self, scope: Scope) -> None:
        for name in (*scope.graph.inputs, *scope.graph.nodes):
            member = scope.members.get(name)
            if isinstance(member, Scope):
                self._collect(member)
            elif member is not None:
                self.flat.nodes[member.path] = member

    def _connect(self, scope: Scope) -> None:
        for name, declared in scope.graph.nodes.items():
            member = scope.members.get(name)
            if isinstance(member, FlatNode):
                ports = member.type.contract.ports
                self._check_names(member.path, declared, ports)
                for key, port in ports.items():
                    if wire := self._port(scope, member.path, declared, key, port):
                        member.wires[key] = wire
            elif isinstance(member, Scope):
                self._check_names(scope.prefix + name, declared, member.graph.inputs)
                self._connect(member)
                for given in member.graph.outputs.values():
                    self._try(member, given)
            elif name not in scope.off:  # a broken node's sources may hold further mistakes
                for given in declared.wires.values():
                    if isinstance(given.value, str):
                        self._try(scope, given)

    def _check_names(self, path: str, declared: Member, ports: Mapping[str, object]) -> None:
        for key in declared.wires.keys() - ports.keys() - declared.inherited:
            message = f'node "{path}" has no port "{key}".{hint(key, ports)}'
            self.problems.add(declared.wires[key].where, message)

    def _try(self, scope: Scope, given: Located) -> Wire | None:
        try:
            return self._resolve(scope, given)
        except _UnresolvedError as error:
            if str(error):
                self.problems.add(given.where, str(error))
            return None

    def _port(self, scope: Scope, path: str, declared: Member, key: str, port: Port) -> Wire | None:
        given = declared.wires.get(key)
        if given is None or (port.optional and _is_off(scope, given.value)):
            if port.kind.supplied:
                return self._supplied(port.kind)
            if not port.optional:
                message = f'node "{path}" needs a wire to its port {key}: {port.kind.label}.'
                self.problems.add(declared.where, message + self._givers(scope, port.kind, path))
            return None
        if isinstance(given.value, Mapping):
            return self._gather(scope, path, key, port.kind, given)
        wire = self._try(scope, given)
        if wire and (kind := self.flat.kind(wire)) != port.kind:
            message = f'node "{path}" takes {key}: {port.kind.label}, but "{given.value}" gives'
            advice = self._givers(scope, port.kind, path)
            if kind == port.kind.item:
                advice += f"\n  To make {port.kind.label} of it, write {key}: [{given.value}]"
            else:
                advice += _converters(kind, port.kind)
            self.problems.add(given.where, f"{message} {kind.label}.{advice}")
            return None
        if wire and wire.previous and not port.optional:
            message = f'previous() is None at first, which port {key} of "{path}" does not take.'
            self.problems.add(given.where, f"{message} Annotate it as {port.kind.label} | None.")
        return wire

    def _gather(self, scope: Scope, path: str, key: str, kind: Kind, given: Located) -> Wire | None:
        sources = {name: text for name, text in given.value.items() if not _is_off(scope, text)}
        if kind.item is None or not sources:
            amount = "at least one source" if kind.item else "one source, not several"
            self.problems.add(given.where, f'node "{path}" takes {key}: {kind.label}, {amount}.')
            return None
        wires = {}
        for name, text in sources.items():
            if (wire := self._try(scope, Located(text, given.where))) is None:
                continue
            if wire.previous or self.flat.kind(wire) not in (kind, kind.item):
                what = "feedback" if wire.previous else self.flat.kind(wire).label
                message = f'node "{path}" takes {key}: {kind.label}, but "{text}" gives {what}.'
                advice = "" if wire.previous else _converters(self.flat.kind(wire), kind)
                self.problems.add(given.where, message + advice)
            wires[name] = wire
        gather = GatherType(kind, {name: self.flat.kind(wire) for name, wire in wires.items()})
        joined = FlatNode(f"{path}:{key}", gather, {}, given.where, wires)
        self.flat.nodes[joined.path] = joined
        return Wire(joined.path, "all")

    def _supplied(self, kind: Kind) -> Wire:
        path = next((node.path for node, found in self.flat.inputs() if found == kind), None)
        if path is None:
            path = kind.name.lower()
            while path in self.flat.nodes:
                path += "_"
            self.flat.nodes[path] = FlatNode(path, InputType(kind), {}, Where(path))
        return Wire(path, "value")

    def _givers(self, scope: Scope, kind: Kind, taker: str) -> str:
        names = [
            name if index == 0 else f"{name}.{output}"
            for name, member in scope.members.items()
            if isinstance(member, FlatNode) and member.path != taker
            for index, (output, found) in enumerate(member.type.contract.outputs.items())
            if found == kind
        ]
        return f"\n  Nodes here that give {kind.label}: {', '.join(names)}" if names else ""

    def _resolve(self, scope: Scope, given: Located) -> Wire:
        text = str(given.value).strip()
        if feedback := re.fullmatch(r"previous\(([^()]*)\)", text):
            return self._resolve(scope, Located(feedback[1], given.where))._replace(previous=True)
        if (scope.prefix, text) in self._following:
            raise _UnresolvedError(f'"{text}" is fed by itself, in a cycle.')
        self._following.add((scope.prefix, text))
        try:
            return self._follow(scope, *text.partition(".")[::2], given.where)
        finally:
            self._following.discard((scope.prefix, text))

    def _follow(self, scope: Scope, name: str, rest: str, where: Where) -> Wire:
        graph, member = scope.graph, scope.members.get(name)
        if name not in graph.inputs | graph.nodes:
            known = graph.inputs | graph.nodes
            raise _UnresolvedError(f'there is no node or input "{name}".{hint(name, known)}')
        if name in scope.off:  # it passes on what its first port was given
            first = next(iter(graph.nodes[name].wires.values()), None)
            if first is None or not isinstance(first.value, str):
                raise _UnresolvedError(f'"{name}" is off, and has no single source to pass on.')
            self._passed_on.add(scope.prefix + name)
            return self._resolve(scope, first)
        if name in graph.inputs and scope.caller:
            return self._argument(scope, name, *scope.caller)
        if isinstance(member, Scope):
            outputs = member.graph.outputs
            if given := outputs.get(rest or next(iter(outputs), "")):
                return self._try(member, given) or _give_up()
            if rest.partition(".")[0] in member.graph.inputs | member.graph.nodes:
                return self._resolve(member, Located(rest, where))
            raise _UnresolvedError(f'"{name}" has no output "{rest}".{hint(rest, outputs)}')
        if member is None:
            return _give_up()
        contract = member.type.contract
        if (output := rest or next(iter(contract.outputs), "")) in contract.outputs:
            return Wire(member.path, output)
        if rest in contract.ports:  # what the node is given there
            declared, port = graph.nodes[name], contract.ports[rest]
            return self._port(scope, member.path, declared, rest, port) or _give_up()
        raise _UnresolvedError(f'"{name}" has no output "{rest}".{hint(rest, contract.outputs)}')

    def _argument(self, scope: Scope, name: str, caller: Scope, declared: Member) -> Wire:
        """What the outer graph wires to a subgraph's input."""
        member = scope.graph.inputs[name]
        kind = str(member.use.value) if member.use else ""
        if kind not in KNOWN:
            message = f'input "{name}" has the unknown type "{kind}".{hint(kind, KNOWN)}'
            self.problems.add(member.where, message)
            return _give_up()
        port = Port(KNOWN[kind], optional=_is_feedback(declared.wires.get(name)))
        return self._port(caller, scope.prefix[:-1], declared, name, port) or _give_up()

    def _check_cycles(self) -> None:
        links = dependencies(self.flat)
        for group in nx.strongly_connected_components(links):
            first = min(group, key=lambda path: self.flat.nodes[path].where.line)
            if len(group) > 1 or links.has_edge(first, first):
                cycle = [edge[0] for edge in nx.find_cycle(links.subgraph(group), first)]
                names = [path for path in cycle if ":" not in path]
                message = f"these nodes form a cycle: {' -> '.join([*names, names[0]])}."
                advice = " For feedback from the last step, write previous(NODE)."
                self.problems.add(self.flat.nodes[first].where, message + advice)


def dependencies(flat: FlatGraph) -> "nx.DiGraph[str]":
    """Who feeds whom within one step."""
    links: nx.DiGraph[str] = nx.DiGraph()
    links.add_nodes_from(flat.nodes)
    for node in flat.nodes.values():
        links.add_edges_from((w.node, node.path) for w in node.wires.values() if not w.previous)
    return links


def _converters(given: Kind, wanted: Kind) -> str:
    """Names the nodes that need only a value of the one kind to give the other, or its items."""
    names = []
    for name, node_type, _ in registry.nodes():
        with suppress(TypeError, NameError):  # a miswritten node is reported where it is used
            ports = node_type.contract.ports.values()
            needed = [port.kind for port in ports if not (port.optional or port.kind.supplied)]
            first = next(iter(node_type.contract.outputs.values()), None)
            if needed == [given] and first and first in (wanted, wanted.item):
                names.append(name)
    if not names:
        return ""
    return f"\n  To convert it, put one of these between them: {', '.join(names[:4])}"


def _give_up() -> Wire:
    raise _UnresolvedError


def _is_off(scope: Scope, source: object) -> bool:
    name = str(source).removeprefix("previous(").rstrip(")").partition(".")[0]
    return name in scope.off


def _is_feedback(given: Located | None) -> bool:
    return given is not None and str(given.value).startswith("previous(")
