"""Built-in nodes, wired at random by their types: a graph runs, or `check` says why in words."""

import os
import random
import warnings
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import tectum
from scenes import Pass, traffic
from tectum.graph.registry import registry
from tectum.values.kinds import IMAGE

GRAPHS = int(os.environ.get("TECTUM_GRAPHS", 1))  # for each node
DEPTH = 3  # below which the shortest way to an Image is taken


@cache
def built_in():
    """But for those that need saved results or pretrained weights."""
    offers = (one for one in registry.nodes() if not one.name.startswith(("results.", "deep.")))
    return [offer.item for offer in offers if offer.origin == "tectum"]


def needs(node_type):
    ports = node_type.contract.ports.values()
    return [port.kind for port in ports if not (port.optional or port.kind.supplied)]


@cache
def givers():
    """By kind: (steps from an Image, node, output) for each that gives it at every frame."""
    steps, found = {IMAGE: 0}, {}
    waiting = list(built_in())
    while ready := [n for n in waiting if all(k in steps or k.item in steps for k in needs(n))]:
        depth = 1 + max(steps.values())
        for node_type in ready:
            waiting.remove(node_type)
            for output, kind in node_type.contract.methods[0].outputs.items():
                found.setdefault(kind, []).append((depth, node_type, output))
        steps = dict.fromkeys(found, depth) | steps
    return found


class RandomGraph(tectum.Graph):
    def __init__(self, chance):
        super().__init__()
        self.chance = chance
        large = self.input("large", tectum.Image, size=72)
        small = self.input("small", tectum.Image, size=40, color=chance.choice(["rgb", "grey"]))
        self.made = {IMAGE: [large, small]}

    def place(self, node_type, depth=0):
        wires = {}
        for name, port in node_type.contract.ports.items():
            wanted = not port.optional or (depth < DEPTH and self.chance.random() < 0.5)
            if wanted and not port.kind.supplied:
                wires[name] = self.source(port.kind, depth + 1)
        name = f"n{len(self.get('nodes', ()))}"
        return self.add(name, node_type.name, wires, **self.required(node_type))

    def required(self, node_type):
        bank = registry.graph("saliency").parent / "data"
        return {
            "ica.bank": {"file": self.chance.choice(sorted(bank.glob("*filters.npz")))},
            "ica.chosen": {"channels": ["intensity"]},
            "track.detections": {"file": Path("det.txt")},
        }.get(node_type.name, {})

    def source(self, kind, depth):
        chance = self.chance
        if kind.item and (depth > DEPTH or chance.random() < 0.5):
            return {f"m{n}": self.source(kind.item, depth) for n in range(chance.randint(1, 2))}
        if kind in self.made and (depth > DEPTH or chance.random() < 0.6):
            return chance.choice(self.made[kind])
        options = givers().get(kind) or [
            (0, node_type, output)
            for node_type in built_in()
            for output, given in node_type.contract.outputs.items()
            if given == kind
        ]
        if depth > DEPTH:
            options = [option for option in options if option[0] == options[0][0]]
        _, node_type, output = chance.choice(options)
        wire = f"{self.place(node_type, depth)}.{output}"
        self.made.setdefault(kind, []).append(wire)
        return wire


@pytest.mark.parametrize("node_type", built_in(), ids=lambda node_type: node_type.name)
def test_a_random_graph_that_passes_check_runs(node_type, write):
    write("det.txt", "1,-1,10,10,20,20,0.9\n2,-1,12,10,20,20,0.9\n")
    warnings.simplefilter("ignore", UserWarning)
    for seed in range(GRAPHS):
        chance = random.Random(f"{node_type.name} {seed}")
        graph = RandomGraph(chance)
        name = graph.place(node_type)
        graph.output(**{output: f"{name}.{output}" for output in node_type.contract.outputs})
        print(seed, *graph["nodes"].items(), sep="\n")
        try:
            tectum.check(graph)
        except tectum.GraphError as error:
            assert isinstance(error.__cause__, tectum.UsageError), error
            continue
        size = chance.choice([(96, 54), (45, 61), (120, 120)])
        frames = list(traffic([Pass(0, speed=0.5, size=0.2)], 2.5, size=size))
        if chance.random() < 0.3:
            frames = [np.ascontiguousarray(frame[..., 1]) for frame in frames]
        try:
            steps = list(tectum.load(graph).stream(frames, fps=10))
        except tectum.InputError:
            assert "ica.patches" in str(graph)  # it needs more pictures than these
        else:
            assert len(steps) == len(frames)
