"""The work on one input: play it through every variant, and score them."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat
from pathlib import Path
from typing import Any

from tectum.comparison.fitted import picture_hash
from tectum.comparison.likeness import Glimpse, Onlooker, choose_output
from tectum.comparison.scoring import Marking, Scorer, Scores, Treatment
from tectum.comparison.tasks import Negatives
from tectum.comparison.variants import Variant
from tectum.errors import InputError, UsageError
from tectum.graph.flat import FlatGraph
from tectum.graph.yaml_file import dump_yaml
from tectum.runner.job import complete, failed
from tectum.runner.playback import Playback, Progress
from tectum.runner.record import Record
from tectum.runner.scene import Scene
from tectum.runner.session import Moment, Session
from tectum.runner.source import Task
from tectum.store.folder import Store
from tectum.values.truth import Truth


@dataclass
class Result:
    record: Record
    scores: Scores = field(default_factory=dict)
    #: By variant: milliseconds a frame in its nodes, and whether that includes start-up.
    costs: dict[int, float] = field(default_factory=dict)
    cold: bool = False
    glimpse: Glimpse | None = None
    #: Of a picture, by which a model that was fitted to it is noticed.
    picture_hash: str = ""


@dataclass
class Trial:
    variants: list[Variant]
    lanes: list[tuple[FlatGraph, Scene | None]]
    marking: Marking | None
    staging: Path
    store: Store | None
    fps: float | None
    fixations: Negatives | None = None
    treatment: Treatment = field(default_factory=Treatment)
    #: Only the scores are wanted: no glimpse, which needs the picture, and no costs.
    only_scores: bool = False

    @cached_property
    def sessions(self) -> list[Session]:
        return [Session(graph, scene, profile=True) for graph, scene in self.lanes]

    @cached_property
    def scorer(self) -> Scorer | None:
        return Scorer(self.marking) if self.marking else None

    def __getstate__(self) -> dict[str, Any]:
        return {k: v for k, v in vars(self).items() if k not in ("sessions", "scorer")}

    def learn(self, task: Task, progress: Progress) -> Record:
        """A failed input here would leave the variants half trained, so it stops the run."""
        record = Record(str(task.input), task.input.name)
        for session in self.sessions:
            session.stopwatch.reset()
        try:
            with Playback(task.open(self.fps), self.sessions, self.store, progress) as playback:
                deque(playback.play(*({} for _ in self.sessions)), maxlen=0)
        except Exception as error:
            failed(record, error)
            raise UsageError(f"{record.traceback}training failed: {record.message}") from error
        for session in self.sessions:
            session.keep()
        complete(record, playback.footage)
        return record

    def freeze(self) -> None:
        for session in self.sessions:
            session.begin({})
            session.end_run()
            session.keep()
            if session.scene:
                session.scene.frozen = True

    def save(self, variant: Variant, file: Path) -> bool:
        """Write a variant as a graph file. Gives whether it has a memory, which goes beside it."""
        memory = file.with_suffix(".npz")
        text = dump_yaml(variant.graph.to_data())
        for _, scene in self.lanes:
            if scene:
                scene.save_part(variant.prefix, memory)
        if memory.exists():
            text = f"# To run it as trained, add: --memory {memory.name} --frozen\n{text}"
        file.write_text(text, encoding="utf-8")
        return memory.exists()

    def do(self, task: Task, progress: Progress) -> Result:
        result = Result(Record(str(task.input), task.input.name))
        try:
            source = task._replace(truth=None).open(self.fps)  # no variant may see the answers
            with Playback(source, self.sessions, self.store, progress) as playback:
                self._score(task, playback, result)
        except UsageError:
            raise
        except Exception as error:
            return Result(failed(result.record, error))
        complete(result.record, playback.footage)
        return result

    def _score(self, task: Task, playback: Playback, result: Result) -> None:
        footage = playback.footage
        truths = task.truth(footage) if task.truth else repeat(Truth())
        for session in self.sessions:
            session.stopwatch.reset()
        if self.scorer:
            self.scorer.begin()
        truth = next(truths)
        compared = choose_output(self.variants, self.sessions, truth)
        onlooker = Onlooker(compared, self.treatment, footage)
        others = self.fixations.without(task.input.name) if self.fixations else None
        place = 0
        for clock, values, frame in self._moments(playback):
            while place < clock.frame:
                truth, place = next(truths), place + 1
            if self.scorer:
                self.scorer.add(clock, values, replace(truth, others=others), footage)
            if not self.only_scores:
                onlooker.add(frame, values, truth)
        if task.truth and self.sessions[0].timing.end is None:
            task.truth.check_length(footage)
        if self.scorer:
            result.scores = self.scorer.end()
            if not result.scores and not (truth.clip and truth.clip.kind == "quiet"):
                raise InputError("no metric fits both its truth and the outputs of these graphs")
        if not self.only_scores:
            result.glimpse = onlooker.end()
            if footage.still and result.glimpse.picture is not None:
                result.picture_hash = picture_hash(result.glimpse.picture)
            self._cost(result, footage.count)

    def _moments(self, playback: Playback) -> Iterator[Moment]:
        """The last moment has the end-of-input values too."""
        moments = playback.play(*(session.graph.outputs for session in self.sessions))
        last = next(moments)
        for moment in moments:
            yield last
            last = moment
        yield last._replace(values=playback.results | last.values)

    def _cost(self, result: Result, frames: int) -> None:
        """A shared stage counts in full for each variant, as it would in a lone run."""
        for session in self.sessions:
            watch, plan = session.stopwatch, session.plan
            result.cold = frames == 1 and bool(watch.startup)
            for variant in self.variants:
                wires = [
                    w for n, w in session.graph.outputs.items() if n.startswith(variant.prefix)
                ]
                if paths := {
                    step.node.path for step in plan.needed(plan.tap(w).step for w in wires)
                }:
                    spent = sum(
                        watch.seconds[p] + watch.startup.get(p, 0) * result.cold for p in paths
                    )
                    result.costs[variant.index] = 1000 * spent / frames
