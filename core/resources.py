"""Loads something heavy once in each process, though a node is made anew for each input."""

import threading
import uuid
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

from tectum.media.files import stamp

P = ParamSpec("P")
R = TypeVar("R")

#: By function and arguments: the stamps of the files among those, and the result.
_LOADED: dict[Any, tuple[Any, Any]] = {}
_LOADING = threading.RLock()


def once(function: Callable[P, R]) -> Callable[P, R]:
    """Call a function once in each process for the same arguments, which must be hashable.

    It is called again if a Path among them has changed on disk. Its result is shared, so nothing
    may change it.
    """
    # Unlike the function itself, this stays the same when a plugin is sent to a worker.
    identity = uuid.uuid4()

    @wraps(function)
    def cached(*arguments: P.args, **keywords: P.kwargs) -> R:
        return cast(R, _load(identity, function, arguments, keywords))

    return cached


def _load(
    identity: uuid.UUID,
    function: Callable[..., Any],
    arguments: tuple[Any, ...],
    keywords: dict[str, Any],
) -> Any:
    key = identity, arguments, frozenset(keywords.items())
    stamps = [stamp(one) for one in (*arguments, *keywords.values()) if isinstance(one, Path)]
    with _LOADING:
        if key not in _LOADED or _LOADED[key][0] != stamps:
            _LOADED[key] = stamps, function(*arguments, **keywords)
        return _LOADED[key][1]
