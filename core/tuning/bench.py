"""Trains graphs and scores them, as a comparison does, with the stages before the search cached."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tectum.comparison.reuse import Reuse, differing, wires_into
from tectum.comparison.scoring import Marking
from tectum.comparison.trial import Result, Trial
from tectum.comparison.variants import Variant, lanes
from tectum.graph.flat import FlatGraph
from tectum.runner.batch import crashed
from tectum.runner.scene import Scene
from tectum.runner.source import Task
from tectum.runner.workers import spread
from tectum.tuning.space import Space


def as_variants(graphs: Sequence[FlatGraph]) -> list[Variant]:
    return [Variant(graph.name, graph, index) for index, graph in enumerate(graphs)]


@dataclass(frozen=True)
class Bench:
    space: Space
    lessons: list[Task]
    reuse: Reuse
    staging: Path
    fps: float | None
    workers: int | None

    def trained(
        self, variants: list[Variant], marking: Marking | None = None, fixations: Any = None
    ) -> Trial:
        joint = lanes(variants)
        cuts = {
            v.prefix: wires_into(
                v.graph, self.space.changing | differing(v.graph, self.space.default)
            )
            for v in variants
        }
        scenes = [(lane, Scene(lane) if self.lessons else None) for lane in joint]
        store = self.reuse.store(joint, cuts)
        trial = Trial(
            variants, scenes, marking, self.staging, store, self.fps, fixations, only_scores=True
        )
        for task in self.lessons:
            trial.learn(task, lambda _: None)
        trial.freeze()
        return trial

    def results(
        self, trial: Trial, tasks: Sequence[Task], progress: Callable[[float], None]
    ) -> Generator[tuple[Task, Result], None, None]:
        """As they finish. `progress` is told the share that has."""
        done = 0

        def advance(_: object, share: float) -> None:
            progress((done + share) / len(tasks))

        for task, result in spread(trial, tasks, advance, self.workers):
            done += 1
            progress(done / len(tasks))
            yield task, result or Result(crashed(task))
