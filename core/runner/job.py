"""The work on one input: play it, write its outputs aside, and say what became of it."""

import errno
import tempfile
import traceback
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from tectum.errors import MemoryFileError, TectumError, UsageError
from tectum.graph.flat import FlatGraph, Wire
from tectum.graph.nodes import Rhythm
from tectum.media.footage import Footage
from tectum.media.inputs import Input
from tectum.media.pipes import Behind
from tectum.media.writers import InputInfo, Series, Writer, find_writer
from tectum.runner.delivery import deliver
from tectum.runner.folder import Record
from tectum.runner.following import EXTRA, Follow, Playing, closing_wires
from tectum.runner.playback import Playback, Progress, caveat_wires, caveats_among
from tectum.runner.scene import Scene
from tectum.runner.session import Session
from tectum.runner.source import Task
from tectum.store.folder import Store
from tectum.values.temporal import OCCURRENCES, Clock


class Done(NamedTuple):
    record: Record
    #: The folder that holds its files, unless it failed.
    stage: Path | None = None


class WriteError(TectumError):
    """The disk refused a result. The inputs after it would fare no better."""


def _unheard(event: dict[str, Any]) -> None:
    """A worker has no streams."""


@dataclass
class Job:
    """Everything that a worker needs. It is sent whole to other processes."""

    graph: FlatGraph
    scene: Scene | None
    root: Path
    staging: Path
    store: Store
    follow: Follow
    fps: float | None = None
    profile: bool = False
    #: Told of each event of a live input, as it closes.
    tell: Callable[[dict[str, Any]], None] = _unheard
    _writers: dict[tuple[str, bool], Writer] = field(default_factory=dict)

    @cached_property
    def session(self) -> Session:
        return Session(self.graph, self.scene, profile=self.profile)

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: value for name, value in vars(self).items() if name not in ("session", "tell")
        }

    def prepare(self, inputs: Iterable[Input]) -> None:
        """Find what would stop every input, before any is started."""
        check_feedable(self.graph)
        for still in {item.is_picture for item in inputs}:
            for name, wire in self.graph.outputs.items():
                series = self._is_series(name, still)
                try:
                    self._writers[name, series] = find_writer(self.graph.kind(wire), series=series)
                except UsageError as error:
                    raise UsageError(f'"{name}" cannot be saved: {error}') from None
        try:
            self.session.begin(self.graph.outputs)
        except TectumError as error:
            raise UsageError(describe(error)) from error

    def do(self, task: Task, progress: Progress) -> Done:
        record = Record(str(task.input), task.input.name)
        self.session.stopwatch.reset()
        try:
            stage = Path(tempfile.mkdtemp(dir=self.staging))
            with Playback(task.open(self.fps), [self.session], self.store, progress) as playback:
                self._play(task, playback, record, stage)
        except (MemoryFileError, WriteError):
            raise
        except Exception as error:
            if isinstance(error, OSError) and error.errno in (
                errno.ENOSPC,
                errno.EDQUOT,
                errno.EFBIG,
            ):
                raise WriteError(f"the results cannot be written: {error.strerror}.") from error
            return Done(failed(record, error))
        watch = self.session.stopwatch
        record.profile, record.startup = dict(watch.seconds), watch.startup
        return Done(record, stage)

    def write_run_values(self, stage: Path) -> None:
        for name, value in self.session.end_run().items():
            if name in self.graph.outputs:
                self._write_one(name, value, stage / name, InputInfo(0, 0, 0))

    def _play(self, task: Task, playback: Playback, record: Record, stage: Path) -> None:
        session, footage = self.session, playback.footage
        # A live input has no end to wait for, so its files are written in place.
        folder = self.root if footage.live else stage
        info = InputInfo(*footage.size, footage.rate, playback.picture)
        paths = {name: folder / name / task.input.name for name in self._to_write(footage)}
        series = [name for name in paths if self._is_series(name, footage.still)]
        moments = playback.play(self._wanted(task, footage), frozen=task.known and not footage.live)
        playing = Playing(session, footage, folder, record, task.shown, playback.picture, self.tell)
        with ExitStack() as stack:
            followers = [stack.enter_context(closing(one)) for one in self.follow(playing)]
            pipes: dict[str, Behind[tuple[Clock, Any]]] = {}
            for name in series:
                write = partial(self._write_series, name, paths[name], info)
                pipes[name] = Behind(
                    write, 256 if self._writers[name, True].suffix == ".csv" else 8
                )
                stack.callback(pipes[name].close)
            for moment in moments:
                for name, pipe in pipes.items():
                    pipe.put((moment.clock, moment.values[name]))
                for follower in followers:
                    follower.add(moment)
            final = moment.values | playback.results
            for follower in followers:
                follower.finish(final)
        for name in paths.keys() - series:
            self._write_one(name, final[name], paths[name], info)
        record.caveats = caveats_among(final)
        complete(record, footage)

    def _wanted(self, task: Task, footage: Footage) -> dict[str, Wire]:
        wanted = self.graph.outputs | caveat_wires(self.graph)
        if task.shown:
            wanted |= {EXTRA + caption: wire for caption, wire in self.graph.report.items()}
        if footage.live:
            wanted |= closing_wires(self.session)
        return wanted

    def _to_write(self, footage: Footage) -> list[str]:
        """The events and visits of a live input are left to its followers, as they close."""
        return [
            name
            for name, wire in self.graph.outputs.items()
            if self._rhythm(name) < Rhythm.RUN
            and not (footage.live and self.graph.kind(wire).name in OCCURRENCES)
        ]

    def _rhythm(self, name: str) -> Rhythm:
        return self.session.rhythm(self.graph.outputs[name])

    def _is_series(self, name: str, still: bool) -> bool:
        single = still and self.session.timing.repeat == 1
        return self._rhythm(name) is Rhythm.FRAME and not single

    def _deliver(self, name: str, value: Any, info: InputInfo) -> Any:
        size = (info.width, info.height) if info.width else None
        kind = self.graph.kind(self.graph.outputs[name])
        return deliver(kind, value, size, video_graph=self.session.video_graph)

    def _write_series(self, name: str, path: Path, info: InputInfo, series: Series) -> None:
        delivered = ((clock, self._deliver(name, value, info)) for clock, value in series)
        _write(self._writers[name, True], path, delivered, info)

    def _write_one(self, name: str, value: Any, path: Path, info: InputInfo) -> None:
        writer, value = self._writers[name, False], self._deliver(name, value, info)
        _write(writer, path, [(Clock(0, 0.0, 1.0), value)] if writer.series else value, info)


