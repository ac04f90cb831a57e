"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from tectum.errors import UsageError

Graph = Annotated[str, Argument(metavar="GRAPH", help="A graph's name, or a graph file.")]
Inputs = Annotated[
    list[str], Argument(metavar="INPUT...", help="Files, folders or stream addresses.")
]
Out = Annotated[Path, Option("-o", "--out", metavar="DIR", help="The folder for the results.")]
Set = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="KEY=VALUE",
        help="NODE=TYPE swaps a stage, and NODE=off drops it. NODE.PARAM=VALUE sets a parameter. "
        "'*fusion=TYPE' reaches every node whose name ends so.",
    ),
]
Plugin = Annotated[
    list[Path] | None, Option("--plugin", metavar="FILE.py", help="Load nodes from a Python file.")
]
TruthPath = Annotated[
    Path | None, Option("--truth", metavar="PATH", help="Fixations, masks, labels or tracks.")
]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="Send the inputs to this Dask scheduler.")
]
Fps = Annotated[float | None, Option(metavar="N", help="The rate of inputs that carry no clock.")]
Workers = Annotated[
    int | None,
    Option(metavar="N", min=1, help="Processes. By default, one a core if the work repays them."),
]


def split_setting(text: str, option: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not (equals and key.strip()):
        raise UsageError(f'{option} takes KEY=VALUE, not "{text}".')
    return key.strip(), value


def parse_variations(texts: list[str] | None) -> dict[str, list[Any]]:
    """Values are split at the commas that are outside brackets."""
    from tectum.graph.yaml_file import parse_value

    varied: dict[str, list[Any]] = {}
    for key, text in (split_setting(text, "--vary") for text in texts or ()):
        values = parse_value(f"[{text}]")
        varied.setdefault(key, []).extend(values if isinstance(values, list) else text.split(","))
    return varied


def parse_settings(texts: list[str] | None) -> dict[str, Any]:
    from tectum.graph.yaml_file import parse_value

    pairs = (split_setting(text, "--set") for text in texts or ())
    return {key: parse_value(value) for key, value in pairs}
