"""Checks a graph, and tries it on a few made-up frames."""

import copy
import warnings
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from tectum.errors import GraphError, InputError, TectumError, UsageError, own_traceback
from tectum.graph.flat import FlatGraph
from tectum.graph.nodes import Rhythm
from tectum.graph.plan import Plan
from tectum.graph.resolve import GraphLike
from tectum.graph.stopwatch import Stopwatch
from tectum.media.pictures import Pictures
from tectum.runner.feeding import is_video_graph
from tectum.runner.job import describe
from tectum.runner.loading import Paths, load_graph
from tectum.runner.outputs import Outputs
from tectum.runner.playback import Playback
from tectum.runner.session import Session
from tectum.runner.source import Source
from tectum.testing.contract import same_values
from tectum.testing.samples import PLAIN, RATE, footage
from tectum.values.kinds import IMAGE


def check(
    graph: GraphLike, settings: Mapping[str, Any] | None = None, *, plugins: Paths = ()
) -> FlatGraph:
    """Do what `tectum check` does: raise a GraphError that names a graph's mistakes.

    Some show only when nodes run, such as a weight that fits no map. So the graph is also tried on
    a few made-up frames. Nothing is written.
    """
    flat = load_graph(graph, settings, (), plugins)
    try:
        # A node may refuse these frames, and yet be right for others.
        with suppress(InputError), warnings.catch_warnings(action="ignore"):
            _try(flat)
    except Exception as error:
        blamed = (n for n in flat.stages() if f'in node "{n.path}" ' in describe(error))
        where = next((f"{node.where}: " for node in blamed), "")
        trace = "" if isinstance(error, TectumError) else own_traceback(error)
        raise GraphError(f"{trace}{where}{describe(error)}") from error
    _warn_of_unwritable(flat)
    return flat


def _warn_of_unwritable(graph: FlatGraph) -> None:
    """Such a graph still serves from Python, and within another."""
    plan = Plan(graph)
    for name, wire in graph.outputs.items():
        series = is_video_graph(graph) and plan.tap(wire).step.rhythm is Rhythm.FRAME
        try:
            Outputs(graph).writer(name, series=series)
        except UsageError as error:
            warnings.warn(f"`tectum run` will refuse it: {error}", stacklevel=1)


class _Guard(Stopwatch):
    """A node that changes an array which it is given spoils that wire for every other taker."""

    def time(self, path: str, function: Callable[..., Any], *values: Any) -> Any:
        shared = [value for value in values if _is_arrays(value)]
        before = copy.deepcopy(shared)
        result = function(*values)
        if not same_values(shared, before):
            raise TectumError("it changes its input: work on a copy.")
        return result


def _is_arrays(value: Any) -> bool:
    items = value.values() if isinstance(value, dict) else [value]
    return all(isinstance(item, np.ndarray) for item in items)


def _try(graph: FlatGraph) -> None:
    frames = footage("usual")
    others = {n.path: kind for n, kind in graph.inputs() if kind != IMAGE and not kind.supplied}
    if not set(others.values()) <= PLAIN.keys():
        return
    given = {name: PLAIN[kind](frames[0], 0) for name, kind in others.items()}
    session = Session(graph, profile=True, stopwatch=_Guard())
    session.timing = replace(session.timing, start=0, end=None)
    source = Source(Pictures(frames, RATE), given=given, read_ahead=False)
    with Playback(source, [session]) as playback:
        shown = {f"report: {caption}": wire for caption, wire in graph.report.items()}
        deque(playback.play(graph.outputs | shown), maxlen=0)
    session.end_run()