def check_feedable(graph: FlatGraph) -> None:
    for node, kind in graph.inputs():
        if kind.name != "Image" and not kind.supplied:
            raise UsageError(f'a run feeds pictures, but the input "{node.path}" is {kind.name}.')


def _write(writer: Writer, path: Path, value: Any, info: InputInfo) -> None:
    try:
        path.parent.mkdir(exist_ok=True)
        writer.write(path.with_name(path.name + writer.suffix), value, info)
    except OSError as error:
        raise WriteError(f"{path.name} cannot be written: {error.strerror or error}.") from error


def describe(error: BaseException) -> str:
    """One line: what went wrong, and in which node and frame."""
    text = str(error) if isinstance(error, TectumError) else f"{type(error).__name__}: {error}"
    notes = getattr(error, "__notes__", ())
    return f"{' '.join(notes)}: {text}" if notes else text


def failed(record: Record, error: Exception) -> Record:
    record.status, record.events, record.page = "failed", [], {}
    record.visits = 0
    record.message = f"{Path(record.path).name}: {describe(error)}"
    if not isinstance(error, TectumError):
        error.add_note(f"of the input {record.path}")
        record.traceback = "".join(traceback.format_exception(error))
    return record


def complete(record: Record, footage: Footage) -> None:
    record.status = "partial" if footage.problem else "ok"
    record.message = footage.problem and f"{Path(record.path).name}: {footage.problem}"
    record.live = footage.live
    record.dropped, record.reconnections = footage.dropped, footage.reconnections
    record.frames, record.seconds = footage.count, round(footage.seconds, 6)
    record.width, record.height = footage.size
    record.started = footage.started.isoformat() if footage.started else None
