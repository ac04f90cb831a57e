"""A whole run: inputs in, an output folder and a report out."""

import json
import tempfile
import time
import warnings
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

from tectum.errors import InputError, UsageError
from tectum.graph.nodes import Rhythm
from tectum.graph.resolve import GraphLike
from tectum.media.inputs import Input, find_inputs
from tectum.report.page import write_report
from tectum.runner.folder import OutputFolder, Record
from tectum.runner.job import Done, Job, Task, WriteError, failed
from tectum.runner.loading import Paths, as_list, check_rate, load_graph
from tectum.runner.provenance import files_read, recipe, versions
from tectum.runner.scene import checksum, open_scene
from tectum.runner.session import takes_truth
from tectum.runner.streams import watch
from tectum.runner.workers import spread
from tectum.truth.answers import Answer, Label
from tectum.truth.matching import TruthSource

SHOWN = 50  # inputs whose pictures are in the report
#: Saving the memory between inputs may take this share of the time, so tiny inputs stay quick.
SAVING_SHARE = 0.1


class Watcher:
    """Told how a run is going. The command line draws its progress bar from these calls."""

    def start(self, inputs: Sequence[Input]) -> None: ...

    def advance(self, item: Input, share: float) -> None: ...

    def finish(self, item: Input, record: Record) -> None: ...

    def alert(self, event: dict[str, Any]) -> None:
        """An event of a live input has closed. By default it goes to standard output, as JSON."""
        print(json.dumps(event), flush=True)


@dataclass(frozen=True)
class Outcome:
    """What a run did. `inputs` has a record for each input, in order."""

    folder: Path
    inputs: list[Record]

    @property
    def ok(self) -> bool:
        return all(record.status != "failed" for record in self.inputs)

    @property
    def report(self) -> Path:
        return self.folder / "report.html"


def run(
    graph: GraphLike,
    inputs: Paths,
    out: str | PathLike[str],
    settings: Mapping[str, Any] | None = None,
    *,
    save: Sequence[str] = (),
    memory: str | Path | None = None,
    frozen: bool = False,
    fps: float | None = None,
    truth: str | Path | None = None,
    plugins: Paths = (),
    workers: int | None = None,
    cluster: str | None = None,
    profile: bool = False,
    clips: int = 24,
    digest: bool = False,
    watcher: Watcher | None = None,
) -> Outcome:
    """Do what `tectum run` does. An input that fails is recorded, and the others go on."""
    check_rate(fps)
    if workers is not None and workers < 1:
        raise UsageError(f"there must be at least one worker, not {workers}.")
    flat = load_graph(graph, settings, save, plugins)
    folder = OutputFolder(Path(out))
    scene, watcher = open_scene(flat, memory, frozen), watcher or Watcher()
    job = Job(flat, scene, folder.root.absolute(), folder.staging, fps, profile, watcher.alert)
    items = find_inputs(as_list(inputs), video_graph=job.session.video_graph)
    source = None if truth is None else TruthSource(Path(truth))
    items = source.without_truth_files(items) if source else items
    if not items:
        raise UsageError("there are no inputs.")
    if (streams := sum(bool(item.address) for item in items)) and cluster:
        raise UsageError(
            "a stream is watched where the command runs: start one run on each machine."
        )
    if streams > 1 and scene:
        raise UsageError(
            "a memory is of one scene: give each stream a run and a memory of its own."
        )
    read = [file for item in items for file in item.pictures or [item.path]]
    answers = _answers(job, items, source)
    read += [*files_read(flat), *(answer.file for answer in answers if answer)]
    folder.protect([*read, *([Path(memory)] if memory else [])], flat.outputs)
    job.prepare(items)
    tasks = [Task(item, shown=i < SHOWN, truth=answers[i]) for i, item in enumerate(items)]
    try:
        with job.scene.held() if job.scene else nullcontext(), folder.held():
            batch = _Batch(job, folder, watcher)
            records = batch.work(tasks, workers, cluster)
            folder.retract_summaries()
            write_report(folder, flat, list(zip(items, records, strict=True)), fps, clips, digest)
            write_manifest(folder, {"graph": flat.to_data()}, records)
    except OSError as error:
        raise WriteError(f"the results cannot be written: {error}.") from error
    if batch.fault:  # the inputs' own results stand, and are in the report
        raise batch.fault
    return Outcome(folder.root, records)


