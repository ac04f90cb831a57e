"""A whole tuning: score the default, search, score each fold's choice on that fold, and write."""

import tempfile
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from tectum.comparison.ranking import LEADING
from tectum.comparison.reuse import Reuse
from tectum.comparison.scoring import Treatment, plan_marking, titles_of
from tectum.comparison.sheet import Sheet
from tectum.comparison.tasks import all_fixations, find_tasks
from tectum.errors import InputError, UsageError, hint
from tectum.graph.flat import FlatGraph
from tectum.graph.registry import registry
from tectum.graph.resolve import GraphLike
from tectum.runner.batch import write_manifest
from tectum.runner.folder import OutputFolder
from tectum.runner.loading import Paths, check_rate, load_plugins
from tectum.runner.source import Task
from tectum.truth.matching import TruthSource
from tectum.tuning.bench import Bench, as_variants
from tectum.tuning.objective import Metric, Objective
from tectum.tuning.results import BEST, FILES, HeldOut, Tuning, tabulate
from tectum.tuning.scorebook import measured_rows, open_scorebook
from tectum.tuning.search import Candidate, Search, deal_folds
from tectum.tuning.space import Space

TRIALS = 50
FOLDS = 5
#: The share of the progress bar for the default's pass, and again for the held-out pass.
END_SHARE = 0.15


def tune(
    graph: GraphLike,
    inputs: Paths,
    out: str | PathLike[str],
    settings: Mapping[str, Any] | None = None,
    *,
    truth: str | Path,
    search: Mapping[str, str | Sequence[Any]],
    trials: int = TRIALS,
    folds: int | None = None,
    metric: str | None = None,
    train: Paths = (),
    seed: int = 0,
    fps: float | None = None,
    plugins: Paths = (),
    workers: int | None = None,
    progress: Callable[[float, str], None] | None = None,
) -> Tuning:
    """Do what `tectum tune` does, and give the rows of `scores.csv`.

    `search` gives each key a range, as "LOW..HIGH", or a list of choices. `progress` is told the
    share of the work that is done, and what is being done.
    """
    check_rate(fps)
    _check_counts(trials, folds, seed)
    load_plugins(plugins)
    space = Space(graph, settings or {}, search)
    name, nodes = _named_metric(space.default, metric)
    variants = as_variants([space.default, *space.probes])
    tests, lessons = find_tasks(variants, TruthSource(Path(truth)), inputs, train)
    if len(tests) == 1 and not tests[0].input.path.exists():
        raise UsageError(f"{tests[0].input}: there is no such file or folder.")
    _fold_count(folds, len(tests))
    folder = _output_folder(Path(out), tests + lessons, [graph, truth])
    report = progress or (lambda *_: None)
    with ExitStack() as stack:
        stack.enter_context(folder.held())
        reuse = Reuse(folder, len(tests + lessons))
        stack.callback(reuse.trim)
        bench = Bench(space, lessons, reuse, folder.staging, fps, workers)
        fixations = all_fixations(tests)
        places = {task.input.name: place for place, task in enumerate(tests)}
        score = partial(_score_fully, bench, nodes, fixations, places)
        default = Sheet(len(tests))
        score(default, space.default, tests, lambda s: report(END_SHARE * s, "the default"))
        chosen_metric = _applying_metric(default, name, nodes)
        usable = _scored_on(chosen_metric.name, tests, default)
        dealt = deal_folds(len(usable), _fold_count(folds, len(usable)), seed)
        book = stack.enter_context(open_scorebook(folder.own / "trials.sqlite"))
        searching = Search(
            space, Objective(bench, book, chosen_metric, usable, fixations), dealt, seed
        )
        searching.run(trials, lambda s, text: report(END_SHARE + (1 - 2 * END_SHARE) * s, text))
        chosen = {fold: searching.best(fold) for fold in range(dealt.max() + 1)}
        fold_of = dict(zip((task.input.name for task in usable), dealt.tolist(), strict=True))
        tuned = Sheet(len(tests))
        for candidate, tasks in _by_choice(usable, fold_of, chosen):
            advance = partial(_report_held_out, report, len(tuned.records), len(tasks), len(usable))
            score(tuned, space.resolve(candidate.settings), tasks, advance)
        held_out = HeldOut(default, tuned, {places[name]: f for name, f in fold_of.items()})
        if not held_out.folds:
            raise _nothing_scored(tuned)
        keys = list(space.axes)
        found = tabulate(held_out, searching.candidates, chosen, keys, chosen_metric.name, seed)
        found.inputs = [record for _, record in sorted((default.records | tuned.records).items())]
        found.graph = folder.root / BEST
        _write(folder, bench, found)
    if faults := [candidate.fault for candidate in searching.candidates if candidate.fault]:
        warnings.warn(f"{len(faults)} of the trials failed. The first: {faults[0]}", stacklevel=1)
    return found


