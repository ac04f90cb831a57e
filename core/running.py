"""A whole run: inputs in, an output folder and a report out."""

import warnings
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from tectum.errors import UsageError
from tectum.graph.resolve import GraphLike
from tectum.history.catalogue import CATALOGUE, open_catalogue
from tectum.history.scan import Scan, has_history
from tectum.media.inputs import Input, find_inputs
from tectum.model import Model
from tectum.report.followers import follow
from tectum.report.page import write_report
from tectum.report.tables import write_tables
from tectum.run_options import RunOptions, warn_of_no_effect
from tectum.runner.batch import Batch, Watcher, write_manifest
from tectum.runner.folder import OutputFolder
from tectum.runner.job import Job
from tectum.runner.keeping import open_store
from tectum.runner.loading import Paths, as_list, load_graph
from tectum.runner.notes import Notes
from tectum.runner.outputs import WriteError
from tectum.runner.provenance import files_read
from tectum.runner.record import Record
from tectum.runner.scene import open_scene
from tectum.runner.source import Task
from tectum.truth.answers import Answer, Label
from tectum.truth.matching import TruthSource
from tectum.values.kinds import EVENTS, TRUTH, VISITS

SHOWN = 50  # inputs whose pictures are in the report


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
    graph: GraphLike | Model,
    inputs: Paths,
    out: str | PathLike[str],
    settings: Mapping[str, Any] | None = None,
    *,
    save: Sequence[str] = (),
    memory: str | Path | None = None,
    frozen: bool = False,
    camera: str | None = None,
    apart: bool = False,
    fps: float | None = None,
    interval: float | None = None,
    truth: str | Path | None = None,
    plugins: Paths = (),
    workers: int | None = None,
    cluster: str | None = None,
    profile: bool = False,
    clips: int = 24,
    digest: bool = False,
    watcher: Watcher | None = None,
) -> Outcome:
    """Do what `tectum run` does. An input that fails is recorded, and the others go on.

    A loaded model brings its settings and its memory. Those given here are added.
    """
    if isinstance(graph, Model):
        loaded = graph.loaded
        frozen |= memory is None and loaded.frozen
        memory = memory or loaded.memory
        flat = graph.graph
        if settings or save or plugins:
            merged = {**loaded.settings, **(settings or {})}
            flat = load_graph(loaded.graph, merged, save or loaded.save, plugins)
    else:
        flat = load_graph(graph, settings, save, plugins)
    options = RunOptions(memory is not None, frozen, fps, interval, camera, apart, workers, cluster)
    options.check()
    folder = OutputFolder(Path(out))
    watcher = watcher or Watcher()
    if scene := open_scene(flat, memory, frozen):
        scene.trusting = camera is not None
    root = folder.root.absolute()
    store = open_store(folder, [flat])
    job = Job(flat, scene, root, folder.staging, store, follow, fps, profile, watcher.alert)
    items = find_inputs(as_list(inputs), video_graph=job.session.video_graph, interval=interval)
    tasks = _tasks(job, items, None if truth is None else TruthSource(Path(truth)))
    items = [task.input for task in tasks]
    options.check_streams(items)
    folder.protect(_files_read(job, tasks), flat.outputs)
    job.prepare(items)
    is_catalogued = has_history(flat)
    folder.check_free(_targets(job, items, digest))
    try:
        with ExitStack() as stack:
            if scene:
                stack.enter_context(scene.held())
            stack.enter_context(folder.held())
            # A stream's files are written in place, as it goes on.
            folder.claim(name for item in items if item.address for name in job.targets(item))
            catalogue = None
            if is_catalogued or (root / CATALOGUE).exists():
                catalogue = stack.enter_context(open_catalogue(root))
            history = catalogue if is_catalogued else None
            worker: Scan | Batch = Batch(job, folder, Notes(folder), watcher)
            if history:
                worker = Scan(job, folder, history, watcher, camera, apart)
            records = worker.work(tasks, workers, cluster)
            folder.retract_summaries()
            has_digest = write_report(folder, flat, records, history, clips, digest)
            if catalogue and not history:  # what other graphs found stays listed
                write_tables(folder, catalogue)
            write_manifest(folder, {"graph": flat.to_data()}, records)
    except OSError as error:
        raise WriteError(f"the results cannot be written: {error}.") from error
    options.warn_of_idle(flat, items, records, has_cameras=is_catalogued)
    if digest and not has_digest:
        warn_of_no_effect("--digest", "there are no clips to join.")
    if worker.fault:  # the inputs' own results stand, and are in the report
        raise worker.fault
    return Outcome(folder.root, records)


def _tasks(job: Job, items: list[Input], source: TruthSource | None) -> list[Task]:
    items = source.without_truth_files(items) if source else items
    if not items:
        raise UsageError("there are no inputs.")
    answers = _answers(job, items, source)
    return [Task(item, shown=i < SHOWN, truth=answers[i]) for i, item in enumerate(items)]


def _files_read(job: Job, tasks: Sequence[Task]) -> list[Path]:
    read = [file for task in tasks for file in task.input.pictures or [task.input.path]]
    read += files_read(job.graph.stages())
    read += [task.truth.file for task in tasks if task.truth]
    return [*read, job.scene.path] if job.scene and job.scene.path else read


def _targets(job: Job, items: Sequence[Input], digest: bool) -> list[str]:
    """The files that the run will write, so that one of the user's stops it before any work."""
    kinds = job.graph.output_kinds()
    tables = {"events.csv": EVENTS in kinds, "activity.csv": VISITS in kinds}
    summaries = tables | {"run.json": True, "report.html": True, "digest.mp4": digest}
    outputs = [name for item in items for name in job.targets(item)]
    return [*(name for name, is_written in summaries.items() if is_written), *outputs]


def _answers(job: Job, items: list[Input], source: TruthSource | None) -> Sequence[Answer | None]:
    """The truth that each input teaches. Without `--truth`, that is its subfolder's name."""
    if not job.graph.takes(TRUTH):
        if source:
            warnings.warn(f"no node of {job.graph.name} takes truth", stacklevel=1)
        return [None] * len(items)
    if source is None:
        learning = job.scene is not None and not job.scene.frozen
        return [Label(i.path, i.label) if i.label and learning else None for i in items]
    if job.scene is None:
        warnings.warn("without --memory, what --truth teaches is not kept", stacklevel=1)
    return source.match(items)
