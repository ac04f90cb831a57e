"""Checksums of all that a wire's values depend on, by which they are found in a store."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from tectum.graph.memory import Memory
from tectum.graph.plan import Plan, Step, Tap
from tectum.runner.scene import checksum
from tectum.runner.session import Session
from tectum.runner.source import Source
from tectum.store.encoding import Codec
from tectum.store.observations import Column
from tectum.values.kinds import ORIGIN, TRUTH

#: Sets of fingerprints that are remembered. Inputs of one size and rate have the same.
REMEMBERED = 16


def fingerprint_nodes(
    session: Session,
    source: Source,
    steps: Sequence[Step],
    recipes: Mapping[str, str],
    memories: Mapping[str, Memory],
    *more: Any,
) -> Mapping[str, str]:
    """By path, for the nodes of these steps. Names and the input's content take no part."""
    footage = source.footage
    task = source.task
    feeds = session.plan.feeds(steps)
    sizes = session.working_sizes(feeds, footage)
    own: dict[str, list[Any]] = {}
    for step in steps:
        recipe = next(recipes[path] for path in step.paths if path in recipes)
        own[step.node.path] = [recipe, memories.get(step.node.path, Memory()).checksum()]
    for feed in feeds:
        taught = feed.kind == TRUTH and task and task.truth and task.truth.stamp()
        origin = feed.kind == ORIGIN and footage.origin
        own[feed.name] += [sizes.get(feed.slot), taught, origin]
        own[feed.name] += task.input.sidecar_stamps() if origin and task else []
    shared = [session.timing, footage.rate, footage.still, source.since, *more]
    return _fingerprints(session.plan, tuple(steps), json.dumps([shared, own], default=str))


def layout_of(tap: Tap) -> str:
    """Stored values can be read for as long as the fields of their classes stay the same."""
    classes = Codec(tap.kind.annotation).classes
    return checksum([tap.kind.name, [(cls.__name__, names) for cls, names in classes.items()]])


def column_of(tap: Tap, fingerprints: Mapping[str, str]) -> Column:
    path = tap.step.node.path
    output = list(tap.step.method.outputs)[tap.slot - tap.step.outputs.start]
    # The classes may come from another package than the node's, whose code alone is stamped.
    fingerprint = checksum([fingerprints.get(path, path), output, layout_of(tap)])
    return Column(f"{path}.{output}", fingerprint, tap.kind.annotation)


@lru_cache(maxsize=REMEMBERED)
def _fingerprints(plan: Plan, steps: tuple[Step, ...], described: str) -> Mapping[str, str]:
    shared, recipes = json.loads(described)
    return {step.node.path: checksum([shared, _ancestry(plan, step, recipes)]) for step in steps}


def _ancestry(plan: Plan, step: Step, recipes: Mapping[str, Any]) -> list[Any]:
    """A node and all that feed it, numbered in the order in which they are met."""
    nodes = [step.node]
    numbers = {step.node.path: 0}
    described = []
    for node in nodes:
        wires = []
        for port, wire in node.wires.items():
            source = plan.tap(wire).step.node
            if source.path not in numbers:
                numbers[source.path] = len(nodes)
                nodes.append(source)
            wires.append([port, numbers[source.path], wire.output, wire.previous])
        described.append([recipes[node.path], wires])
    return described
