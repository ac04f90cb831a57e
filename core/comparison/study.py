"""A whole comparison: train, score, and report."""

import filecmp
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from tectum.comparison.scoring import Treatment, plan_marking
from tectum.comparison.summary import Comparison, Summary
from tectum.comparison.trial import Result, Trial
from tectum.comparison.variants import Variant, lanes, make_variants
from tectum.errors import InputError, UsageError
from tectum.graph.resolve import GraphLike, resolve
from tectum.graph.yaml_file import dump_yaml
from tectum.media.inputs import Input, find_inputs
from tectum.runner.batch import Watcher, crashed, write_manifest
from tectum.runner.feeding import is_video_graph, timing_of
from tectum.runner.folder import OutputFolder
from tectum.runner.job import check_feedable
from tectum.runner.keeping import open_store
from tectum.runner.loading import Paths, as_list, check_graph, check_rate, load_plugins
from tectum.runner.scene import Scene
from tectum.runner.source import Task
from tectum.runner.workers import spread
from tectum.truth.answers import Answer, Fixations, Label, Missing, Ranges
from tectum.truth.matching import TruthSource
from tectum.values.kinds import MAP, TRUTH
from tectum.values.truth import Truth

MOST_NEGATIVES = 100_000  # fixations of other pictures, for shuffled AUC


def compare(
    graph: GraphLike,
    inputs: Paths,
    out: str | PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    vary: Mapping[str, Sequence[Any]] | None = None,
    against: Sequence[GraphLike] | str = (),
    truth: str | Path | None = None,
    train: Paths = (),
    metrics: Sequence[str] = (),
    blur: float = 0,
    center_bias: float = 0,
    seed: int = 0,
    fps: float | None = None,
    plugins: Paths = (),
    workers: int | None = None,
    cluster: str | None = None,
    watcher: Watcher | None = None,
) -> Comparison:
    """Do what `tectum compare` does, and give the rows of `scores.csv`. `out` is optional."""
    check_rate(fps)
    load_plugins(plugins)
    others = [against] if isinstance(against, str) else against
    variants = make_variants(graph, settings or {}, vary or {}, others)
    for variant in variants:
        check_feedable(variant.graph)
        check_graph(variant.graph)
    source = None if truth is None else TruthSource(Path(truth))
    tests, lessons = _tasks(variants, source, inputs, train)
    fixations = _all_fixations(tests)
    if fixations is not None and any(variant.output(MAP) for variant in variants):
        timing = timing_of(variants[0].graph)
        center = resolve(
            "center", {f"image.{k}": getattr(timing, k) for k in ("start", "end", "repeat")}
        )
        variants.append(Variant("center (baseline)", center, len(variants), baseline=True))
    treatment = Treatment(blur, center_bias)
    marking = plan_marking(variants, metrics, treatment) if source else None
    watcher, summary = watcher or Watcher(), Summary(variants)
    with ExitStack() as stack:
        folder = OutputFolder(
            Path(stack.enter_context(tempfile.TemporaryDirectory()) if out is None else out)
        )
        read = [file for t in tests + lessons for file in (t.input.path, *t.input.pictures)]
        read += [
            Path(g)
            for g in (graph, *others, truth)
            if isinstance(g, str | PathLike) and Path(g).exists()
        ]
        folder.protect(read, ["variants", "scores", "per_input", "differences", "costs"])
        joint = [(lane, Scene(lane) if lessons else None) for lane in lanes(variants)]
        store = None if out is None else open_store(folder, [g for g, _ in joint], timed=True)
        trial = Trial(variants, joint, marking, folder.staging, store, fps, fixations)
        stack.enter_context(folder.held())
        watcher.start([task.input for task in lessons])
        for task in lessons:
            watcher.finish(task.input, trial.learn(task, partial(watcher.advance, task.input)))
        trial.freeze()
        watcher.start([task.input for task in tests])
        places = {task.input.name: place for place, task in enumerate(tests)}
        for task, outcome in spread(trial, tests, watcher.advance, workers, cluster):
            result = outcome or Result(crashed(task))
            summary.add(places[task.input.name], result)
            watcher.finish(task.input, result.record)
        stage = Path(tempfile.mkdtemp(dir=folder.staging))
        taught = _save_variants(trial, stage / "variants")
        notes = [str(treatment)] * any(variant.output(MAP) for variant in variants)
        if taught:
            notes += [
                f"Learned from {len(lessons)} other inputs, then frozen: {', '.join(taught)}."
            ]
        elif lessons:
            why = "" if source else " without --truth"
            warnings.warn(f"no variant learned anything from --train{why}", stacklevel=1)
        found = summary.write(folder, stage, seed, notes)
        graphs = {variant.name: variant.graph.to_data() for variant in variants}
        write_manifest(folder, {"variants": graphs, "notes": notes}, found.inputs)
    return found


