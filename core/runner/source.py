"""An input to be played: what it is, and how to read it again."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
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


def input_key(whole: Any, truth: Any = (), start: float = 0, end: float | None = None) -> str:
    return checksum([whole, truth, start, end])


class Task(NamedTuple):
    input: Input
    #: The report shows its pictures, and not just its row.
    shown: bool = True
    #: The memory has it already, so it is scored but not learned again.
    known: bool = False
    truth: Answer | None = None
    #: The SHA-256 of its files, and what their camera looks at, if the catalogue knows them.
    content: str = ""
    view: bytes = b""
    #: The time from which it is played, if what came before has been observed already.
    since: float = 0.0

    def key(self, graph: FlatGraph) -> str:
        """Stands for this input, with this truth and stretch, in a memory's list."""
        timing = timing_of(graph)
        whole = self.content or ([str(self.input)] if self.input.address else self.input.stamp())
        beside = (self.truth.stamp() if self.truth else []) + self.input.sidecar_stamps()
        return input_key(whole, beside, timing.start, timing.end)

    def aliases(self, graph: FlatGraph) -> set[str]:
        """The keys under which a memory has learned all of it: also by its path, or as a whole."""
        keys = {self.key(graph), self._replace(content="").key(graph)}
        return keys | {input_key(self.content)} if self.content else keys

    def with_content(self) -> "Task":
        """Footage is known by its content, wherever it is. A picture is known by its path."""
        if self.content or self.input.is_picture or not self.on_disk:
            return self
        with suppress(OSError):  # opening it will say what is wrong
            return self._replace(content=content_hash(self.input))
        return self

    @property
    def on_disk(self) -> bool:
        """It is files, and not a pipe or a stream."""
        item = self.input
        return not item.address and bool(item.pictures or item.path.is_file())

    def open(self, fps: float | None) -> "Source":
        item = self.input
        on_disk = self.on_disk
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
            return (self.task.content or content_hash(self.task.input)) if self.task else ""
        except OSError:
            return ""

    @property
    def since(self) -> float:
        return self.task.since if self.task else 0.0

    def has_changed(self) -> bool:
        """Whether it was written to while it was read, as a file that is still being recorded."""
        return self.task is not None and self.task.input.stamp() != self.stamp
