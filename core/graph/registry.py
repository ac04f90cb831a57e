"""Finds nodes, graphs and writers by name, importing only the plugins that are asked for."""

import copy
import hashlib
import importlib.util
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from importlib.machinery import SourceFileLoader
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any, Generic, NamedTuple, TypeVar

import pluggy

from tectum.errors import UsageError, hint, own_traceback
from tectum.graph import hooks
from tectum.graph.memory import StoredMemory
from tectum.graph.nodes import DEFINED, NodeType

T = TypeVar("T")
BUILT_IN = "tectum"


class Offer(NamedTuple, Generic[T]):
    name: str
    item: T
    origin: str


class Installed(NamedTuple):
    namespace: str
    origin: str
    load: Callable[[], ModuleType]


class _DefinedNodes:
    """The `tectum_nodes` hook of a module that has none of its own."""

    def __init__(self, module: ModuleType) -> None:
        self.prefix = f"{module.__name__}."

    @hooks.hook
    def tectum_nodes(self) -> list[Callable[..., Any]]:
        return [t.target for (home, _), t in DEFINED.items() if f"{home}.".startswith(self.prefix)]


class _Uncached(SourceFileLoader):
    """Python's cached bytecode misses an edit of the same length within the same second."""

    def path_stats(self, path: str) -> Mapping[str, Any]:
        raise OSError