def _tasks(
    variants: list[Variant], source: TruthSource | None, inputs: Paths, train: Paths
) -> tuple[list[Task], list[Task]]:
    video_graph = any(is_video_graph(variant.graph) for variant in variants)
    tested, trained = (
        find_inputs(as_list(given), video_graph=video_graph) for given in (inputs, train)
    )
    if source:
        tested, trained = source.without_truth_files(tested), source.without_truth_files(trained)
    if not tested:
        raise UsageError("there are no inputs.")
    if any(item.address for item in tested + trained):
        raise UsageError("a comparison takes files and folders: record the stream first.")
    _refuse_overlap(tested, trained)
    answers: Sequence[Answer | None] = (
        source.match(tested, trained) if source else [None] * len(tested + trained)
    )
    tests = [Task(item, truth=answer) for item, answer in zip(tested, answers, strict=False)]
    supervised = any(variant.graph.takes(TRUTH) for variant in variants)
    scoring = {(task.truth.file, task.truth.entry) for task in tests if task.truth}
    lessons = []
    for item, answer in zip(trained, answers[len(tested) :], strict=True):
        if not supervised or isinstance(answer, Ranges):  # such labels are of the test clips
            answer = None
        elif answer is None or isinstance(answer, Missing):
            answer = Label(item.path, item.label) if item.label else answer
        elif (answer.file, answer.entry) in scoring:
            raise UsageError(f"{item} would teach the very truth that scores a namesake of it.")
        lessons.append(Task(item, truth=answer))
    return tests, lessons


def _refuse_overlap(tested: list[Input], trained: list[Input]) -> None:
    """A copy under another name is the same input."""
    by_size = defaultdict(list)
    for item in trained:
        by_size[item.bytes].append(item)
    for item in tested:
        for other in by_size[item.bytes] if item.bytes else ():
            files = zip(item.pictures or [item.path], other.pictures or [other.path], strict=False)
            if all(filecmp.cmp(a, b, shallow=False) for a, b in files):
                raise UsageError(f"{item} is in both sets: it is also --train {other}.")


def _all_fixations(tests: list[Task]) -> tuple[Any, Any] | None:
    """None unless the truth is of where people looked."""
    points, owners, looked = [np.zeros((0, 2))], [], False
    for task in tests:
        is_tabled = isinstance(task.truth, Fixations)
        if task.truth is None or not (task.input.is_picture or is_tabled):
            continue
        with suppress(InputError), closing(task.input.open()) as footage:
            if isinstance(task.truth, Fixations):
                truth = Truth(fixations=task.truth.pooled(footage))
            else:
                truth = next(task.truth(footage))
            if truth.mask is not None:
                continue
            looked = True
            if truth.fixations is not None:
                points.append(truth.fixations)
                owners += [task.input.name] * len(truth.fixations)
    stride = 1 + len(owners) // MOST_NEGATIVES
    return (np.concatenate(points)[::stride], np.array(owners[::stride], str)) if looked else None


def _save_variants(trial: Trial, folder: Path) -> list[str]:
    """Gives the names of those that have learned something."""
    folder.mkdir()
    taught = []
    for variant in trial.variants:
        file = folder / f"{variant.file_stem}.yaml"
        memory, text = file.with_suffix(".npz"), dump_yaml(variant.graph.to_data())
        for _, scene in trial.lanes:
            if scene:
                scene.save_part(variant.prefix, memory)
        if memory.exists():
            taught.append(variant.name)
            text = f"# To run it as trained, add: --memory {memory.name} --frozen\n{text}"
        file.write_text(text, encoding="utf-8")
    return taught
