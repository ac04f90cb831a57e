"""A whole run: inputs in, an output folder and a report out."""

import warnings
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from tectum.errors import UsageError
from tectum.graph.resolve import GraphLike
from tectum.media.inputs import Input, find_inputs
from tectum.report.followers import follow
from tectum.report.page import write_report
from tectum.runner.batch import Batch, Watcher, write_manifest
from tectum.runner.feeding import takes_truth
from tectum.runner.folder import OutputFolder, Record
from tectum.runner.job import Job, WriteError
from tectum.runner.keeping import open_store
from tectum.runner.loading import Paths, as_list, check_rate, load_graph
from tectum.runner.provenance import files_read
from tectum.runner.scene import open_scene
from tectum.runner.source import Task
from tectum.truth.answers import Answer, Label
from tectum.truth.matching import TruthSource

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
    root = folder.root.absolute()
    store = open_store(folder, [flat])
    job = Job(flat, scene, root, folder.staging, store, follow, fps, profile, watcher.alert)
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
    read += [*files_read(flat.stages()), *(answer.file for answer in answers if answer)]
    folder.protect([*read, *([Path(memory)] if memory else [])], flat.outputs)
    job.prepare(items)
    tasks = [Task(item, shown=i < SHOWN, truth=answers[i]) for i, item in enumerate(items)]
    try:
        with job.scene.held() if job.scene else nullcontext(), folder.held():
            batch = Batch(job, folder, watcher)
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
