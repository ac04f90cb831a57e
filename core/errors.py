"""Errors that are the user's to mend. The command line prints them without a traceback."""

import traceback
from collections.abc import Iterable
from difflib import get_close_matches


class TectumError(ValueError):
    """Something is wrong with what Tectum was given."""


class UsageError(TectumError):
    """The call is wrong, and nothing was run."""


class GraphError(UsageError):
    """A graph has mistakes. The message lists them all, one `file:line` each."""


class InputError(TectumError):
    """A picture, a video or its truth cannot be used."""


class MemoryFileError(UsageError):
    """A memory is damaged, or was learned by another graph or on another scene."""


def own_traceback(error: BaseException) -> str:
    """Without the frames of Tectum's machinery, unless there are no others."""
    summary = traceback.TracebackException.from_exception(error)
    modules = [
        frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(error.__traceback__)
    ]
    own = [
        line
        for line, module in zip(summary.stack, modules, strict=True)
        if not _is_machinery(module) and line.filename != "<string>"
    ]
    summary.stack[:] = own or summary.stack
    return "".join(summary.format())


def _is_machinery(module: str) -> bool:
    package, _, rest = module.partition(".")
    if package == "tectum":
        return not rest.startswith("nodes.")
    return package in (
        "importlib",
        "_frozen_importlib",
        "_frozen_importlib_external",
        "contextlib",
        "concurrent",
        "threading",
    )


def hint(word: object, choices: Iterable[str]) -> str:
    """Suggest the nearest choice, or list them all if they are few."""
    names = sorted(choices)
    if close := get_close_matches(str(word), names, n=1):
        return f' Did you mean "{close[0]}"?'
    return f" Choose from: {', '.join(names)}." if 0 < len(names) <= 20 else ""
