"""Turns the values of one wire into what MessagePack can hold, and back, bit for bit.

None, bools, numbers, str and bytes stand for themselves. Anything else is a list that starts with
a tag. The only classes that can come back are those that the wire's declared type names.
"""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

#: The tags. REPEAT is the very object of the frame before. Classes are numbered from FIRST_CLASS.
REPEAT, ARRAY, SCALAR, TUPLE, LIST, DICT, FIRST_CLASS = range(7)

_PLAIN = frozenset({NoneType, bool, int, float, str, bytes})
_CONTAINERS = (tuple, list, dict, Sequence, Mapping, Union, UnionType)
_DTYPE_KINDS = "biufcmMSU"  # all but objects and records
_NOTHING = object()
_type_hints = cache(get_type_hints)  # each file of an archive has codecs of its own


class Codec:
    """Packs or unpacks the successive values of a wire. Raises TypeError for what it cannot."""

    def __init__(self, annotation: Any, *, repeats: bool = True) -> None:
        """Without `repeats`, an object that comes twice is packed twice: it may have changed."""
        self._repeats = repeats
        #: The field names of each class that the type names.
        self.classes: dict[type, list[str]] = {}
        self._collect(annotation)
        self._last: Any = _NOTHING
        # Each is handed the codec. Bound to it, they would make a cycle that holds its last value.
        self._packers: dict[type, Callable[[Codec, Any], list[Any]]] = {
            np.ndarray: lambda _, array: _pack_array(array),
            tuple: lambda codec, items: codec._pack_items(TUPLE, items),
            list: lambda codec, items: codec._pack_items(LIST, items),
            dict: Codec._pack_mapping,
        }
        self._unpackers: dict[int, Callable[[Codec, list[Any]], Any]] = {
            REPEAT: lambda codec, _: codec._last,
            ARRAY: lambda _, packed: _unpack_array(packed),
            SCALAR: lambda _, packed: _unpack_array(packed)[()],
            TUPLE: lambda codec, packed: tuple(codec._unpack_items(packed)),
            LIST: Codec._unpack_items,
            DICT: lambda codec, packed: dict(codec._unpack_items(packed)),
        }
        for tag, (cls, names) in enumerate(self.classes.items(), FIRST_CLASS):
            self._packers[cls] = partial(Codec._pack_fields, tag=tag, names=names)
            self._unpackers[tag] = partial(Codec._unpack_fields, cls=cls, names=names)

    def pack(self, value: Any) -> Any:
        """The result shares memory with the value's arrays."""
        if type(value) in _PLAIN:
            return value
        packed = [REPEAT] if self._repeats and value is self._last else self._pack(value)
        self._last = value
        return packed

    def unpack(self, packed: Any) -> Any:
        if type(packed) is not list:
            return packed
        self._last = self._unpackers[packed[0]](self, packed)
        return self._last

    def _collect(self, annotation: Any) -> None:
        origin = get_origin(annotation) or annotation
        parts = [part for part in get_args(annotation) if part is not ...]
        if origin is Annotated:
            self._collect(parts[0])
        elif origin in _CONTAINERS:
            for part in parts:
                self._collect(part)
        elif hasattr(origin, "__value__"):  # an alias made with `type`
            self._collect(origin.__value__)
        elif not _is_leaf(origin) and origin not in self.classes:
            names = self.classes[origin] = _field_names(origin)
            hints = _type_hints(origin)
            for name in names:
                self._collect(hints.get(name, Any))

    def _pack(self, value: Any) -> list[Any]:
        if packer := self._packers.get(type(value)):
            return packer(self, value)
        if isinstance(value, np.generic):
            return [SCALAR, *_pack_array(np.asarray(value))[1:]]
        raise TypeError(f"it holds a {type(value).__name__}, which its type does not declare")

    def _pack_items(self, tag: int, items: Any) -> list[Any]:
        return [tag, *[item if type(item) in _PLAIN else self._pack(item) for item in items]]

    def _pack_mapping(self, mapping: dict[Any, Any]) -> list[Any]:
        return self._pack_items(DICT, mapping.items())

    def _pack_fields(self, value: Any, tag: int, names: list[str]) -> list[Any]:
        return self._pack_items(tag, [getattr(value, name) for name in names])

    def _unpack_items(self, packed: list[Any]) -> list[Any]:
        unpackers = self._unpackers
        return [
            unpackers[item[0]](self, item) if type(item) is list else item for item in packed[1:]
        ]

    def _unpack_fields(self, packed: list[Any], cls: Any, names: list[str]) -> Any:
        """`__init__` is passed over: its `__post_init__` has had its effect already."""
        fields = self._unpack_items(packed)
        if issubclass(cls, tuple):
            return tuple.__new__(cls, fields)
        value = object.__new__(cls)
        for name, field in zip(names, fields, strict=True):
            object.__setattr__(value, name, field)
        return value


def _is_leaf(origin: Any) -> bool:
    from_numpy = isinstance(origin, type) and issubclass(origin, np.ndarray | np.number | np.bool_)
    return from_numpy or origin in _PLAIN or origin is Literal


def _field_names(cls: Any) -> list[str]:
    if isinstance(cls, type) and issubclass(cls, tuple) and hasattr(cls, "_fields"):
        return list(cls._fields)
    if getattr(getattr(cls, "__dataclass_params__", None), "frozen", False):
        return [field.name for field in dataclasses.fields(cls)]
    raise TypeError(
        f"{getattr(cls, '__name__', cls)} is not an array, a number, text, or a frozen dataclass, "
        "tuple, list or dict of those"
    )


def _pack_array(array: NDArray[Any]) -> list[Any]:
    dtype = array.dtype
    if dtype.kind not in _DTYPE_KINDS:
        raise TypeError(f"it holds an array of {dtype}")
    shareable = array.flags.c_contiguous and dtype.kind in "biuf"
    return [ARRAY, dtype.str, array.shape, array.data if shareable else array.tobytes()]


def _unpack_array(packed: list[Any]) -> NDArray[Any]:
    """A copy is writable and aligned, so numba takes it for the same type as the original."""
    _, dtype, shape, data = packed
    array: NDArray[Any] = np.frombuffer(data, dtype).reshape(shape).copy()
    return array
