"""Spreads inputs that share no memory over processes, or over a Dask cluster."""

import logging
import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from threading import Thread, local
from typing import Any, Protocol, TypeVar

from tectum.errors import UsageError
from tectum.graph.registry import registry
from tectum.media.addresses import redacted
from tectum.media.inputs import Input
from tectum.runner import ONE_THREAD
from tectum.runner.playback import Progress


class HasInput(Protocol):
    @property
    def input(self) -> Input: ...


T = TypeVar("T", bound=HasInput)
T_contra = TypeVar("T_contra", bound=HasInput, contravariant=True)
R_co = TypeVar("R_co", covariant=True)
R = TypeVar("R")

#: Starting a process takes about a second, which less work than this does not win back.
WORTH_BYTES, WORTH_INPUTS = 30_000_000, 200
PICTURES_PER_CALL = 16


class Work(Protocol[T_contra, R_co]):
    staging: Path

    def do(self, task: T_contra, progress: Progress) -> R_co: ...


def _default_workers(inputs: Sequence[Input]) -> int:
    if len(inputs) < WORTH_INPUTS and sum(item.bytes for item in inputs) < WORTH_BYTES:
        return 1
    return core_count()


def core_count() -> int:
    from loky import cpu_count

    return int(cpu_count())


def spread(
    work: Work[T, R],
    tasks: Sequence[T],
    progress: Callable[[Input, float], None],
    workers: int | None,
    cluster: str | None = None,
) -> Iterator[tuple[T, R | None]]:
    """Each task with its result, as they finish, or with None if it kills its process.

    With one worker they run here, in order.
    """
    if cluster and tasks:
        yield from _on_cluster(work, tasks, progress, cluster)
        return
    workers = _default_workers([task.input for task in tasks]) if workers is None else workers
    if workers <= 1 or len(tasks) < 2:
        yield from ((task, work.do(task, partial(progress, task.input))) for task in tasks)
        return
    packed, waiting = _pack(work), _calls(tasks, workers)
    suspects: list[list[T]] = []
    while waiting or suspects:
        # A crash takes the whole pool down, so what was in flight is tried again, one at a time.
        alone = not waiting
        queue, width = (suspects, 1) if alone else (waiting, min(workers, len(waiting)))
        with _processes(width) as pool:
            for call, results in _collect(pool, packed, work.staging, queue, width, progress):
                if results is not None:
                    yield from zip(call, results, strict=True)
                elif alone:
                    yield call[0], None
                else:
                    suspects += [[task] for task in call]


def _on_cluster(
    work: Work[T, R], tasks: Sequence[T], progress: Callable[[Input, float], None], address: str
) -> Iterator[tuple[T, R | None]]:
    """Dask itself tries a call again on another worker if one dies."""
    with connect(address) as client:
        width = max(1, sum(client.nthreads().values()))
        pool, calls = client.get_executor(pure=False), _calls(tasks, width)
        for call, results in _collect(
            pool, _pack(work, remote=True), work.staging, calls, width, progress
        ):
            yield from zip(call, results or [None] * len(call), strict=True)


def connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise UsageError('--cluster needs Dask: install Tectum with its "cluster" extra.') from None
    try:
        return Client(address, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError):
        raise UsageError(f"no Dask scheduler answers at {redacted(address)}.") from None


def _calls(tasks: Sequence[T], workers: int) -> list[list[T]]:
    """Pictures go in small groups; videos go alone, the largest first."""
    pictures = [task for task in tasks if task.input.is_picture]
    videos = sorted((t for t in tasks if not t.input.is_picture), key=lambda t: -t.input.bytes)
    size = max(1, min(PICTURES_PER_CALL, len(pictures) // (4 * workers)))
    return [[t] for t in videos] + [pictures[i : i + size] for i in range(0, len(pictures), size)]


def _collect(
    pool: Executor,
    packed: bytes,
    staging: Path,
    queue: list[list[T]],
    width: int,
    progress: Callable[[Input, float], None],
) -> Iterator[tuple[list[T], list[Any] | None]]:
    """Takes calls from the queue until it is empty or the pool breaks; a lost call gives None."""
    running: dict[Future[list[Any]], list[T]] = {}
    broken = False
    while running or (queue and not broken):
        while queue and not broken and len(running) < 2 * width - 1:
            try:
                running[pool.submit(_do, packed, queue[0])] = queue[0]
                del queue[0]
            except BrokenExecutor:
                broken = True
        for future in wait(running, 0.5, FIRST_COMPLETED).done:
            broken |= isinstance(error := future.exception(), BrokenExecutor)
            lost = isinstance(error, BrokenExecutor) or type(error).__name__ == "KilledWorker"
            yield running.pop(future), None if lost else future.result()
        for task, *_ in running.values():
            with suppress(OSError, ValueError):
                progress(task.input, float(_progress_file(staging, task).read_text()))


@contextmanager
def _processes(count: int) -> Iterator[Executor]:
    from loky import ProcessPoolExecutor

    level = logging.getLogger("tectum").getEffectiveLevel()
    pool = ProcessPoolExecutor(
        count, initializer=_start, initargs=(os.getpid(), level), env=ONE_THREAD
    )
    try:
        yield pool
    finally:
        pool.shutdown(wait=True, kill_workers=True)


def _pack(work: Work[Any, Any], *, remote: bool = False) -> bytes:
    """Nodes from a plugin file or a notebook travel as code, since workers cannot import them."""
    import cloudpickle

    installed = registry.third_party() if remote else []  # a cluster need not have these either
    for module in (*registry.files.values(), *installed):
        cloudpickle.register_pickle_by_value(module)
    return bytes(cloudpickle.dumps(work))


def _progress_file(staging: Path, task: HasInput) -> Path:
    return staging / f"{task.input.name}.progress"


# What follows runs in the workers.

_unpacked = local()


def _start(parent: int, level: int) -> None:
    import signal

    def leave_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C does
    logging.basicConfig(format="%(message)s")
    logging.getLogger("tectum").setLevel(level)
    if os.name == "posix":
        Thread(target=leave_with_parent, daemon=True).start()


def _unpack(packed: bytes) -> Work[Any, Any]:
    """Each thread keeps its own, since a Dask worker may run several calls at once."""
    import cloudpickle

    if getattr(_unpacked, "packed", None) != packed:
        _unpacked.work, _unpacked.packed = cloudpickle.loads(packed), packed
    work: Work[Any, Any] = _unpacked.work
    return work


def _do(packed: bytes, tasks: Sequence[HasInput]) -> list[Any]:
    work = _unpack(packed)
    return [work.do(task, _Reporter(_progress_file(work.staging, task))) for task in tasks]


class _Reporter:
    def __init__(self, file: Path) -> None:
        self.file, self.due = file, time.monotonic() + 0.5

    def __call__(self, share: float) -> None:
        if time.monotonic() > self.due:
            self.due = time.monotonic() + 0.5
            self.file.write_text(str(share))