def _check_counts(trials: int, folds: int | None, seed: int) -> None:
    for option, value, least in (("trials", trials, 1), ("folds", folds, 2), ("seed", seed, 0)):
        if value is not None and value < least:
            raise UsageError(f"--{option} must be at least {least}, not {value}.")


def _fold_count(folds: int | None, inputs: int) -> int:
    if inputs < 2:
        raise UsageError(
            "tuning needs two or more inputs with truth, so that some can be held out."
        )
    if folds and folds > inputs:
        raise UsageError(
            f"--folds {folds} needs as many inputs with truth, and there are {inputs}."
        )
    return folds or min(FOLDS, inputs)


def _output_folder(root: Path, tasks: list[Task], given: Sequence[Any]) -> OutputFolder:
    folder = OutputFolder(root)
    read = [file for task in tasks for file in (task.input.path, *task.input.pictures)]
    read += [Path(one) for one in given if isinstance(one, str | PathLike) and Path(one).exists()]
    folder.protect(read, [Path(name).stem for name in FILES])
    folder.check_free(FILES)
    return folder


def _named_metric(graph: FlatGraph, metric: str | None) -> tuple[str | None, list[str]]:
    """The name of the score, and the node to add for it. A node stands for its first score."""
    nodes = [metric] if metric and "." in metric else []
    marking = plan_marking(as_variants([graph]), nodes, Treatment())
    if nodes:
        return next(iter(titles_of(registry.node(nodes[0])).values())), nodes
    names = {name for _, name in marking.outputs.values()}
    if metric is not None and metric not in names:
        raise UsageError(
            f'no metric "{metric}" fits the outputs of this graph.{hint(metric, names)}'
        )
    return metric, nodes


def _nothing_scored(sheet: Sheet) -> InputError:
    record = next(iter(sheet.records.values()))
    return InputError(f"{record.traceback}no input could be scored. The first: {record.message}")


def _applying_metric(sheet: Sheet, name: str | None, nodes: list[str]) -> Metric:
    if not (examples := sheet.columns):
        raise _nothing_scored(sheet)
    name = name or next(one for one in (*LEADING, *examples) if one in examples)
    if name not in examples:
        raise UsageError(
            f"{name} does not apply to this truth. Choose from: {', '.join(examples)}."
        )
    return Metric(name, nodes, examples[name][0].example)


def _scored_on(metric: str, tests: list[Task], sheet: Sheet) -> list[Task]:
    scored = sheet.done
    scores = zip(scored, sheet.column(metric, 0, scored), strict=True)
    usable = [tests[place] for place, score in scores if score]
    if lacking := len(scored) - len(usable):
        warnings.warn(f"{lacking} of the inputs have no {metric}, and are left out", stacklevel=1)
    return usable


def _score_fully(
    bench: Bench,
    nodes: list[str],
    fixations: Any,
    places: Mapping[str, int],
    sheet: Sheet,
    graph: FlatGraph,
    tasks: list[Task],
    progress: Callable[[float], None],
) -> None:
    """On every metric, as `compare` does."""
    variants = as_variants([graph])
    trial = bench.trained(variants, plan_marking(variants, nodes, Treatment()), fixations)
    for task, result in bench.results(trial, tasks, progress):
        for scores in result.scores.values():  # no curve is drawn
            scores |= {m: replace(s, rows=measured_rows(s), roc=None) for m, s in scores.items()}
        sheet.add(places[task.input.name], result)


def _by_choice(
    tasks: list[Task], fold_of: Mapping[str, int], chosen: Mapping[int, Candidate]
) -> list[tuple[Candidate, list[Task]]]:
    """Folds that chose alike are scored together."""
    groups: dict[int, tuple[Candidate, list[Task]]] = {}
    for task in tasks:
        candidate = chosen[fold_of[task.input.name]]
        groups.setdefault(candidate.number, (candidate, []))[1].append(task)
    return list(groups.values())


def _report_held_out(
    report: Callable[[float, str], None], done: int, count: int, total: int, share: float
) -> None:
    report(1 - END_SHARE * (1 - (done + share * count) / total), "held-out scores")


def _write(folder: OutputFolder, bench: Bench, found: Tuning) -> None:
    stage = Path(tempfile.mkdtemp(dir=folder.staging))
    (best,) = as_variants([bench.space.resolve(found.best)])
    learned = bench.trained([best]).save(best, stage / BEST)
    if bench.lessons and not learned:
        warnings.warn("the tuned graph learned nothing from --train", stacklevel=1)
    found.write_tables(stage)
    folder.retract_summaries()
    folder.note_summaries(folder.move_in(stage))
    graphs = {"default": bench.space.default.to_data(), "tuned": best.graph.to_data()}
    write_manifest(folder, {"variants": graphs, "metric": found.metric}, found.inputs)