def _answers(job: Job, items: list[Input], source: TruthSource | None) -> Sequence[Answer | None]:
    """The truth that each input teaches. Without `--truth`, that is its subfolder's name."""
    if not takes_truth(job.graph):
        if source:
            warnings.warn(f"no node of {job.graph.name} takes truth", stacklevel=1)
        return [None] * len(items)
    if source is None:
        learning = job.scene is not None and not job.scene.frozen
        return [Label(i.path, i.label) if i.label and learning else None for i in items]
    if job.scene is None:
        warnings.warn("without --memory, what --truth teaches is not kept", stacklevel=1)
    return source.match(items)


def write_manifest(folder: OutputFolder, head: dict[str, Any], records: list[Record]) -> None:
    manifest = head | {"versions": versions(), "inputs": [record.summary() for record in records]}
    with folder.summary("run.json") as draft:
        draft.write_text(json.dumps(manifest, indent=1) + "\n")


def crashed(task: Task) -> Record:
    error = InputError("its worker process died: a node crashed, or memory ran out")
    return failed(Record(str(task.input), task.input.name), error)


class _Batch:
    def __init__(self, job: Job, folder: OutputFolder, watcher: Watcher) -> None:
        self.job, self.folder, self.watcher, self.scene = job, folder, watcher, job.scene
        self.learning = self.scene is not None and not self.scene.frozen
        #: An end-of-run value is made of all the inputs, so none can be skipped or sent away.
        self.gathering = any(
            job.session.plan.tap(wire).step.rhythm is Rhythm.RUN
            for wire in job.graph.outputs.values()
        )
        self.recipe = checksum([recipe(job.graph), job.fps, self.scene and self.scene.identity])
        self.save_after = 0.0
        #: Why the values of the whole run could not be made.
        self.fault: InputError | None = None

    def work(self, tasks: list[Task], workers: int | None, cluster: str | None) -> list[Record]:
        self.watcher.start([task.input for task in tasks])
        records: dict[str, Record] = {}
        keys = {task.input.name: task.key(self.job.graph) for task in tasks}
        todo = []
        for task in tasks:
            name = task.input.name
            known = bool(self.scene and self.scene.has_learned(keys[name]))
            skippable = not (self.gathering or task.input.address) and (known or not self.learning)
            if skippable and (record := self.folder.finished(name, self._mark(task, keys[name]))):
                records[name], record.path = record, str(task.input)
                self.watcher.finish(task.input, record)
            else:
                todo.append(task._replace(known=known))
        if self.learning and (repeats := sum(task.known for task in todo)):
            warnings.warn(
                f"the memory has learned {repeats} of the inputs: they are only scored",
                stacklevel=1,
            )
        ordered = self.learning or self.gathering
        files, streams = (
            [t for t in todo if bool(t.input.address) == live] for live in (False, True)
        )
        count, cluster = (1, None) if ordered else (workers, cluster)
        work = spread(self.job, files, self.watcher.advance, count, cluster)
        try:
            for task, result in chain(work, watch(self.job, streams) if streams else ()):
                done = result or Done(crashed(task))
                records[task.input.name] = done.record
                self._commit(task, done, keys[task.input.name])
            if any(record.status != "failed" for record in records.values()):
                self._end_run()
        finally:
            if self.scene:
                self.scene.save()
        return [records[task.input.name] for task in tasks]

    def _mark(self, task: Task, key: str) -> str:
        return checksum([self.recipe, key, task.shown])

    def _commit(self, task: Task, done: Done, key: str) -> None:
        """Outputs go first: an input that the memory lists always has them."""
        self.folder.retract_summaries()
        if done.stage is None:
            self.folder.retract(task.input.name)
        else:
            self.folder.commit(done.record, done.stage, self._mark(task, key))
            if self.scene and self.learning:
                self.job.session.keep(None if done.record.live else key)
                if (start := time.monotonic()) >= self.save_after:
                    self.scene.save()
                    self.save_after = start + (time.monotonic() - start) / SAVING_SHARE
        self.watcher.finish(task.input, done.record)

    def _end_run(self) -> None:
        stage = Path(tempfile.mkdtemp(dir=self.folder.staging))
        session = self.job.session
        session.begin(self.job.graph.outputs)
        try:
            self.job.write_run_values(stage)
        except InputError as error:
            self.fault = error
            return
        session.keep()
        self.folder.move_in(stage)
