"""A camera's recordings, each observed alone and then judged as one input, without the runner."""

from dataclasses import replace
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

import tectum
from tectum import Clock, Memory, Recording, resize
from tectum.graph.plan import Plan
from tectum.graph.scheduler import Scheduler

START = datetime(2026, 3, 14, 22).astimezone()


class Judged(NamedTuple):
    events: list  # in order of time; boxes are fractions of the frame
    visits: list
    scores: list  # of each frame
    memories: dict
    #: The events and visits that were given as they closed.
    closed: list


def observe(frames, fps=10):
    """For each frame: its clock, and the kept values."""
    plan = Plan(tectum.load("novelty").graph)
    scheduler = Scheduler(plan)
    scheduler.begin({}, also=plan.kept)
    frames = list(frames)
    size = frames[0].shape[1::-1]
    rows = []
    for index, frame in enumerate(frames):
        clock = Clock(index, index / fps, 1 / fps, size=size, last=index == len(frames) - 1)
        scheduler.step(
            (
                feed.slot,
                clock if feed.kind.name == "Clock" else resize(frame, feed.options.fit(size)),
            )
            for feed in scheduler.feeds
        )
        rows.append((clock, scheduler.read(plan.kept)))
    return rows


def in_pieces(frames, *cuts, fps=10):
    """(start, observations) of the pieces between these times."""
    frames = list(frames)
    edges = [0, *(round(cut * fps) for cut in cuts), len(frames)]
    return [(a / fps, observe(frames[a:b], fps)) for a, b in pairwise(edges)]


def replayed(recordings, dated=True, saving=False):
    ended = None
    for number, (start, rows) in enumerate(recordings):
        offset = start - recordings[0][0]
        continues = dated and ended is not None and offset + rows[0][0].time - ended < 1
        started = START + timedelta(seconds=start) if dated else None
        recording = Recording(number, offset, started, continues)
        for clock, values in rows:
            ended = offset + clock.time
            yield replace(clock, time=ended, recording=recording, saving=saving), values


def judge(recordings, settings=None, memories=None, **options):
    """Each recording is (seconds after START, observations). Given memories learn nothing more."""
    graph = tectum.load("novelty", settings).graph
    plan = Plan(graph)
    slots = [tap.slot for tap in plan.kept]

    def play(wanted, memories):
        scheduler = Scheduler(plan)
        scheduler.begin(wanted, memories, given=slots)
        steps = [
            scheduler.step(
                [*zip(slots, values, strict=True), *((f.slot, clock) for f in scheduler.feeds)]
            )
            for clock, values in replayed(recordings, **options)
        ]
        return steps, scheduler.end_input()

    if memories is None:
        memories = {step.node.path: Memory() for step in plan.learners()}
        play({}, memories)
    wires = dict(graph.outputs)
    wires |= {f"closed {n}": wires[n]._replace(output="closed") for n in ("events", "activity")}
    wanted = {name: plan.tap(wire) for name, wire in wires.items()}
    steps, results = play(wanted, {path: one.in_hindsight() for path, one in memories.items()})
    events = sorted(results["events"], key=lambda event: event.start)
    closed = [one for step in steps for one in (*step["closed events"], *step["closed activity"])]
    scores = [step["novelty"] for step in steps]
    return Judged(events, results["activity"], scores, memories, closed)
