"""The `tune` command."""

import sys
from typing import Annotated, Any

from typer import Exit, Option

from tectum.cli.options import (
    Fps,
    Graph,
    Inputs,
    Out,
    Plugin,
    Set,
    TruthPath,
    Workers,
    parse_settings,
    parse_variations,
    split_setting,
)
from tectum.errors import UsageError


def tune(
    graph: Graph,
    inputs: Inputs,
    out: Out,
    truth: TruthPath = None,
    search: Annotated[
        list[str] | None,
        Option(
            metavar="KEY=LOW..HIGH|A,B",
            help="A range of a parameter, or choices of values or node types; repeatable.",
        ),
    ] = None,
    trials: Annotated[int, Option(metavar="N", help="How many in all, with those done.")] = 50,
    folds: Annotated[
        int | None, Option(metavar="K", help="Parts that are held out in turn. By default, 5.")
    ] = None,
    metric: Annotated[
        str | None, Option(metavar="NAME", help="The score to search for, or a plugin's node.")
    ] = None,
    train: Annotated[
        list[str] | None, Option(metavar="INPUT", help="Each trial learns from this first.")
    ] = None,
    settings: Set = None,
    seed: Annotated[int, Option(metavar="N", help="Of the folds, sampler and bootstrap.")] = 0,
    fps: Fps = None,
    plugin: Plugin = None,
    workers: Workers = None,
) -> None:
    """Search for a graph's best settings, and score them on inputs that are held out."""
    from tectum.cli.terminal import print_table, progress_bar
    from tectum.tuning import study
    from tectum.tuning.results import VARIANTS, as_cell

    if truth is None:
        raise UsageError("tuning needs --truth PATH, against which trials are scored.")
    with progress_bar() as bar:
        task = bar.add_task("", total=1)
        found = study.tune(
            graph,
            inputs,
            out,
            parse_settings(settings),
            truth=truth,
            search=_parse_search(search or []),
            trials=trials,
            folds=folds,
            metric=metric,
            train=train or (),
            seed=seed,
            fps=fps,
            plugins=plugin or (),
            workers=workers,
            progress=lambda share, text: bar.update(task, completed=share, description=text),
        )
    for record in (record for record in found.inputs if record.status != "ok"):
        print(f"{record.traceback}{record.status}: {record.message}", file=sys.stderr)
    best = " ".join(f"{key}={as_cell(value)}" for key, value in found.best.items())
    print(f"Best of {len(found.trials)} trials on {found.metric}: {best}")
    print(f"Held out in {len(found.folds)} folds, with 95% intervals:")
    cells = {
        (
            row["metric"],
            row["variant"],
        ): f"{row['mean']:.3f} ({row['low']:.3f} to {row['high']:.3f})"
        for row in found
    }
    names = dict.fromkeys(row["metric"] for row in found)
    rows = [(name, *(cells.get((name, variant), "") for variant in VARIANTS)) for name in names]
    print_table([("metric", *VARIANTS), *rows])
    print(f"Graph: {found.graph}")
    raise Exit(any(record.status == "failed" for record in found.inputs))


def _parse_search(texts: list[str]) -> dict[str, Any]:
    from tectum.tuning.space import RANGE

    search: dict[str, Any] = {}
    for text in texts:
        key, value = split_setting(text, "--search")
        if key in search:
            raise UsageError(f"--search {key} is given twice.")
        search[key] = value if RANGE.fullmatch(value) else parse_variations([text])[key]
    return search
