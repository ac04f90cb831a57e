"""The command line. Each command imports what it needs when it runs, so `--help` is quick."""

import atexit
import gc
import io
import logging
import os
import sys
import warnings
from typing import Any

from tectum.errors import TectumError, UsageError
from tectum.runner import ONE_THREAD


def main() -> None:
    # Imports make a million objects that never die. Scanning them would add a fifth to start-up.
    gc.set_threshold(200_000, 20, 50)
    atexit.register(gc.freeze)
    from tectum.cli.commands import app

    os.environ.update(ONE_THREAD | dict(os.environ))
    if isinstance(sys.stdout, io.TextIOWrapper):  # a file's name may not be in its encoding
        sys.stdout.reconfigure(errors="replace")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("tectum").setLevel(logging.INFO)
    warnings.formatwarning = _plain_warning
    try:
        app(prog_name="tectum")
    except (TectumError, OSError) as error:
        print(error, *getattr(error, "__notes__", ()), file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError | OSError) else 1)


def _plain_warning(message: Warning | str, *_: Any, **__: Any) -> str:
    return f"warning: {message}\n"
