"""The inputs of a comparison, each with its truth."""

import filecmp
import warnings
from array import array
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tectum.comparison.variants import Variant
from tectum.errors import InputError, UsageError
from tectum.media.inputs import Input, distinct_names, find_inputs
from tectum.runner.feeding import is_video_graph
from tectum.runner.loading import Paths, as_list
from tectum.runner.provenance import files_read
from tectum.runner.source import Task
from tectum.truth.answers import Answer, Fixations, Label, Missing, Ranges
from tectum.truth.matching import TruthSource
from tectum.values.kinds import TRUTH
from tectum.values.truth import Truth

MOST_NEGATIVES = 100_000  # fixations of other pictures, for shuffled AUC


def find_tasks(
    variants: list[Variant], source: TruthSource | None, inputs: Paths, train: Paths
) -> tuple[list[Task], list[Task]]:
    video_graph = any(is_video_graph(variant.graph) for variant in variants if variant.timed)
    tested, trained = (
        find_inputs(as_list(given), video_graph=video_graph) for given in (inputs, train)
    )
    if source:
        tested, trained = source.without_truth_files(tested), source.without_truth_files(trained)
    tested = _without_results(tested, variants)
    trained = _without_results(trained, variants)
    tested = _scored_split(tested, labelled=source is not None)
    trained = _training_split(trained)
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
        is_unlabelled = item.sample is not None and item.sample.truth is None
        if not supervised or is_unlabelled or isinstance(answer, Ranges):  # those label test clips
            answer = None
        elif answer is None or isinstance(answer, Missing):
            answer = Label(item.path, item.label) if item.label else answer
        elif (answer.file, answer.entry) in scoring:
            raise UsageError(f"{item} would teach the very truth that scores a namesake of it.")
        lessons.append(Task(item, truth=answer))
    return tests, lessons


def _without_results(items: list[Input], variants: list[Variant]) -> list[Input]:
    """Saved results may lie in the inputs' folder, as CDnet has it."""
    saved = {f for v in variants if not v.timed for f in files_read(v.graph.stages())}
    kept = [item for item in items if saved.isdisjoint(item.path.resolve().parents)]
    return _only(kept or items, items)


def _only(kept: list[Input], items: list[Input]) -> list[Input]:
    """Those that were left out no longer make a name clash."""
    if len(kept) == len(items):
        return items
    return distinct_names([replace(item, name=item.own_name) for item in kept])


def _scored_split(items: list[Input], *, labelled: bool) -> list[Input]:
    """Without a data set's training split, or what it has no truth for, unless that is all."""

    def is_scored(item: Input) -> bool:
        sample = item.sample
        return not sample or not (sample.training or (labelled and sample.truth is None))

    kept = list(filter(is_scored, items))
    if len(kept) in (0, len(items)):
        return items
    first = next(item for item in items if not is_scored(item))
    what = "inputs that their data set keeps for training, or has no truth for"
    warnings.warn(f"left out {what}: {len(items) - len(kept)}, such as {first}", stacklevel=1)
    return _only(kept, items)


def _training_split(items: list[Input]) -> list[Input]:
    if not any(item.sample and item.sample.training for item in items):
        return items
    return [item for item in items if not item.sample or item.sample.training]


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


class Negatives(NamedTuple):
    """Fixations from all the inputs, for shuffled AUC."""

    points: NDArray[np.float64]
    #: The input that each is from, by its number in `numbers`.
    owners: NDArray[np.float64]
    numbers: dict[str, int]

    def without(self, name: str) -> NDArray[np.float64]:
        return np.compress(self.owners != self.numbers[name], self.points, axis=0)


def all_fixations(tests: list[Task]) -> Negatives | None:
    """None unless the truth is of where people looked."""
    kept = array("d")  # x, y and owner of every `stride`-th fixation
    stride = 1
    seen = 0
    looked = False
    for number, task in enumerate(tests):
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
                own = truth.fixations[-seen % stride :: stride]
                kept.frombytes(np.c_[own, np.full(len(own), number)].tobytes())
                seen += len(truth.fixations)
        while len(kept) > 3 * MOST_NEGATIVES:
            stride *= 2
            kept = array("d", np.reshape(kept, (-1, 3))[::2].tobytes())
    table = np.reshape(kept, (-1, 3))
    numbers = {task.input.name: number for number, task in enumerate(tests)}
    return Negatives(table[:, :2], table[:, 2], numbers) if looked else None
