"""Writing files so that none is ever seen half written, and no name acts as a formula."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from tectum.errors import UsageError


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Gives a file to write, which takes `path`'s place if the block succeeds."""
    path = path.resolve()  # write through a link, not over it
    draft = path.with_name(f".{path.name[:100]}.part")  # the next try reuses what a kill left
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def exclusive(lock_file: Path, what: Path) -> Iterator[None]:
    """Keeps other runs out. The system drops the lock when its process ends, however it ends."""
    lock = FileLock(lock_file, timeout=0, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise UsageError(f"{what} is in use by another run.") from None
    except OSError as error:
        raise UsageError(f"{what} cannot be written: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    with path.open("w", newline="", encoding="utf-8", errors="replace") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(header)
        table.writerows(map(_as_text, row) for row in rows)


def _as_text(cell: Any) -> Any:
    risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if risky else cell


def stamp(path: Path) -> list[Any]:
    """Changes when the file, or any file in the folder, does."""
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    stats = [(file.name, file.stat()) for file in files if file.is_file()]
    return [str(path.resolve()), *((name, s.st_size, s.st_mtime_ns) for name, s in stats)]