class Registry:
    def __init__(self) -> None:
        self._manager = pluggy.PluginManager("tectum")
        self._manager.add_hookspecs(hooks)
        self._origins: dict[object, str] = {}
        self.files: dict[Path, ModuleType] = {}
        #: Why each plugin that could not be imported failed.
        self.broken: dict[str, str] = {}

    @cached_property
    def _waiting(self) -> list[Installed]:
        found = entry_points(group="tectum")
        return [Installed(e.name, e.dist.name if e.dist else e.module, e.load) for e in found]

    def add_file(self, path: Path) -> None:
        """Import a plugin from a Python file. Adding it again replaces it."""
        path = path.resolve()
        if any(path == Path(getattr(m, "__file__", "")).resolve() for m in self._loose()):
            return  # the program has imported it itself
        stem = re.sub(r"\W", "_", path.stem, flags=re.ASCII)
        name = f"plugin_{stem}_{hashlib.sha256(bytes(path)).hexdigest()[:8]}"
        spec = importlib.util.spec_from_file_location(name, path, loader=_Uncached(name, str(path)))
        if not (path.is_file() and path.suffix == ".py") or spec is None or spec.loader is None:
            raise UsageError(f"{path}: a plugin must be a Python file that exists")
        self._forget(name)
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        if self._register(str(path), partial(_execute, module, spec.loader)):
            self.files[path] = module
        else:
            self._forget(name)

    def node(self, name: str) -> NodeType:
        return self._find("node", name, name.partition(".")[0], self._nodes)

    def graph(self, name: str) -> Path:
        return self._find("graph", name, "graphs", self._graphs)

    def nodes(self) -> list[Offer[NodeType]]:
        self._load(lambda _: True)
        return sorted(self._nodes(), key=lambda offer: offer.name)

    def namespace(self, name: str) -> list[NodeType]:
        self._load(lambda plugin: plugin.namespace == name)
        return [offer.item for offer in self._nodes() if offer.name.startswith(f"{name}.")]

    def graphs(self) -> list[Offer[Path]]:
        self._load(lambda _: True)
        return sorted(self._graphs(), key=lambda offer: offer.name)

    def third_party(self) -> list[ModuleType]:
        """The modules of the plugins in use that are not Tectum's own."""
        plugins = (plugin for plugin, origin in self._origins.items() if origin != BUILT_IN)
        return [
            p for p in plugins if isinstance(p, ModuleType) and sys.modules.get(p.__name__) is p
        ]

    def names(self) -> list[str]:
        return [offer.name for offer in self.nodes()] + [offer.name for offer in self.graphs()]

    def writers(self) -> list[Any]:
        """The writers of the plugins in use: a type's writer comes with the nodes that give it."""
        return [writer for writer, _ in self._call("tectum_writers")]

    def readers(self) -> list[Callable[[Path], Any]]:
        """Tectum's own come last, so that a plugin's can take a layout over."""
        self._load(lambda plugin: plugin.namespace == "datasets")
        offers = sorted(self._call("tectum_readers"), key=lambda offer: offer[1] == BUILT_IN)
        return [reader for reader, _ in offers]

    def is_built_in(self, graph_file: Path) -> bool:
        return not self._built_in_folders.isdisjoint(graph_file.resolve().parents)

    def upgrade_graph(self, data: Mapping[str, Any]) -> dict[str, Any]:
        nodes = data.get("nodes")
        entries = nodes.values() if isinstance(nodes, Mapping) else ()
        types = [str(entry.get("use")) for entry in entries if isinstance(entry, Mapping)]
        return self._upgrade("tectum_upgrade_graph", types, dict(data))

    def upgrade_memory(self, stored: StoredMemory, wanted: Mapping[str, str]) -> StoredMemory:
        return self._upgrade("tectum_upgrade_memory", stored.nodes.values(), stored, dict(wanted))

    @cached_property
    def _built_in_folders(self) -> set[Path]:
        self._load(lambda plugin: plugin.namespace == "graphs")
        return {offer.item.resolve().parent for offer in self._graphs() if offer.origin == BUILT_IN}

    def _find(
        self, what: str, name: str, namespace: str, offers: Callable[[], Iterable[Offer[T]]]
    ) -> T:
        # A plugin need not be named after its namespace, so the others are tried before giving up.
        searches: list[Callable[[Installed], bool]] = [
            lambda plugin: plugin.namespace in (namespace, name),
            lambda plugin: plugin.origin != BUILT_IN,
        ]
        for wanted in searches:
            self._load(wanted)
            found = [offer for offer in offers() if offer.name == name]
            if len(found) > 1:
                origins = " and ".join(sorted(offer.origin for offer in found))
                raise UsageError(f'the {what} "{name}" is claimed by both {origins}.')
            if found:
                return found[0].item
        names = self.names()
        advice = hint(name, names) or " `tectum list` shows them all."
        if what == "node" and not any(known.startswith(f"{namespace}.") for known in names):
            advice += f' If "{namespace}" is a plugin, install it or give its file with --plugin.'
        failures = "".join(f"\n  Plugin {who} failed: {why}" for who, why in self.broken.items())
        raise UsageError(f'there is no {what} "{name}".{advice}{failures}')

    def _nodes(self) -> Iterator[Offer[NodeType]]:
        origins = {target.node_type: origin for target, origin in self._call("tectum_nodes")}
        for (module, _), defined in DEFINED.items():  # those of a script or a notebook
            if defined not in origins and not self._has_hook(module):
                origins[defined] = f"module {module}"
        return (Offer(found.name, found, origin) for found, origin in origins.items())

    def _loose(self) -> list[ModuleType]:
        """The scripts, notebooks and imported modules that define nodes but are no plugins."""
        homes = dict.fromkeys(home for home, _ in DEFINED)
        return [sys.modules[h] for h in homes if h in sys.modules and not self._has_hook(h)]

    def _has_hook(self, module: str) -> bool:
        return any(f"{module}.".startswith(f"{n}.") for n, _ in self._manager.list_name_plugin())

    def _graphs(self) -> Iterator[Offer[Path]]:
        return (Offer(Path(p).stem, Path(p), origin) for p, origin in self._call("tectum_graphs"))

    def _implementations(self, name: str) -> list[tuple[Callable[..., Any], str]]:
        """Those of a hook in the plugins loaded so far, each with its origin."""
        registered = getattr(self._manager.hook, name).get_hookimpls()
        return [(one.function, self._origins[one.plugin]) for one in registered] + [
            (getattr(module, name), f"module {module.__name__}")
            for module in self._loose()
            if hasattr(getattr(module, name, None), "tectum_impl")
        ]

    def _call(self, name: str) -> Iterator[tuple[Any, str]]:
        """Each implementation is called on its own, so that a result has an origin."""
        for function, origin in self._implementations(name):
            try:
                yield from [(item, origin) for item in function()]
            except Exception as error:
                self._report(origin, error)

    def _upgrade(self, name: str, types: Iterable[str], old: T, *more: Any) -> T:
        """Pass `old` through each plugin in turn, once those that provide `types` are loaded."""
        namespaces = {"graphs", *(node_type.partition(".")[0] for node_type in types)}
        self._load(lambda plugin: plugin.namespace in namespaces)
        for function, origin in self._implementations(name):
            try:
                new = function(copy.deepcopy(old), *more)
                if not isinstance(new, type(old) | None):
                    raise TypeError(f"it gave {type(new).__name__}")
            except UsageError:
                raise
            except Exception as error:  # the usual checks go on to say what is wrong with `old`
                why = f"{type(error).__name__}: {error}"
                warnings.warn(f"{name} of {origin} failed: {why}", stacklevel=1)
            else:
                old = old if new is None else new
        return old

    def _load(self, wanted: Callable[[Installed], bool]) -> None:
        for plugin in [plugin for plugin in self._waiting if wanted(plugin)]:
            self._waiting.remove(plugin)
            self._register(plugin.origin, plugin.load)

    def _register(self, origin: str, load: Callable[[], ModuleType]) -> bool:
        before = set(DEFINED)
        try:
            module = load()
            plugins: dict[str, object] = {module.__name__: module}
            if not hasattr(module, "tectum_nodes"):
                plugins[f"{module.__name__}:nodes"] = _DefinedNodes(module)
            for name, plugin in plugins.items():
                if not self._manager.has_plugin(name):
                    self._origins[plugin] = origin
                    self._manager.register(plugin, name)
        except (Exception, SystemExit) as error:
            for key in set(DEFINED) - before:
                if key[0] not in sys.modules:
                    del DEFINED[key]
            self._report(origin, error)
            return False
        self.broken.pop(origin, None)
        return True

    def _forget(self, module: str) -> None:
        for name in filter(self._manager.has_plugin, (module, f"{module}:nodes")):
            self._manager.unregister(name=name)
        for key in [key for key in DEFINED if key[0] == module]:
            del DEFINED[key]

    def _report(self, origin: str, error: BaseException) -> None:
        why = f"{type(error).__name__}: {error}"
        if self.broken.get(origin) != why:
            self.broken[origin] = why
            message = f"plugin {origin} failed and is left out: {why}\n{own_traceback(error)}"
            warnings.warn(message.rstrip(), stacklevel=1)


def _execute(module: ModuleType, loader: Any) -> ModuleType:
    loader.exec_module(module)
    return module


registry = Registry()
