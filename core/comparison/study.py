"""A whole comparison: train, score, and report."""

import tempfile
import warnings
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from tectum.comparison.fitted import keep_as_shipped, overlaps
from tectum.comparison.reuse import Reuse, likely_cuts
from tectum.comparison.scoring import Treatment, plan_marking
from tectum.comparison.summary import HEADERS, PAPER_FOLDER, Comparison, Summary
from tectum.comparison.tasks import all_fixations, find_tasks
from tectum.comparison.trial import Result, Trial
from tectum.comparison.variants import Variant, lanes, make_variants
from tectum.graph.resolve import GraphLike, resolve
from tectum.runner.batch import Watcher, crashed, write_manifest
from tectum.runner.feeding import timing_of
from tectum.runner.folder import OutputFolder
from tectum.runner.job import check_feedable
from tectum.runner.loading import Paths, as_list, check_graph, check_rate, load_plugins
from tectum.runner.scene import Scene
from tectum.runner.workers import spread
from tectum.truth.matching import TruthSource
from tectum.values.kinds import MAP


def compare(
    graph: GraphLike,
    inputs: Paths,
    out: str | PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    vary: Mapping[str, Sequence[Any]] | None = None,
    against: Sequence[GraphLike] | str | PathLike[str] = (),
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
    others = [against] if isinstance(against, str | PathLike) else against
    variants = make_variants(graph, settings or {}, vary or {}, others)
    for variant in variants[len(variants) - len(others) :]:
        keep_as_shipped(variant.graph)
    for variant in variants:
        check_feedable(variant.graph)
        check_graph(variant.graph)
    source = None if truth is None else TruthSource(Path(truth))
    tests, lessons = find_tasks(variants, source, inputs, train)
    fixations = all_fixations(tests)
    if fixations is not None and any(variant.output(MAP) for variant in variants):
        timing = timing_of(variants[0].graph)
        center = resolve(
            "center", {f"image.{k}": getattr(timing, k) for k in ("start", "end", "repeat")}
        )
        variants.append(Variant("center (baseline)", center, len(variants), baseline=True))
    treatment = Treatment(blur, center_bias)
    marking = plan_marking(variants, metrics, treatment) if source else None
    watcher = watcher or Watcher()
    summary = Summary(variants, len(tests))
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
        folder.protect(read, ["variants", PAPER_FOLDER, *HEADERS])
        joint = [(lane, Scene(lane) if lessons else None) for lane in lanes(variants)]
        reuse = Reuse(folder, len(tests + lessons))
        store = None if out is None else reuse.store([g for g, _ in joint], likely_cuts(variants))
        trial = Trial(variants, joint, marking, folder.staging, store, fps, fixations, treatment)
        stack.enter_context(folder.held())
        stack.callback(reuse.trim)
        watcher.start([task.input for task in lessons])
        for task in lessons:
            watcher.finish(task.input, trial.learn(task, partial(watcher.advance, task.input)))
        trial.freeze()
        watcher.start([task.input for task in tests])
        hashes: list[str] = []
        places = {task.input.name: place for place, task in enumerate(tests)}
        for task, outcome in spread(trial, tests, watcher.advance, workers, cluster):
            result = outcome or Result(crashed(task))
            hashes += [result.picture_hash] * bool(result.picture_hash and result.scores)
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
        found = summary.conclude(seed)
        for sentence in overlaps([v for v in variants if v.name not in taught], hashes):
            warnings.warn(sentence, stacklevel=1)
            found.remarks.insert(0, sentence)
            notes.append(sentence)
        found.report = folder.root / "report.html"
        if out is None:
            return found
        facts = {
            "Graph": Path(graph).name if isinstance(graph, str | PathLike) else "built in Python",
            "Settings": ", ".join(f"{key}={value}" for key, value in (settings or {}).items()),
            "Inputs": _named(inputs),
            "Truth": str(truth or ""),
            "Trained on": _named(train),
        }
        summary.write(found, folder, stage, {k: v for k, v in facts.items() if v}, notes)
        graphs = {variant.name: variant.graph.to_data() for variant in variants}
        write_manifest(folder, {"variants": graphs, "notes": notes}, found.inputs)
    return found


def _named(paths: Paths) -> str:
    names = [fspath(path) for path in as_list(paths)]
    return ", ".join(names[:3]) + f" and {len(names) - 3} more" * (len(names) > 3)


def _save_variants(trial: Trial, folder: Path) -> list[str]:
    """Gives the names of those that have learned something."""
    folder.mkdir()
    return [v.name for v in trial.variants if trial.save(v, folder / f"{v.file_stem}.yaml")]
