"""Works through a run's inputs: skips those that are done, and commits each as it finishes."""

import json
import tempfile
import time
import warnings
from collections.abc import Collection, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, Protocol

from tectum.errors import InputError
from tectum.graph.nodes import Rhythm
from tectum.media.inputs import Input
from tectum.runner.folder import MANIFEST, OutputFolder
from tectum.runner.job import Done, Job, failed
from tectum.runner.provenance import recipe, versions
from tectum.runner.record import Record
from tectum.runner.scene import checksum
from tectum.runner.source import Task
from tectum.runner.streams import watch
from tectum.runner.workers import HasInput, spread
from tectum.values.kinds import ORIGIN

#: Saving the memory between inputs may take this share of the time, so tiny inputs stay quick.
SAVING_SHARE = 0.1


class Watcher:
    """Told how a run is going. The command line draws its progress bar from these calls."""

    def start(self, inputs: Sequence[Input]) -> None: ...

    def advance(self, item: Input, share: float) -> None: ...

    def finish(self, item: Input, record: Record) -> None: ...

    def fail(self, record: Record) -> None:
        """An input, or a whole camera, has failed after it was observed."""

    def alert(self, event: dict[str, Any]) -> None:
        """An event of a live input has closed. By default it goes to standard output, as JSON."""
        print(json.dumps(event), flush=True)


class Results(Protocol):
    """Where finished inputs are noted. `recipe` stands for all that their results depend on."""

    #: The summaries that no longer hold once an input is done; None for all.
    outdates: Collection[str] | None

    def finished(self, task: Task, recipe: str) -> Record | None:
        """The record of an earlier run that did this very work, if its files are still whole."""

    def commit(self, task: Task, done: Done, recipe: str) -> None: ...

    def retract(self, task: Task) -> None:
        """The input has failed."""


def write_manifest(folder: OutputFolder, head: dict[str, Any], records: list[Record]) -> None:
    manifest = head | {"versions": versions(), "inputs": [record.summary() for record in records]}
    with folder.summary(MANIFEST) as draft, draft.open("w") as file:
        json.dump(manifest, file, indent=1)
        file.write("\n")


def crashed(task: HasInput) -> Record:
    error = InputError("its worker process died: a node crashed, or memory ran out")
    return failed(Record(str(task.input), task.input.name), error)


class Batch:
    def __init__(self, job: Job, folder: OutputFolder, results: Results, watcher: Watcher) -> None:
        self.job = job
        self.folder = folder
        self.results = results
        self.watcher = watcher
        self.scene = job.scene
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
        if self.scene and self.job.session.video_graph:
            tasks = [task.with_content() for task in tasks]
        keys = {task.input.name: task.key(self.job.graph) for task in tasks}
        todo = []
        for task in tasks:
            name = task.input.name
            known = bool(self.scene and self.scene.has_learned(task.aliases(self.job.graph)))
            skippable = not (self.gathering or task.input.address) and (known or not self.learning)
            if skippable and (record := self.results.finished(task, self._mark(task, keys[name]))):
                record.path = str(task.input)
                record.resumed = True
                records[name] = record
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

    def recipe_of(self, task: Task) -> str:
        return self._mark(task, task.key(self.job.graph))

    def _mark(self, task: Task, key: str) -> str:
        item = task.input
        origin = self.job.graph.takes(ORIGIN) and (item.name, str(item))
        return checksum([self.recipe, key, task.shown, item.interval, origin])

    def _commit(self, task: Task, done: Done, key: str) -> None:
        """Outputs go first: an input that the memory lists always has them."""
        self.folder.retract_summaries(self.results.outdates)
        if done.stage is None:
            self.results.retract(task)
        else:
            self.results.commit(task, done, self._mark(task, key))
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
