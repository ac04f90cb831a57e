"""The work on one input: play it, write its outputs aside, and say what became of it."""

import errno
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import cv2

from tectum.errors import MemoryFileError, TectumError, UsageError, own_traceback
from tectum.graph.flat import FlatGraph, Wire
from tectum.graph.nodes import Rhythm
from tectum.media.footage import Footage
from tectum.media.inputs import Input
from tectum.media.writers import InputInfo
from tectum.runner.following import EXTRA, Follow, Playing, closing_wires
from tectum.runner.keeping import Stretch
from tectum.runner.outputs import Outputs, WriteError
from tectum.runner.playback import Playback, Progress, caveat_wires, caveats_among
from tectum.runner.record import Record
from tectum.runner.scene import Scene
from tectum.runner.session import Session
from tectum.runner.source import Task
from tectum.runner.views import View, ViewFinder
from tectum.store.folder import Store
from tectum.values.kinds import IMAGE, OCCURRENCES
from tectum.values.temporal import Clock


class Done(NamedTuple):
    record: Record
    #: The folder that holds its files, unless it failed.
    stage: Path | None = None
    #: What its camera looks at, if that was asked for.
    view: bytes = b""
    #: Its stored observations, if the job only observes.
    stretch: Stretch | None = None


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
    #: All the kept wires are stored, to be judged later.
    observes: bool = False
    outputs: Outputs = field(init=False)

    def __post_init__(self) -> None:
        self.outputs = Outputs(self.graph)

    @cached_property
    def session(self) -> Session:
        return Session(self.graph, self.scene, profile=self.profile, observes=self.observes)

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: value for name, value in vars(self).items() if name not in ("session", "tell")
        }

    def prepare(self, inputs: Iterable[Input]) -> None:
        """Find what would stop every input, before any is started."""
        check_feedable(self.graph)
        for still in {item.is_picture for item in inputs}:
            for name in self.graph.outputs:
                self.outputs.writer(name, series=self._is_series(name, still))
        try:
            self.session.begin(self.graph.outputs)
        except TectumError as error:
            raise UsageError(describe(error)) from error
        except Exception as error:
            raise UsageError(own_traceback(error) + describe(error)) from error

    def targets(self, item: Input) -> Iterator[str]:
        """The output files of an input, relative to the output folder."""
        for name in self.graph.outputs:
            suffix = self.outputs.writer(name, series=self._is_series(name, item.is_picture)).suffix
            whole_run = self._rhythm(name) is Rhythm.RUN
            yield f"{name}{suffix}" if whole_run else f"{name}/{item.name}{suffix}"

    def do(self, task: Task, progress: Progress) -> Done:
        record = Record(str(task.input), task.input.name, content=task.content)
        self.session.stopwatch.reset()
        try:
            stage = Path(tempfile.mkdtemp(dir=self.staging))
            with Playback(task.open(self.fps), [self.session], self.store, progress) as playback:
                view = self._play(task, playback, record, stage)
                if self.scene and view and self.session.video_graph:
                    self.scene.admit(View.from_bytes(view))
        except Exception as error:
            raise_if_fatal(error)
            return Done(failed(record, error))
        watch = self.session.stopwatch
        record.profile = dict(watch.seconds)
        record.startup = watch.startup
        return Done(record, stage, view, playback.stretch() if self.observes else None)

    def write_run_values(self, stage: Path) -> None:
        for name, value in self.session.end_run().items():
            if name in self.graph.outputs:
                self.outputs.write(name, value, stage / name, InputInfo(0, 0, 0))

    def _play(self, task: Task, playback: Playback, record: Record, stage: Path) -> bytes:
        """Gives the input's view, if the catalogue or a memory needs that."""
        session, footage = self.session, playback.footage
        # A live input has no end to wait for, so its files are written in place.
        folder = self.root if footage.live else stage
        info = InputInfo(*footage.size, footage.rate, playback.picture)
        paths = {name: folder / name / task.input.name for name in self._to_write(footage)}
        series = [name for name in paths if self._is_series(name, footage.still)]
        moments = playback.play(self._wanted(task, footage), frozen=task.known and not footage.live)
        playing = Playing(session, footage, folder, record, task.shown, self.tell)
        is_new = not (task.view or footage.live or footage.still)
        finder = ViewFinder() if is_new and (task.content or self.scene) else None
        first = None
        with ExitStack() as stack:
            followers = [stack.enter_context(closing(one)) for one in self.follow(playing)]
            pipes = {}
            for name in series:
                pipes[name] = self.outputs.open_series(name, paths[name], info)
                stack.callback(pipes[name].close)
            for moment in moments:
                first = first or moment.clock
                for name, pipe in pipes.items():
                    pipe.put((moment.clock, moment.values[name]))
                for follower in followers:
                    follower.add(moment)
                if finder:
                    finder.add(moment.frame)
            final = moment.values | playback.results
            for follower in followers:
                follower.finish(final)
        for name in paths.keys() - series:
            self.outputs.write(name, final[name], paths[name], info)
        record.caveats = caveats_among(final)
        complete(record, footage)
        if first and not footage.still and (first.time or session.timing.end):
            _count_stretch(record, first, moment.clock)
        return finder.view().to_bytes() if finder else task.view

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
            and not (footage.live and self.graph.kind(wire) in OCCURRENCES)
        ]

    def _rhythm(self, name: str) -> Rhythm:
        return self.session.rhythm(self.graph.outputs[name])

    def _is_series(self, name: str, still: bool) -> bool:
        single = still and self.session.timing.repeat == 1
        return self._rhythm(name) is Rhythm.FRAME and not single


