"""Runs live inputs side by side, until they are told to stop."""

import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from tectum.runner.job import Done, Job
from tectum.runner.source import Task


def watch(job: Job, tasks: Sequence[Task]) -> Iterator[tuple[Task, Done]]:
    """Each stream has a thread. Ctrl-C or SIGTERM ends them all in good order."""

    from tectum.media.live import STOP

    def stop(*_: Any) -> None:
        STOP.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a second Ctrl-C does not wait

    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                stack.callback(signal.signal, number, signal.signal(number, stop))
        stack.callback(STOP.clear)
        pool = stack.enter_context(ThreadPoolExecutor(len(tasks), "tectum-live"))
        stack.callback(STOP.set)
        jobs = [job, *(replace(job) for _ in tasks[1:])]  # a copy has a session of its own
        running = {
            pool.submit(j.do, task, lambda _: None): task
            for j, task in zip(jobs, tasks, strict=True)
        }
        yield from ((running[future], future.result()) for future in as_completed(running))
