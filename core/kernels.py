"""Compiled loops. numba is imported, and a loop compiled or fetched from disk, at first call."""

import hashlib
import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import EnumType
from functools import cache, cached_property, update_wrapper
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np

P = ParamSpec("P")
R = TypeVar("R")

#: numba itself answers for what a kernel takes from these.
LIBRARIES = ("numpy", "numba", "math")


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function with numba, keeping the result on disk. Kernels may call each other.

    It is compiled again when its code changes, or any constant or kernel that it uses.
    """
    return cast(Callable[P, R], update_wrapper(_Kernel(function), function))


class _Kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def __call__(self, *arguments: Any) -> Any:
        return self._compiled(*arguments)

    @cached_property
    def _compiled(self) -> Any:
        # numba's cache imports the function's module by name, which a lone file or cell lacks.
        importable = "." in self._function.__module__
        cached = importable and Path(self._function.__code__.co_filename).is_file()
        # Sums may be reordered, so that they vectorize; NaN and infinity keep their meaning.
        options = {
            "nogil": True,
            "error_model": "numpy",
            "fastmath": {"reassoc", "contract", "nsz"},
        }
        with suppress(RuntimeError):  # there is no folder at all in which to keep it
            return _numba().njit(cache=cached, **options)(_named_by_content(self._function))
        return _numba().njit(**options)(self._function)

    @property
    def _numba_type_(self) -> Any:
        """How numba sees this object when another kernel calls it."""
        return self._compiled._numba_type_

    def __reduce__(self) -> tuple[Any, ...]:
        return kernel, (self._function,)


def _named_by_content(function: Any) -> Any:
    """numba notices only edits to a function's own file, but it files what it compiles by name."""
    digest = hashlib.sha256()
    for part in _contents(function, set()):
        digest.update(part)
    parts = function.__code__, function.__globals__, None, function.__defaults__
    named = FunctionType(*parts, function.__closure__)
    named.__qualname__ = f"{function.__qualname__}_{digest.hexdigest()[:12]}"
    return named


def _contents(value: Any, seen: set[int]) -> Iterator[bytes]:
    """All that compiling would build in, as bytes that are the same in every process."""
    value = value._function if isinstance(value, _Kernel) else getattr(value, "py_func", value)
    if isinstance(value, FunctionType):
        if id(value) not in seen and value.__module__.partition(".")[0] not in LIBRARIES:
            seen.add(id(value))
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            used = _globals_of(value.__globals__, _names(value.__code__), set())
            yield from _contents((value.__code__, value.__defaults__, *cells, *used), seen)
    elif isinstance(value, CodeType):
        yield value.co_code
        yield from _contents((value.co_names, value.co_consts), seen)
    elif isinstance(value, tuple | list):
        yield repr(getattr(value, "_fields", len(value))).encode()
        for item in value:
            yield from _contents(item, seen)
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape}".encode() + value.tobytes()
    elif isinstance(value, frozenset):
        yield repr(sorted(map(repr, value))).encode()
    elif isinstance(value, EnumType):
        yield repr(list(value)).encode()
    elif isinstance(value, type):
        yield repr((value.__name__, getattr(value, "_fields", ()))).encode()
    elif " at 0x" not in (text := repr(value)):
        yield text.encode()


def _names(code: CodeType) -> list[str]:
    inner = (_names(one) for one in code.co_consts if isinstance(one, CodeType))
    return sorted(set(code.co_names).union(*inner))


def _globals_of(scope: dict[str, Any], names: list[str], seen: set[str]) -> Iterator[Any]:
    """The values of these names, in this scope and in the modules among them."""
    for value in (scope[name] for name in names if name in scope):
        if not isinstance(value, ModuleType):
            yield value
        elif value.__name__ not in seen and value.__name__.partition(".")[0] not in LIBRARIES:
            yield from _globals_of(vars(value), names, seen | {value.__name__})


@cache
def _numba() -> Any:
    import numba
    from numba.core import event

    class Notice(event.Listener):  # type: ignore[misc]
        on_start = staticmethod(lambda _: _say_compiling())
        on_end = staticmethod(lambda _: None)

    event.register("numba:compile", Notice())
    return numba


@cache
def _say_compiling() -> None:
    logging.getLogger("tectum").info("Compiling the kernels; later runs start at once.")
