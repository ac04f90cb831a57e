"""What is searched: ranges and choices, checked against the graph."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from itertools import product
from typing import Any, TypeAlias

from tectum.comparison.reuse import differing
from tectum.comparison.variants import Variant, lanes
from tectum.errors import GraphError, UsageError
from tectum.graph.flat import FlatGraph
from tectum.graph.problems import SETTING
from tectum.graph.resolve import GraphLike, resolve
from tectum.runner.job import check_feedable
from tectum.runner.loading import check_graph

#: By key: a number of a range, or the place of a choice in its list.
Point: TypeAlias = Mapping[str, float]

_NUMBER = r"\s*([-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?)\s*"
RANGE = re.compile(rf"{_NUMBER}\.\.{_NUMBER}")
#: A range whose ends are this many times apart is searched on a log scale.
LOG_RATIO = 100
#: A value is rounded to this share of its range, or on a log scale of itself, to be easy to read.
PRECISION = 1e-4


@dataclass(frozen=True)
class Axis:
    """One searched key. Choices are numbered from `low` to `high`."""

    key: str
    low: float
    high: float
    whole: bool = True
    choices: Sequence[Any] = ()
    #: For a parameter of a stage whose type is searched: that key, and the choices that have it.
    parent: str = ""
    under: frozenset[int] = frozenset()

    @property
    def log(self) -> bool:
        return self.low > 0 and self.high >= LOG_RATIO * self.low

    @property
    def size(self) -> float:
        return self.high - self.low + 1 if self.whole else math.inf

    def value(self, place: float) -> Any:
        if self.whole:
            return self.choices[int(place)] if self.choices else int(place)
        step = PRECISION * (place if self.log else self.high - self.low)
        return min(max(round(place, -math.floor(math.log10(step))), self.low), self.high)


class Space:
    """Refuses at once any key, choice or end of a range that the graph would refuse."""

    def __init__(
        self, graph: GraphLike, settings: Mapping[str, Any], search: Mapping[str, Any]
    ) -> None:
        if not search:
            raise UsageError("there is nothing to search: give --search KEY=LOW..HIGH or KEY=A,B.")
        self._graph = graph
        self._settings = settings
        self.default = self.resolve({})
        #: The nodes that differ between trials.
        self.changing: set[str] = set()
        #: The graph with each choice, and with each end of a range.
        self.probes: list[FlatGraph] = []
        self.axes: dict[str, Axis] = {}
        for key in sorted(search, key=lambda key: key.count(".")):
            self.axes[key] = self._checked(self._with_parent(_axis(key, search[key])))

    @property
    def size(self) -> float:
        return math.prod(axis.size for axis in self.axes.values())

    def grid(self) -> list[Point]:
        """Every point of a space that has no real-valued range, each once."""
        places = (range(int(axis.low), int(axis.high) + 1) for axis in self.axes.values())
        points = (dict(zip(self.axes, place, strict=True)) for place in product(*places))
        return list({repr(self.settings(point)): point for point in points}.values())

    def settings(self, point: Point) -> dict[str, Any]:
        """A parameter is left out where the type that was chosen lacks it."""
        found: dict[str, Any] = {}
        for key, axis in self.axes.items():
            if not axis.parent or (axis.parent in found and point[axis.parent] in axis.under):
                found[key] = axis.value(point[key])
        return found

    def resolve(self, changes: Mapping[str, Any]) -> FlatGraph:
        try:
            graph = resolve(self._graph, {**self._settings, **changes})
            check_feedable(graph)
            check_graph(graph)
        except GraphError as error:
            message = str(error)
            for key in changes:
                message = message.replace(f"{SETTING}{key}:", f"--search {key}:")
            raise GraphError(message) from None
        return graph

    def _with_parent(self, axis: Axis) -> Axis:
        stages = [a for a in self.axes.values() if a.choices and axis.key.startswith(f"{a.key}.")]
        if not stages:
            return axis
        parent = stages[-1]
        under = {
            place
            for place, choice in enumerate(parent.choices)
            for context in self._contexts(parent)
            if _has(self.resolve({**context, parent.key: choice}), axis.key)
        }
        if not under:
            raise UsageError(f"--search {axis.key}: no choice of {parent.key} has that.")
        return replace(axis, parent=parent.key, under=frozenset(under))

    def _contexts(self, axis: Axis) -> Iterator[dict[str, Any]]:
        """Each choice of types under which this key has an effect."""
        if not axis.parent:
            yield {}
            return
        parent = self.axes[axis.parent]
        for context, place in product(self._contexts(parent), sorted(axis.under)):
            yield {**context, parent.key: parent.choices[place]}

    def _checked(self, axis: Axis) -> Axis:
        """Tries each choice, or both ends of a range, and finds if that is of whole numbers."""
        for context, value in product(self._contexts(axis), axis.choices or (axis.low, axis.high)):
            graph = self.resolve({**context, axis.key: value})
            lanes([Variant("", self.default, 0), Variant("", graph, 1)])
            self.probes.append(graph)
            self.changing |= differing(graph, self.default) | differing(self.default, graph)
            if not axis.choices and _takes_whole_numbers(graph, axis.key):
                axis = replace(axis, whole=True)
        return axis


def _axis(key: str, given: Any) -> Axis:
    if isinstance(given, str) and (ends := RANGE.fullmatch(given)):
        low, high = map(float, ends.groups())
        if not (low < high and math.isfinite(high - low)):
            raise UsageError(f"--search {key}: a range goes from low to high, not {given}.")
        return Axis(key, low, high, whole=False)
    if isinstance(given, str) or not isinstance(given, Sequence) or len(given) < 2:
        raise UsageError(f"--search {key}: give a range, LOW..HIGH, or two or more choices.")
    choices = [c.node_type.name if hasattr(c, "node_type") else c for c in given]
    return Axis(key, 0, len(choices) - 1, choices=choices)


def _has(graph: FlatGraph, key: str) -> bool:
    """Whether a key names a node, a parameter or a port."""
    for path, node in graph.nodes.items():
        own = (*node.type.contract.parameters, *node.type.contract.ports)
        if any(fnmatchcase(name, key) for name in (path, *(f"{path}.{part}" for part in own))):
            return True
    return False


def _takes_whole_numbers(graph: FlatGraph, key: str) -> bool:
    """The key has been set to a float. A parameter that takes only ints has made one of it."""
    types = {
        type(node.parameters.get(name))
        for node in graph.nodes.values()
        for name, where in node.places.items()
        if where.source == SETTING + key
    }
    if not types or not types <= {int, float}:
        raise UsageError(f"--search {key}: it is not a number, so give choices, as A,B.")
    return int in types
