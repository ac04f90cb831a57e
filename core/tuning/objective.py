"""Scores trials on the one metric that is searched for, many of them in each pass."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tectum.comparison.scoring import Marking, Treatment, plan_marking
from tectum.comparison.variants import Variant
from tectum.errors import UsageError
from tectum.graph.flat import FlatGraph
from tectum.runner.scene import checksum
from tectum.runner.source import Task
from tectum.tuning.bench import Bench, as_variants
from tectum.tuning.scorebook import Scorebook
from tectum.values.scores import Score

#: The longest side at which trials' maps are scored. At the input's size, scoring a map costs ten
#: times what most last stages do.
SEARCH_SIDE = 160
#: The one built-in metric that reads the other inputs' fixations, which are slow to gather.
SHUFFLED = "sauc"

Progress = Callable[[float], None]


@dataclass(frozen=True)
class Metric:
    name: str
    #: The plugin's node that gives it, if it is not under `metric`.
    nodes: Sequence[str]
    #: Any one of its scores, which says how they are pooled and which way is better.
    example: Score


class Objective:
    def __init__(
        self, bench: Bench, book: Scorebook, metric: Metric, tasks: list[Task], fixations: Any
    ) -> None:
        self.metric = metric
        self._bench = bench
        self._book = book
        self._tasks = tasks
        default = bench.space.default
        self._keys = {t.input.name: checksum([t.key(default), t.input.name]) for t in tasks}
        marking = self._marking(as_variants([default]))
        self._fixations = fixations if metric.name == SHUFFLED or marking.side is None else None
        self._shared = [
            metric.name,
            self._recipe(marking.graph),
            bench.fps,
            [task.key(default) for task in bench.lessons],
            self._fixations and checksum(self._fixations.points.tolist()),
        ]

    def key(self, graph: FlatGraph) -> str:
        """Stands for all that a graph's scores depend on, but for the input."""
        return checksum([self._shared, self._recipe(graph)])

    def score(self, graphs: Mapping[str, FlatGraph], progress: Progress) -> dict[str, str]:
        """Fill the scorebook for these graphs, by key. Gives why each of those that fail does."""
        faults: dict[str, str] = {}
        while stop := self._play(graphs, self._tasks, progress):
            task, why = stop
            if len(graphs) == 1:
                return faults | dict.fromkeys(graphs, why)
            alone = {key: self._play({key: g}, [task], lambda _: None) for key, g in graphs.items()}
            found = {key: own[1] for key, own in alone.items() if own}
            if not found:  # they fail only together, as when memory runs out
                for key, graph in graphs.items():
                    faults |= self.score({key: graph}, progress)
                break
            faults |= found
            graphs = {key: graph for key, graph in graphs.items() if key not in found}
        return faults

    def values(self, key: str, subsets: Sequence[NDArray[np.bool_]]) -> list[float]:
        """A scored graph's value on each of these subsets of the inputs."""
        stored = self._book.rows(key)
        parts = [stored[item] for item in self._keys.values()]
        rows = np.concatenate(parts)
        owners = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        chosen = (rows[subset[owners]] for subset in subsets)
        return [replace(self.metric.example, rows=own).value for own in chosen]

    def _play(
        self, graphs: Mapping[str, FlatGraph], tasks: Sequence[Task], progress: Progress
    ) -> tuple[Task, str] | None:
        """Score what the scorebook lacks. Stops at the first input that fails, and says why."""
        wanted = {self._keys[task.input.name] for task in tasks}
        lacking: set[str] = set()
        keys = []
        for key in graphs:
            if missing := wanted - self._book.inputs(key):
                lacking |= missing
                keys.append(key)
        tasks = [task for task in tasks if self._keys[task.input.name] in lacking]
        if not tasks:
            return None
        variants = as_variants([graphs[key] for key in keys])
        try:
            trial = self._bench.trained(variants, self._marking(variants), self._fixations)
            with closing(self._bench.results(trial, tasks, progress)) as results:
                for task, result in results:
                    if result.record.status == "failed":
                        return task, result.record.message
                    for index, key in enumerate(keys):
                        if (score := result.scores.get(index, {}).get(self.metric.name)) is None:
                            return task, f"{task.input}: it gives no {self.metric.name}"
                        self._book.add(key, self._keys[task.input.name], score)
        except UsageError as error:
            return tasks[0], str(error).splitlines()[-1]
        return None

    def _marking(self, variants: list[Variant]) -> Marking:
        """A plugin's metric may count in pixels, so it gets maps of the input's size."""
        marking = plan_marking(variants, self.metric.nodes, Treatment(), self.metric.name)
        modules = (node.type.target.__module__ for node in marking.graph.stages())
        built_in = all(module.startswith("tectum.") for module in modules)
        return replace(marking, side=SEARCH_SIDE if built_in else None)

    def _recipe(self, graph: FlatGraph) -> str:
        wires = {path: node.wires for path, node in graph.nodes.items()}
        return checksum([self._bench.reuse.recipes([graph]), wires, graph.outputs, graph.keep])
