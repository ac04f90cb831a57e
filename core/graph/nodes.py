"""The `@node` decorator, and the contract that it reads from a signature."""

import dataclasses
import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from types import NoneType, UnionType
from typing import (
    Any,
    TypeAlias,
    TypeVar,
    Union,
    dataclass_transform,
    get_args,
    get_origin,
    get_type_hints,
)

from tectum.graph.kinds import Kind, kind_of
from tectum.graph.memory import Memory

T = TypeVar("T")

#: A port of this type gets a function. What only that port needs is computed if it is called.
Lazy: TypeAlias = Callable[[], T]

REQUIRED: Any = inspect.Parameter.empty


class Rhythm(IntEnum):
    """When a value is made. A node keeps the latest rhythm among its sources."""

    CONSTANT = 0
    FRAME = 1
    INPUT = 2
    RUN = 3


@dataclass(frozen=True)
class Port:
    kind: Kind
    optional: bool = False  # it takes None
    lazy: bool = False


@dataclass(frozen=True)
class Parameter:
    annotation: Any
    default: Any


@dataclass(frozen=True)
class Method:
    """One of a node's up to three calls, and what it gives."""

    name: str
    rhythm: Rhythm
    outputs: dict[str, Kind]
    several: bool = False  # the result is a NamedTuple of outputs


@dataclass(frozen=True)
class Contract:
    ports: dict[str, Port]
    parameters: dict[str, Parameter]
    methods: list[Method]
    memory: str | None = None  # the field that takes the node's Memory

    @property
    def outputs(self) -> dict[str, Kind]:
        return {name: kind for method in self.methods for name, kind in method.outputs.items()}


@dataclass(eq=False)
class NodeType:
    name: str
    target: Callable[..., Any]

    @property
    def stateful(self) -> bool:
        return isinstance(self.target, type)

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.target) or "").partition("\n")[0]

    @cached_property
    def contract(self) -> Contract:
        """Read on first use, so that annotations may name what is defined further down."""
        if isinstance(self.target, type):
            return _class_contract(self.target)
        ports, parameters = _signature(self.target)
        return Contract(ports, parameters, [_method(self.target, "__call__", Rhythm.CONSTANT)])


#: Every node defined so far, by module and name: running a notebook cell again replaces its nodes.
DEFINED: dict[tuple[str, str], NodeType] = {}


@dataclass_transform(kw_only_default=True, field_specifiers=(dataclasses.field,))
def node(name: str) -> Callable[[T], T]:
    """Make a function or a class a node called `name`, such as "lab.brightest".

    Positional parameters are ports, keyword-only ones are parameters, and the return type is the
    output, or a NamedTuple of several. A class has its parameters as fields and its ports on
    `__call__`, and may add `end_input` and `end_run`, and a `learn_only` that is called in place of
    `__call__` when nothing reads the result. Both stay plain callables.
    """
    if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)+", name)):
        raise TypeError(f'a node needs a namespaced name, as in @node("lab.edges"); got {name!r}')

    def define(target: Any) -> Any:
        if isinstance(target, type) and "__init__" not in vars(target):
            target = dataclass(kw_only=True, eq=False)(target)
        target.node_type = DEFINED[target.__module__, name] = NodeType(name, target)
        return target

    return define


def fields_as_parameters(cls: Any) -> dict[str, Parameter]:
    """Of a class with an `__init__` of its own, the parameters of that."""
    if "__dataclass_fields__" not in vars(cls):
        hints = get_type_hints(cls.__init__, include_extras=True)
        given = inspect.signature(cls).parameters
        if bare := [name for name in given if name not in hints]:
            raise TypeError(f'"{bare[0]}" of __init__ needs a type annotation')
        return {name: Parameter(hints[name], given[name].default) for name in given}
    hints = get_type_hints(cls, include_extras=True)
    return {
        field.name: Parameter(hints[field.name], _default(field))
        for field in dataclasses.fields(cls)
        if field.init
    }


def _default(field: dataclasses.Field[Any]) -> Any:
    if field.default_factory is not dataclasses.MISSING:
        return field.default_factory()
    return REQUIRED if field.default is dataclasses.MISSING else field.default


def _class_contract(cls: type) -> Contract:
    if not any("__call__" in vars(base) for base in cls.__mro__):
        raise TypeError("a stateful node needs a __call__ method, which takes its ports")
    ports, misplaced = _signature(cls.__call__, skip=1)
    if misplaced:
        raise TypeError(f"a stateful node has its parameters as fields: move {[*misplaced]}")
    fields = fields_as_parameters(cls)
    memory = next((name for name, field in fields.items() if field.annotation is Memory), None)
    calls = {"__call__": Rhythm.FRAME, "end_input": Rhythm.INPUT, "end_run": Rhythm.RUN}
    methods = [
        _method(getattr(cls, n), n, rhythm) for n, rhythm in calls.items() if hasattr(cls, n)
    ]
    contract = Contract(ports, {n: f for n, f in fields.items() if n != memory}, methods, memory)
    if len(contract.outputs) < sum(len(method.outputs) for method in methods):
        raise TypeError("two of its outputs share a name: name them with a NamedTuple")
    return contract


def _signature(
    function: Callable[..., Any], skip: int = 0
) -> tuple[dict[str, Port], dict[str, Parameter]]:
    hints = get_type_hints(function, include_extras=True)
    ports, parameters = {}, {}
    for name, given in list(inspect.signature(function).parameters.items())[skip:]:
        if name not in hints or given.kind in (given.VAR_POSITIONAL, given.VAR_KEYWORD):
            raise TypeError(f'"{name}" must be a single parameter with a type annotation')
        if given.kind is given.KEYWORD_ONLY:
            parameters[name] = Parameter(hints[name], given.default)
        elif given.default in (REQUIRED, None):
            ports[name] = _port(hints[name])
        else:
            raise TypeError(f'"{name}" has a default, so it is a parameter: put `*,` before it')
    return ports, parameters


def _port(annotation: Any) -> Port:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType) and len(arguments) == 2 and NoneType in arguments:
        inner = next(argument for argument in arguments if argument is not NoneType)
        return dataclasses.replace(_port(inner), optional=True)
    if origin is Callable:
        return Port(kind_of(arguments[1]), lazy=True)
    return Port(kind_of(annotation))


def _method(function: Callable[..., Any], name: str, rhythm: Rhythm) -> Method:
    result = get_type_hints(function, include_extras=True).get("return")
    if result is None:
        raise TypeError(f"{function.__name__} needs a return annotation")
    if result is NoneType:
        return Method(name, rhythm, {})
    if isinstance(result, type) and issubclass(result, tuple) and hasattr(result, "_fields"):
        fields = get_type_hints(result, include_extras=True)
        return Method(name, rhythm, {key: kind_of(fields[key]) for key in fields}, several=True)
    kind = kind_of(result)
    return Method(name, rhythm, {re.sub(r"(?<=.)(?=[A-Z])", "_", kind.name).lower(): kind})
