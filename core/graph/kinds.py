"""The types of the values on wires, and how an annotation names one."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Integral, Real
from typing import Annotated, Any, get_args, get_origin

import numpy as np


def _caller() -> str:
    """The module in which a Kind is being made, as `typing.NewType` finds it."""
    return str(sys._getframe(2).f_globals.get("__name__"))


@dataclass(frozen=True)
class Kind:
    """A value type. Any class is one already; `Annotated[T, Kind(...)]` names a use of T.

    Two are the same only if they are of one class, or were named in one module.
    """

    name: str
    #: Says what is wrong with a value, or gives None. It is asked at every frame.
    fault: Callable[[Any], str | None] = field(compare=False, repr=False)
    #: For a mapping from names to values: their kind. Several wires can then feed one port.
    item: "Kind | None" = field(default=None, compare=False, repr=False)
    #: A dataclass of the options that a graph input of this kind takes.
    options: type | None = field(default=None, compare=False, repr=False)
    #: The runner gives it to any port that asks, so it needs no wire.
    supplied: bool = field(default=False, compare=False, repr=False)
    #: The Python type of its values. It is filled in from the annotation that names the kind.
    annotation: Any = field(default=Any, compare=False, repr=False)
    #: Makes gathered values fit together, as by bringing maps to one grid.
    align: Callable[[dict[str, Any]], Any] | None = field(default=None, compare=False, repr=False)
    #: Its class, or the name of its module.
    origin: type | str = field(default_factory=_caller)

    def __post_init__(self) -> None:
        KNOWN[self.full_name] = self
        holder = KNOWN.get(self.name)
        if holder is None or self._is_reserved or not holder._is_reserved:
            KNOWN[self.name] = self

    @property
    def full_name(self) -> str:
        module = self.origin if isinstance(self.origin, str) else self.origin.__module__
        return f"{module}.{self.name}"

    @property
    def label(self) -> str:
        """Its name, with its module's if the name alone stands for another."""
        return self.name if KNOWN.get(self.name) == self else self.full_name

    @property
    def _is_reserved(self) -> bool:
        return self.full_name.partition(".")[0] in ("tectum", "builtins")


#: By name, and by full name. No plugin's type takes the name of one of Tectum's.
KNOWN: dict[str, Kind] = {}


def kind_of(annotation: Any) -> Kind:
    if get_origin(annotation) is Annotated:
        inner, *notes = get_args(annotation)
        named = next((note for note in notes if isinstance(note, Kind)), None)
        return replace(named, annotation=inner) if named else kind_of(inner)
    if not isinstance(annotation, type) or annotation is Any:
        raise TypeError(f"{annotation} is not a value type: use Image, Map, float, or a class")
    if annotation is np.ndarray:
        raise TypeError("an array must say what it is: use Image, Map or Mask")
    supplied = getattr(annotation, "supplied", False)
    fault = _fault_of(annotation)
    name = annotation.__name__
    return Kind(name, fault, supplied=supplied, annotation=annotation, origin=annotation)


def _fault_of(cls: type) -> Callable[[Any], str | None]:
    if cls is float:
        return _float_fault
    if callable(getattr(cls, "fault", None)):
        return partial(_own_fault, cls)
    return partial(_instance_fault, {int: (int, Integral), bool: (bool, np.bool_)}.get(cls, cls))


def _instance_fault(accepted: Any, value: Any) -> str | None:
    return None if isinstance(value, accepted) else f"it is {type(value).__name__}"


def _own_fault(cls: Any, value: Any) -> Any:
    return value.fault() if isinstance(value, cls) else _instance_fault(cls, value)


def _float_fault(value: Any) -> str | None:
    if not isinstance(value, (float, Real)):
        return f"it is {type(value).__name__}"
    return None if math.isfinite(value) else f"it is {value}"
