"""The commands."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from tectum.cli.options import (
    Cluster,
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
)
from tectum.cli.tuning import tune
from tectum.errors import UsageError
from tectum.media.addresses import is_address

app = Typer(
    help="Visual attention and video novelty as typed dataflow graphs.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.command()
def run(
    graph: Graph,
    inputs: Inputs,
    out: Out,
    settings: Set = None,
    save: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Write this output or node in place of the graph's outputs."),
    ] = None,
    memory: Annotated[
        Path | None,
        Option(metavar="FILE", help="The inputs are one scene: load FILE, learn, and save it."),
    ] = None,
    frozen: Annotated[bool, Option("--frozen", help="Use the memory; learn nothing.")] = False,
    camera: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="The inputs are this camera. By default, place, name and view tell cameras apart.",
        ),
    ] = None,
    apart: Annotated[bool, Option("--apart", help="Each input is a scene of its own.")] = False,
    fps: Fps = None,
    interval: Annotated[
        float | None,
        Option(metavar="SECONDS", help="The real time between the frames of a time-lapse."),
    ] = None,
    truth: TruthPath = None,
    plugin: Plugin = None,
    workers: Workers = None,
    cluster: Cluster = None,
    clips: Annotated[int, Option(metavar="N", min=0, help="Cut clips of the N best events.")] = 24,
    digest: Annotated[bool, Option("--digest", help="Join the clips into one video.")] = False,
    profile: Annotated[bool, Option("--profile", help="Print the time of each node.")] = False,
) -> None:
    """Run a graph on pictures or videos, and write its outputs and a report."""
    from tectum import running
    from tectum.cli.terminal import print_cameras, print_outcome, print_profile, watching

    with watching() as watcher:
        outcome = running.run(
            graph,
            inputs,
            out,
            parse_settings(settings),
            save=save or (),
            memory=memory,
            frozen=frozen,
            camera=camera,
            apart=apart,
            fps=fps,
            interval=interval,
            truth=truth,
            plugins=plugin or (),
            workers=workers,
            cluster=cluster,
            profile=profile,
            clips=clips,
            digest=digest,
            watcher=watcher,
        )
    # With a stream, standard output is for its events alone.
    with redirect_stdout(sys.stderr if any(map(is_address, inputs)) else sys.stdout):
        if profile:
            print_profile(outcome.inputs)
        if not apart:
            print_cameras(outcome.inputs)
        print_outcome(outcome.inputs, outcome.report)
    raise Exit(0 if outcome.ok else 1)


@app.command()
def export(
    results: Annotated[Path, Argument(metavar="DIR", help="The output folder of a run.")],
    out: Annotated[Path, Option("-o", "--out", metavar="FOLDER", help="Where the copies go.")],
    event: Annotated[
        list[int] | None,
        Option(metavar="RANK", help="This event of events.csv; repeatable. By default, all."),
    ] = None,
) -> None:
    """Copy events from the original recordings, each with a record of its source."""
    from tectum.history import export as exporting

    done = exporting.export(results, out, event or ())
    for failure in done.failures:
        print(f"failed: {failure}", file=sys.stderr)
    print(f"Events exported to {out}: {len(done.records)}.")
    raise Exit(bool(done.failures))


@app.command()
def compare(
    graph: Graph,
    inputs: Inputs,
    out: Out,
    vary: Annotated[
        list[str] | None,
        Option(metavar="KEY=A,B", help="Node types or parameter values. Several make a grid."),
    ] = None,
    against: Annotated[
        list[str] | None,
        Option(metavar="GRAPH|FOLDER", help="Add this graph, or these saved results."),
    ] = None,
    truth: TruthPath = None,
    train: Annotated[
        list[str] | None, Option(metavar="INPUT", help="Learn from this first, then score frozen.")
    ] = None,
    settings: Set = None,
    metric: Annotated[list[str] | None, Option(metavar="NODE", help="Add this metric.")] = None,
    blur: Annotated[
        float, Option(metavar="SIGMA", min=0, max=1, help="Blur every variant's map alike.")
    ] = 0,
    center_bias: Annotated[
        float, Option(metavar="WEIGHT", min=0, max=1, help="Give every map this centre prior.")
    ] = 0,
    seed: Annotated[int, Option(metavar="N", min=0, help="Of the bootstrap.")] = 0,
    fps: Fps = None,
    plugin: Plugin = None,
    workers: Workers = None,
    cluster: Cluster = None,
) -> None:
    """Compare variants of a graph, and other graphs, on the same inputs."""
    from tectum.cli.terminal import print_outcome, print_table, watching
    from tectum.comparison import study
    from tectum.comparison.ranking import LEGEND

    with watching() as watcher:
        found = study.compare(
            graph,
            inputs,
            out,
            parse_settings(settings),
            vary=parse_variations(vary),
            against=against or (),
            truth=truth,
            train=train or (),
            metrics=metric or (),
            blur=blur,
            center_bias=center_bias,
            seed=seed,
            fps=fps,
            plugins=plugin or (),
            workers=workers,
            cluster=cluster,
            watcher=watcher,
        )
    print(found.verdict, *found.remarks, "", sep="\n")
    if any(record.status != "failed" for record in found.inputs):
        print_table([list(found.table[0]), *(list(row.values()) for row in found.table)])
    if found:
        print(LEGEND)
    print_outcome(found.inputs, found.report)
    raise Exit(any(record.status == "failed" for record in found.inputs))


app.command()(tune)


@app.command()
def demo(out: Out = Path("tectum-demo")) -> None:
    """Render a street scene, find what is unusual in it, and write a report."""
    from tectum.demo import render_street
    from tectum.media.inputs import OWN_FOLDER

    if (out / "street.mp4").exists() and not (out / OWN_FOLDER).is_dir():
        raise UsageError(f"{out} has a street.mp4 of its own: choose another -o.")
    out.mkdir(parents=True, exist_ok=True)
    print("Rendering a street: traffic keeps to its lanes, with a few exceptions.")
    render_street(out / "street.mp4")
    run("novelty", [str(out / "street.mp4")], out)


@app.command()
def check(graph: Graph, settings: Set = None, plugin: Plugin = None) -> None:
    """Report all the mistakes in a graph, and try it on a few made-up frames."""
    from tectum import checking

    flat = checking.check(graph, parse_settings(settings), plugins=plugin or ())
    outputs = ", ".join(f"{name}: {flat.kind(wire).label}" for name, wire in flat.outputs.items())
    print(f"{flat.name} is sound: {len(list(flat.stages()))} nodes, giving {outputs}")


@app.command("list")
def list_(
    word: Annotated[str, Argument(help="Show only the names that contain this.")] = "",
    plugin: Plugin = None,
) -> None:
    """List the graphs and the nodes, with their ports, parameters and origins."""
    from tectum.cli.listing import listing
    from tectum.runner.loading import load_plugins

    load_plugins(plugin or ())
    print("\n".join(listing(word)))


@app.command()
def show(
    graph: Graph,
    out: Annotated[
        Path | None, Option("-o", "--out", metavar="FILE", help="A .png, .svg or .pdf to draw.")
    ] = None,
    settings: Set = None,
    plugin: Plugin = None,
) -> None:
    """Draw a graph, or without -o, print it as Mermaid text."""
    from tectum.graph.drawing import draw, mermaid
    from tectum.runner.loading import load_graph

    flat = load_graph(graph, parse_settings(settings), plugins=plugin or ())
    if out is None:
        print(mermaid(flat), end="")
    elif (form := out.suffix.lower()[1:]) in ("png", "svg", "pdf"):
        out.write_bytes(draw(flat, form))
    else:
        raise UsageError(f"{out}: a graph can be drawn as .png, .svg or .pdf.")


@app.command()
def schema(plugin: Plugin = None) -> None:
    """Print the JSON Schema of graph files, with which editors complete them."""
    from tectum.graph.catalogue import json_schema
    from tectum.runner.loading import load_plugins

    load_plugins(plugin or ())
    print(json.dumps(json_schema(), indent=1))


new = Typer(help="Start a plugin package or a graph file.", no_args_is_help=True)
app.add_typer(new, name="new")


@new.command("plugin")
def new_plugin(name: Annotated[Path, Argument(metavar="NAME")]) -> None:
    """Write a package with a node, a graph and tests, ready to install."""
    from tectum.cli import scaffold

    scaffold.new_plugin(name)
    print(f"Wrote {name}. Install it beside Tectum, with: pip install -e {name.absolute()}")


@new.command("graph")
def new_graph(
    name: Annotated[str, Argument(metavar="NAME")],
    base: Annotated[str, Option("--from", metavar="GRAPH", help="The graph to start from.")],
    plugin: Plugin = None,
) -> None:
    """Write NAME.yaml, a variant of a graph, ready to edit."""
    from tectum.cli import scaffold
    from tectum.runner.loading import load_plugins

    load_plugins(plugin or ())
    file = Path(name if name.endswith((".yaml", ".yml")) else f"{name}.yaml")
    scaffold.new_graph(file, base)
    print(f"Wrote {file}.")
