"""Writes the values of a graph's outputs, in the input's pixels."""

from functools import partial
from pathlib import Path
from typing import Any

from tectum.errors import TectumError, UsageError
from tectum.graph.flat import FlatGraph
from tectum.media.pipes import Behind
from tectum.media.writers import InputInfo, Series, Writer, find_writer
from tectum.runner.delivery import deliver
from tectum.runner.feeding import is_video_graph
from tectum.values.temporal import Clock

#: Values that are handed to a writer's thread at once.
NUMBERS_AT_ONCE, PICTURES_AT_ONCE = 256, 8


class WriteError(TectumError):
    """The disk refused a result. The inputs after it would fare no better."""


class Outputs:
    def __init__(self, graph: FlatGraph) -> None:
        self._kinds = {name: graph.kind(wire) for name, wire in graph.outputs.items()}
        self._video_graph = is_video_graph(graph)
        self._writers: dict[tuple[str, bool], Writer] = {}

    def writer(self, name: str, *, series: bool) -> Writer:
        """Each is found where the run starts, since a worker need not have the plugins."""
        if (name, series) not in self._writers:
            try:
                self._writers[name, series] = find_writer(self._kinds[name], series=series)
            except UsageError as error:
                raise UsageError(f'"{name}" cannot be saved: {error}') from None
        return self._writers[name, series]

    def open_series(self, name: str, stem: Path, info: InputInfo) -> Behind[tuple[Clock, Any]]:
        """Takes a value for each frame, and writes them on another thread."""
        numbers = self.writer(name, series=True).suffix == ".csv"
        write = partial(self._write_series, name, stem, info)
        return Behind(write, NUMBERS_AT_ONCE if numbers else PICTURES_AT_ONCE)

    def write(
        self, name: str, value: Any, stem: Path, info: InputInfo, *, in_pixels: bool = False
    ) -> None:
        writer = self.writer(name, series=False)
        value = value if in_pixels else self._deliver(name, value, info)
        _write(writer, stem, [(Clock(0, 0.0, 1.0), value)] if writer.series else value, info)

    def _write_series(self, name: str, stem: Path, info: InputInfo, series: Series) -> None:
        delivered = ((clock, self._deliver(name, value, info)) for clock, value in series)
        _write(self.writer(name, series=True), stem, delivered, info)

    def _deliver(self, name: str, value: Any, info: InputInfo) -> Any:
        size = (info.width, info.height) if info.width else None
        return deliver(self._kinds[name], value, size, video_graph=self._video_graph)


def _write(writer: Writer, stem: Path, value: Any, info: InputInfo) -> None:
    try:
        stem.parent.mkdir(exist_ok=True)
        writer.write(stem.with_name(stem.name + writer.suffix), value, info)
    except OSError as error:
        raise WriteError(f"{stem.name} cannot be written: {error.strerror or error}.") from error
