import shutil
from pathlib import Path

import numpy as np
import pytest

import tectum
import toys
from scenes import Pass, save_video, traffic

LEARNER = toys.graph({"x": "learn"}, learn=("toy.learn", {"value": "level"}))


def novelty(source, **options):
    return sum(step["novelty"] for step in tectum.load("burlone-novelty", **options).stream(source))


def seen():
    return tectum.load(LEARNER, memory="m.npz", frozen=True)(toys.frames(0)[0])["x"]


def test_memory_carries_over_and_frozen_leaves_it_alone(clip, cli):
    cli("run", "burlone-novelty", clip, "-o", "out", "--memory", "m.npz")
    before = Path("m.npz").read_bytes()
    assert novelty(clip, memory="m.npz", frozen=True) < 0.3 * novelty(clip)
    cli("run", "burlone-novelty", clip, "-o", "out", "--memory", "m.npz", "--frozen")
    assert Path("m.npz").read_bytes() == before


def test_python_and_the_runner_learn_alike(clip):
    novelty(clip, memory="python.npz")
    tectum.run("burlone-novelty", clip, "out", memory="run.npz")
    with np.load("python.npz") as a, np.load("run.npz") as b:
        assert (
            np.array_equal(a["pools:clusters"], b["pools:clusters"]) and a["pools:clusters"].any()
        )


def test_an_input_is_never_learned_twice(clip):
    for out in ("a", "a", "b"):
        tectum.run(LEARNER, clip, out, memory="m.npz")
    assert seen() == 120
    tectum.run(LEARNER, [clip, shutil.copy(clip, "next.mp4")], "a", memory="m.npz")
    assert seen() == 240


def test_save_does_not_prune_a_learning_node(clip):
    tectum.run(LEARNER, clip, "out", memory="m.npz", save=["level"])
    assert seen() == 120


def test_a_failed_input_teaches_nothing(clip):
    graph = LEARNER | {
        "nodes": LEARNER["nodes"] | {"bad": {"use": "toy.fail"}},
        "outputs": {"x": "bad"},
    }
    short = save_video("short.mp4", traffic([], 0.2), 10)
    assert not tectum.run(graph, [clip, short], "out", memory="m.npz").ok
    assert seen() == 2


def test_another_resolution_fits_and_another_aspect_does_not(clip):
    novelty(clip, memory="m.npz")
    before = Path("m.npz").read_bytes()
    large = save_video("large.mp4", traffic([Pass(0.5)], 4, size=(320, 240)), 10)
    assert novelty(large, memory="m.npz", frozen=True) < 0.5 * novelty(large)
    wide = save_video("wide.mp4", traffic([], 1, size=(320, 180)), 10)
    (record,) = tectum.run("burlone-novelty", wide, "out", memory="m.npz").inputs
    assert "aspect ratio" in record.message and Path("m.npz").read_bytes() == before


def flip_a_byte(data):
    return data[: len(data) // 2] + bytes([data[len(data) // 2] ^ 1]) + data[len(data) // 2 + 1 :]


@pytest.mark.parametrize("spoil", [lambda data: data[:-40], lambda data: b"", flip_a_byte])
def test_a_damaged_file_is_refused_and_left(clip, spoil):
    novelty(clip, memory="m.npz")
    Path("m.npz").write_bytes(damaged := spoil(Path("m.npz").read_bytes()))
    with pytest.raises(tectum.MemoryFileError, match="damaged"):
        tectum.run("burlone-novelty", clip, "out", memory="m.npz")
    assert Path("m.npz").read_bytes() == damaged


@pytest.mark.parametrize(
    ("graph", "settings", "reason"),
    [
        (LEARNER, {}, "does not fit this graph"),
        ("burlone-novelty", {"tiles.tile": 4}, "does not fit"),
        ("burlone-novelty", {"image.size": 100}, "image.size=384"),
    ],
)
def test_a_memory_that_does_not_fit_is_refused(clip, graph, settings, reason):
    novelty(clip, memory="m.npz")
    before = Path("m.npz").read_bytes()
    with pytest.raises(tectum.MemoryFileError, match=reason):
        tectum.run(graph, clip, "out", settings, memory="m.npz")
    assert Path("m.npz").read_bytes() == before


def test_a_later_version_is_refused():
    tectum.write_archive(Path("m.npz"), "memory", 99, {}, {})
    with pytest.raises(tectum.MemoryFileError, match="version 99"):
        tectum.load(LEARNER, memory="m.npz")


def test_two_runs_cannot_share_a_memory(clip):
    stream = tectum.load(LEARNER, memory="m.npz").stream(toys.frames(0, 0, 0))
    next(stream)
    with pytest.raises(tectum.UsageError, match="in use by another run"):
        tectum.run(LEARNER, clip, "out", memory="m.npz")
    stream.close()
    assert seen() == 1


def test_learning_a_stretch_leaves_the_rest_to_be_learned(clip):
    tectum.run(LEARNER, clip, "out", {"image.end": 2}, memory="m.npz")
    tectum.run(LEARNER, clip, "out", {"image.start": 2}, memory="m.npz")
    assert seen() == 120


def test_a_refused_memory_leaves_the_last_report(clip):
    tectum.run("burlone-novelty", clip, "out", memory="m.npz")
    with pytest.raises(tectum.MemoryFileError):
        tectum.run("burlone-novelty", clip, "out", {"image.size": 100}, memory="m.npz")
    assert Path("out/report.html").exists()
