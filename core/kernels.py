"""Compiled loops. numba is imported, and a loop compiled or fetched from disk, at first call."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, update_wrapper
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

P = ParamSpec("P")
R = TypeVar("R")


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function with numba, keeping the result on disk. Kernels may call each other."""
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
            return _numba().njit(cache=cached, **options)(self._function)
        return _numba().njit(**options)(self._function)

    @property
    def _numba_type_(self) -> Any:
        """How numba sees this object when another kernel calls it."""
        return self._compiled._numba_type_

    def __reduce__(self) -> tuple[Any, ...]:
        return kernel, (self._function,)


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
