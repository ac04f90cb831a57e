"""The checks of `check_node`."""

import copy
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import is_dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tectum.errors import InputError, TectumError
from tectum.graph.memory import Memory
from tectum.graph.nodes import REQUIRED, NodeType
from tectum.graph.parameters import check_parameters
from tectum.graph.problems import Located, Problems, Where
from tectum.graph.registry import registry
from tectum.graph.scheduler import check_result
from tectum.media.archive import read_archive, write_archive
from tectum.testing.samples import arguments, footage, usual_parameters
from tectum.values.truth import Truth

Frames = list[list[Any]]
#: On the samples' patch, and far from it. All round to 0.
FIXATIONS = np.array([[[0.22, 0.45], [0.24, 0.48]], [[0.05, 0.1], [0.45, 0.02]]])


def check_node(
    node: Callable[..., Any] | str, inputs: Mapping[str, Any] | None = None, /, **parameters: Any
) -> None:
    """Raise AssertionError, with the reason, if a node breaks the contract.

    On usual, flat and tiny inputs, the node must give its declared types, leave its inputs
    unchanged, and give the same results twice, also while another instance runs. Its memory must
    survive a save, and stay as it is when frozen. It must read fixations as fractions. It may
    refuse flat or tiny inputs with an InputError. `inputs` gives values for ports whose types no
    installed graph makes.
    """
    node_type = registry.node(node) if isinstance(node, str) else getattr(node, "node_type", None)
    if node_type is None:
        raise AssertionError(f"{node} is not a node: decorate it with @node")
    try:
        trial = _Trial(node_type, parameters)
    except (TypeError, NameError) as error:
        raise AssertionError(f"{node_type.name}: {error}") from error
    for case in ("usual", "flat", "tiny"):
        try:
            frames = arguments(node_type, inputs or {}, case)
        except TectumError:
            if case == "usual":
                raise
            continue  # the graph that makes its inputs refuses this case
        try:
            trial.check(frames)
            if case == "usual":
                trial.check_units(frames)
        except Exception as error:
            if case == "usual" or not isinstance(error, InputError):
                own = isinstance(error, AssertionError | TectumError)
                reason = str(error) if own else f"it raises {type(error).__name__}: {error}"
                raise AssertionError(f"{node_type.name}, on {case} inputs: {reason}") from error


class _Trial:
    def __init__(self, node_type: NodeType, parameters: dict[str, Any]) -> None:
        self.type, self.contract = node_type, node_type.contract
        required = [n for n, p in self.contract.parameters.items() if p.default is REQUIRED]
        if set(required) - set(parameters):
            parameters = usual_parameters(node_type) | parameters
        where, problems = Where("check_node"), Problems()
        given = {name: Located(value, where) for name, value in parameters.items()}
        self.parameters = check_parameters("node", node_type, given, where, problems)
        problems.raise_if_any()

    def check(self, frames: Frames) -> None:
        used, memory = copy.deepcopy(frames), Memory()
        first = list(self._results(used, memory))
        _require(same_values(used, frames), "it changes its inputs")
        shared = ", so it is random or its instances share state" if self.type.stateful else ""
        again = list(self._results(frames, Memory()))
        _require(same_values(first, again), f"it gives other results the second time{shared}")
        if self.type.stateful:
            pairs = zip(
                self._results(frames, Memory()), self._results(frames[::-1], Memory()), strict=True
            )
            _require(same_values(first, [own for own, _ in pairs]), "its instances share state")
        if self.contract.memory:
            loaded = _saved_and_loaded(memory)
            kept, restored = (
                list(self._results(frames, m.clone(frozen=False))) for m in (memory, loaded)
            )
            _require(same_values(kept, restored), "its memory does not survive a save")
            list(self._results(frames, frozen := loaded.clone(frozen=True)))
            _require(same_values(loaded, frozen), "it learns while its memory is frozen")

    def check_units(self, frames: Frames) -> None:
        """Taken for pixels, all fixations fall on the corner, and moving them changes nothing."""
        if not any(isinstance(value, Truth) for value in frames[0]):
            return

        def responds(scale: Any) -> bool:
            results = []
            for points in FIXATIONS:
                memory = Memory()
                moved = [[_looking_at(v, points * scale) for v in values] for values in frames]
                results.append([*self._results(moved, memory), dict(memory)])
            return not same_values(*results)

        if not responds(1):
            reads_pixels = False
            with suppress(Exception):  # a node that reads fractions may well fail on pixels
                reads_pixels = responds(min(footage("usual")[0].shape[:2]))
            _require(not reads_pixels, "it takes fixations for pixels, but they are fractions")

    def _results(self, frames: Frames, memory: Memory) -> Iterator[Any]:
        contract = self.contract
        fields = copy.deepcopy(self.parameters) | (
            {contract.memory: memory} if contract.memory else {}
        )
        call = (
            self.type.target(**fields)
            if self.type.stateful
            else partial(self.type.target, **fields)
        )
        lazy = [port.lazy for port in contract.ports.values()]
        for method in contract.methods:
            earlier = None
            for values in frames if method.name == "__call__" else [[]]:
                wrapped = [
                    partial(lambda v: v, v) if z else v for v, z in zip(values, lazy, strict=False)
                ]
                result = getattr(call, method.name)(*wrapped)
                check_result(method, result)
                if earlier is not None:  # a writer may still be reading it
                    _require(
                        same_values(*earlier), "it changes a value that it gave at an earlier frame"
                    )
                earlier = result, copy.deepcopy(result)
                yield earlier[1]


def _looking_at(value: Any, points: Any) -> Any:
    return replace(value, fixations=points) if isinstance(value, Truth) else value


def _saved_and_loaded(memory: Memory) -> Memory:
    with tempfile.TemporaryDirectory() as folder:
        try:
            write_archive(
                Path(folder, "m.npz"), "memory", 0, {}, {f":{k}": v for k, v in memory.items()}
            )
        except ValueError:
            raise AssertionError("its memory cannot be saved: keep only arrays in it") from None
        return Memory(
            {k[1:]: v for k, v in read_archive(Path(folder, "m.npz"), "memory", 0)[1].items()}
        )


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise AssertionError(otherwise)


def same_values(a: Any, b: Any) -> bool:
    if isinstance(a, np.ndarray | np.generic | float):
        return bool(np.array_equal(a, b, equal_nan=np.asarray(a).dtype.kind == "f"))
    if isinstance(a, Mapping):
        return list(a) == list(b) and all(same_values(a[key], b[key]) for key in a)
    if isinstance(a, list | tuple):
        return len(a) == len(b) and all(map(same_values, a, b))
    if hasattr(a, "__dict__") and (is_dataclass(a) or not callable(a)):
        return all(same_values(v, getattr(b, key)) for key, v in vars(a).items() if key[0] != "_")
    return bool(a == b)
