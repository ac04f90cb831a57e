"""Bounded queues that let decoding and writing overlap the nodes."""

from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from itertools import islice
from queue import Empty, Queue
from threading import Event, Thread
from typing import Generic, TypeVar

T = TypeVar("T")


def ahead(items: Generator[T, None, None], depth: int) -> Generator[T, None, None]:
    """Make the items on another thread, about `depth` ahead of their use."""
    batch = max(1, depth // 4)  # each handover wakes a thread
    queue: Queue[tuple[T, ...] | BaseException | None] = Queue(max(1, depth // batch - 1))
    stop = Event()

    def produce() -> None:
        try:
            while some := tuple(islice(items, batch)):
                queue.put(some)
                if stop.is_set():
                    items.close()
            queue.put(None)
        except BaseException as error:
            queue.put(error)

    thread = Thread(target=produce, name="tectum-decode", daemon=True)
    thread.start()
    try:
        while (entry := queue.get()) is not None:
            if isinstance(entry, BaseException):
                raise entry
            yield from entry
    finally:
        stop.set()
        while thread.is_alive():
            with suppress(Empty):
                queue.get_nowait()
            thread.join(0.001)


class Behind(Generic[T]):
    """Hands items to `consume`, which reads them on another thread."""

    def __init__(self, consume: Callable[[Iterable[T]], None], batch: int, depth: int = 2) -> None:
        self._queue: Queue[list[T] | None] = Queue(depth)
        self._batch: list[T] = []
        self._size = batch  # waking a thread costs more than writing a number
        self._outcome: Future[None] = Future()
        self._thread = Thread(target=self._work, args=[consume], name="tectum-write", daemon=True)
        self._thread.start()

    def put(self, item: T) -> None:
        self._batch.append(item)
        if len(self._batch) >= self._size:
            if self._outcome.done():
                self._outcome.result()
            self._queue.put(self._batch)
            self._batch = []

    def close(self) -> None:
        """Wait for the consumer, and raise what it raised."""
        if self._thread.is_alive():
            self._queue.put(self._batch)
            self._queue.put(None)
            self._thread.join()
        self._outcome.result()

    def _work(self, consume: Callable[[Iterable[T]], None]) -> None:
        items = self._items()
        try:
            consume(item for item in items)
            self._outcome.set_result(None)
        except BaseException as error:
            self._outcome.set_exception(error)
        for _ in items:  # whatever happened, `put` must not block
            pass

    def _items(self) -> Iterator[T]:
        while (batch := self._queue.get()) is not None:
            yield from batch
