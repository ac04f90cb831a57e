"""An input to be played: what it is, and how to read it again."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple

from tectum.graph.flat import FlatGraph
from tectum.media.footage import Footage
from tectum.media.inputs import Input
from tectum.runner.feeding import timing_of
from tectum.runner.scene import checksum
from tectum.store.folder import content_hash
from tectum.truth.answers import Answer
from tectum.values.truth import Truth


class Task(NamedTuple):
    input: Input
    #: The report shows its pictures, and not just its row.
    shown: bool = True
    #: The memory has it already, so it is scored but not learned again.
    known: bool = False
    truth: Answer | None = None

    def key(self, graph: FlatGraph) -> str:
        """Stands for this input, with this truth and stretch, in a memory's list."""
        timing, truth = timing_of(graph), self.truth.stamp() if self.truth else []
        whole = [str(self.input)] if self.input.address else self.input.stamp()
        return checksum([whole, truth, timing.start, timing.end])

    def open(self, fps: float | None) -> "Source":
        item = self.input
        on_disk = not item.address and bool(item.pictures or item.path.is_file())  # not a pipe
        stamp = item.stamp() if on_disk else None
        footage = item.open(fps)
        repeatable = on_disk or bool(item.address and not footage.live)
        reopen = partial(item.open, fps) if repeatable else None
        return Source(footage, reopen, self.truth, task=self if on_disk else None, stamp=stamp)


@dataclass
class Source:
    footage: Footage
    #: Opens it anew. None for what can be read only once.
    reopen: Callable[[], Footage] | None = None
    truths: Callable[[Footage], Iterator[Truth]] | None = None
    #: Values for the graph's other inputs, by name.
    given: Mapping[str, Any] = field(default_factory=dict)
    #: A caller's generator is not read ahead: it may wait on the caller, or reuse a buffer.
    read_ahead: bool = True
    #: For files on disk: the task that names them, and their stamp from before they were opened.
    task: Task | None = None
    stamp: Any = None

    @cached_property
    def content(self) -> str:
        """Its key in the store. Empty if it is not files, or some cannot be read."""
        try:
            return content_hash(self.task.input) if self.task else ""
        except OSError:
            return ""

    def has_changed(self) -> bool:
        """Whether it was written to while it was read, as a file that is still being recorded."""
        return self.task is not None and self.task.input.stamp() != self.stamp
