"""The types of the values on wires, and how an annotation names one."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Integral, Real
from typing import Annotated, Any, get_args, get_origin

import numpy as np


@dataclass(frozen=True)
class Kind:
    """A value type. Any class is one already; `Annotated[T, Kind(...)]` names a use of T."""

    name: str
    #: Says what is wrong with a value, or gives None.
    fault: Callable[[Any], str | None] = field(compare=False)
    #: For a mapping from names to values: their kind. Several wires can then feed one port.
    item: "Kind | None" = field(default=None, compare=False)
    #: A dataclass of the options that a graph input of this kind takes.
    options: type | None = field(default=None, compare=False)
    #: The runner gives it to any port that asks, so it needs no wire.
    supplied: bool = field(default=False, compare=False)
    #: The Python type of its values. It is filled in from the annotation that names the kind.
    annotation: Any = field(default=Any, compare=False, repr=False)

    def __post_init__(self) -> None:
        KNOWN[self.name] = self


KNOWN: dict[str, Kind] = {}


def kind_of(annotation: Any) -> Kind:
    if get_origin(annotation) is Annotated:
        inner, *notes = get_args(annotation)
        named = next((note for note in notes if isinstance(note, Kind)), None)
        return replace(named, annotation=inner) if named else kind_of(inner)
    if not isinstance(annotation, type) or annotation is Any:
        raise TypeError(f"{annotation} is not a value type: use Image, Map, float, or a class")
    if annotation.__name__ == "ndarray":
        raise TypeError("an array must say what it is: use Image, Map or Mask")
    accepted = {float: Real, int: Integral, bool: bool | np.bool_}.get(annotation, annotation)
    supplied = getattr(annotation, "supplied", False)
    fault = partial(_instance_fault, accepted)
    return Kind(annotation.__name__, fault, supplied=supplied, annotation=annotation)


def _instance_fault(accepted: Any, value: Any) -> str | None:
    return None if isinstance(value, accepted) else f"it is {type(value).__name__}"