def check_feedable(graph: FlatGraph) -> None:
    for node, kind in graph.inputs():
        if kind != IMAGE and not kind.supplied:
            raise UsageError(f'a run feeds pictures, but the input "{node.path}" is {kind.name}.')


def raise_if_fatal(error: Exception) -> None:
    """Raise what would fail the other inputs too."""
    if isinstance(error, MemoryFileError | WriteError):
        raise error
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        raise WriteError(f"the results cannot be written: {error.strerror}.") from error


def _is_out_of_memory(error: BaseException) -> bool:
    """Python, FFmpeg and OpenCV each have their own way to say so."""
    no_memory = getattr(error, "errno", None) == errno.ENOMEM
    in_opencv = isinstance(error, cv2.error) and (
        error.code == cv2.Error.StsNoMem or "bad_alloc" in str(error)
    )
    return isinstance(error, MemoryError) or no_memory or in_opencv


def describe(error: BaseException) -> str:
    """One line: what went wrong, and in which node and frame."""
    text = str(error) if isinstance(error, TectumError) else f"{type(error).__name__}: {error}"
    if _is_out_of_memory(error):
        text = "there was not enough memory for it: try fewer --workers, or a smaller image.size"
    notes = getattr(error, "__notes__", ())
    return f"{' '.join(notes)}: {text}" if notes else text


def failed(record: Record, error: Exception) -> Record:
    record.status, record.events, record.page = "failed", [], {}
    record.visits = 0
    record.message = f"{record.title}: {describe(error)}"
    if not (isinstance(error, TectumError) or _is_out_of_memory(error)):
        error.add_note(f"of the input {record.path}")
        record.traceback = own_traceback(error)
    return record


def complete(record: Record, footage: Footage) -> None:
    record.status = "partial" if footage.problem else "ok"
    record.message = footage.problem and f"{record.title}: {footage.problem}"
    record.live = footage.live
    record.dropped, record.reconnections = footage.dropped, footage.reconnections
    record.frames, record.seconds = footage.count, round(footage.seconds, 6)
    record.width, record.height = footage.size
    record.rate = footage.rate
    record.clocked = footage.clocked
    record.started = footage.started.isoformat() if footage.started else None


def _count_stretch(record: Record, first: Clock, last: Clock) -> None:
    """Count only the frames that were scanned."""
    record.since = first.time
    record.frames = last.frame - first.frame + 1
    record.seconds = round(last.time + 1 / record.rate - first.time, 6)
