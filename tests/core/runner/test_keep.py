import shutil
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from distributed import LocalCluster

import tectum
import toys
from scenes import Pass, save_video, traffic
from tectum.media.video import Video
from tectum.store.folder import MOST_RECIPES


def judged(outputs=None, **nodes):
    graph = toys.graph(
        outputs or {"score": "score", "worst": "judge.worst", "hindsight": "judge.hindsight"},
        seen=("toy.observe", {"image": "image"}),
        judge=("toy.judge", {"sighting": "seen"}),
        score=("toy.scale", {"value": "judge"}, {"gain": 1}),
        tick=("toy.fail", {}, {"frame": -1}),  # it takes a Clock, so this is a video graph
        **nodes,
    )
    return graph | {"inputs": {"image": {"type": "Image", "rate": 5}}, "keep": {"seen": "seen"}}


def column(file):
    return np.loadtxt(file, delimiter=",", skiprows=1, ndmin=2)[:, 2]


def streamed(graph, source, name="score", settings=None, **options):
    return [step[name] for step in tectum.load(graph, settings, **options).stream(source)]


def stored(out="out"):
    return list(Path(out).glob(".tectum/observations/*/*"))


@pytest.fixture(autouse=True)
def _no_calls_yet():
    toys.CALLS.clear()


@pytest.fixture
def decoded(monkeypatch):
    """The times of the frames that are read from videos."""
    times, frames = [], Video.frames

    def counted(self, *since):
        for frame in frames(self, *since):
            times.append(frame.time)
            yield frame

    monkeypatch.setattr(Video, "frames", counted)
    return times


def test_a_recording_is_observed_once_and_judged_by_all_of_it(clip, decoded):
    assert tectum.run(judged(), clip, "out").ok
    assert (len(decoded), toys.CALLS["observe"], toys.CALLS["scale"]) == (120, 60, 60)
    scores = column("out/score/clip.csv")
    assert len(scores) == 120 and scores[0] and scores.mean() == pytest.approx(0, abs=1e-5)
    assert column("out/hindsight/clip.csv").all()
    assert column("out/worst/clip.csv") == pytest.approx(abs(scores).max())


def test_a_downstream_node_is_obeyed_in_hindsight(clip):
    graph = judged({"n": "count.of_input", "x": "score"}, count=("toy.count", {"value": "score"}))
    stream = tectum.load(graph, {"score.gain": 0}).stream(clip)
    assert not any(step["x"] for step in stream) and stream.results == {"n": 60}


def test_a_second_run_decodes_nothing(clip, decoded):
    (first,) = tectum.run(judged(), clip, "out").inputs
    decoded.clear()
    (second,) = tectum.run(judged(), shutil.copy(clip, "b.mp4"), "out", {"score.gain": 2}).inputs
    assert decoded == [] and toys.CALLS["observe"] == 60
    assert (second.frames, second.seconds, second.width) == (120, first.seconds, first.width)
    assert column("out/score/b.csv") == pytest.approx(2 * column("out/score/clip.csv"), rel=1e-5)


@pytest.mark.parametrize(
    "settings", [{"seen.gain": 2}, {"image.size": 64}, {"image.rate": 10}, {"image.end": 3}]
)
def test_a_change_upstream_is_observed_again(clip, settings):
    tectum.run(judged(), clip, "out")
    tectum.run(judged(), clip, "out", settings)
    assert len(stored()) == 2
    expected = streamed(judged(), clip, settings=settings)
    assert column("out/score/clip.csv") == pytest.approx(expected, rel=1e-5)


def test_old_recipes_do_not_pile_up(clip):
    for gain in range(MOST_RECIPES + 2):
        tectum.run(judged(), clip, "out", {"seen.gain": gain, "image.end": 1})
    assert len(stored()) == MOST_RECIPES


def flip_a_bit(file):
    data = bytearray(file.read_bytes())
    data[60] ^= 1
    file.write_bytes(data)


def make_it_a_later_version(file):
    with zipfile.ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data.replace(b'"version":1', b'"version":9'))


@pytest.mark.parametrize(
    "spoil", [flip_a_bit, make_it_a_later_version, lambda f: f.write_bytes(f.read_bytes()[:-30])]
)
def test_a_damaged_store_is_observed_again(clip, spoil):
    tectum.run(judged(), clip, "out", {"score.gain": 2})
    spoil(*stored())
    assert tectum.run(judged(), clip, "out").ok and toys.CALLS["observe"] == 120
    assert column("out/score/clip.csv") == pytest.approx(streamed(judged(), clip), rel=1e-5)


def test_a_value_that_needs_the_picture_too_decodes_again(clip):
    graph = judged({"sum": "sum"}, sum=("toy.add", {"a": "score", "b": "level"}))
    expected = np.add(streamed(judged(), clip), streamed(graph, clip, "level", save="level"))
    for _ in ("observed", "stored"):
        toys.CALLS.clear()
        shutil.rmtree("out/sum", ignore_errors=True)
        assert tectum.run(graph, clip, "out").inputs[0].message == ""
        assert column("out/sum/clip.csv") == pytest.approx(expected, rel=1e-5)
    assert toys.CALLS["observe"] == 0


@pytest.mark.parametrize(("each_frame", "decodes"), [("score", 1), ("count", 2)])
def test_a_node_beside_the_kept_wires_runs_once(clip, decoded, each_frame, decodes):
    outputs = {"n": "count.of_input", "score": "score", "x": each_frame}
    stream = tectum.load(judged(outputs, count=("toy.count", {"value": "level"}))).stream(clip)
    assert len(list(stream)) == 120 and stream.results == {"n": 60}
    assert (toys.CALLS["level"], len(decoded)) == (60, 120 * decodes)


def test_the_annotated_video_is_made_from_a_replay_too(clip):
    graph = judged({"map": "map", "score": "score"}, map=("toy.map", {"image": "image"}))
    graph["keep"]["map"] = "map"
    films = []
    for gain in (1, 2):
        assert tectum.run(graph, clip, "out", {"score.gain": gain}).ok
        films.append(next(Path("out").rglob("annotated.mp4")).read_bytes())
    tectum.run(graph | {"keep": {}}, clip, "plain")
    assert films == [next(Path("plain").rglob("annotated.mp4")).read_bytes()] * 2


def test_a_memory_learns_once_and_a_known_input_takes_one_pass(clip):
    for out, hindsight in (("a", True), ("b", False)):
        tectum.run(judged(), clip, out, memory="m.npz")
        assert set(column(f"{out}/hindsight/clip.csv")) == {hindsight}
        with np.load("m.npz") as memory:
            assert memory["judge:sums"][1] == 60
    assert Path("a/score/clip.csv").read_text() == Path("b/score/clip.csv").read_text()
    assert not any(streamed(judged(), clip, "hindsight", memory="m.npz", frozen=True))


def test_a_learner_upstream_is_not_passed_over_by_the_store(clip):
    graph = judged({"x": "x"}, learn=("toy.learn", {"value": "level"}))
    graph["nodes"]["x"] = {"use": "toy.add", "in": {"a": "learn", "b": "score"}}
    graph["keep"]["learn"] = "learn"
    tectum.run(graph, [clip, shutil.copy(clip, "b.mp4")], "out", memory="m.npz")
    assert column("out/x/b.csv") - column("out/x/clip.csv") == pytest.approx(60, abs=1e-3)


def test_a_node_that_gathers_over_the_run_sees_each_frame_once(clip):
    graph = judged(
        {"total": "gather"},
        learn=("toy.learn", {"value": "score"}),
        gather=("toy.gather", {"value": "learn"}),
    )
    tectum.run(graph, [clip, shutil.copy(clip, "b.mp4")], "out")
    assert column("out/total.csv") == [2 * 60 * 60]


def test_arrays_are_judged_as_they_come_and_their_results_in_hindsight():
    graph = judged(
        {"score": "score", "worst": "judge.worst", "total": "gather"},
        sum=("toy.add", {"a": "score", "b": "level"}),  # it needs the arrays again
        gather=("toy.gather", {"value": "sum"}),
    )
    arrays = iter(toys.frames(0, 30, 30, 40))
    stream = tectum.load(graph).stream(arrays, fps=5)
    assert next(stream)["score"] == 0 and arrays.__length_hint__() == 3
    assert [step["score"] for step in stream] == [15, 10, 15]
    assert stream.results == {"worst": 25, "total": 100}


def test_compare_agrees_with_run_and_observes_once(clip, decoded, write):
    seen = []

    @tectum.node("spy.metric")
    def spy(value: float, truth: tectum.Truth) -> float:
        seen.append(value)
        return value

    write("truth.csv", "clip,first_frame,last_frame\nclip,10,20\n")
    options = {"vary": {"score.gain": [1, 3]}, "truth": "truth.csv", "metrics": ["spy.metric"]}
    graph = judged({"score": "score"})
    tectum.compare(graph, clip, "out", **options)
    assert (len(decoded), toys.CALLS["observe"]) == (120, 60)
    tectum.compare(graph, clip, "out", **options)
    assert len(decoded) == 120 and seen[:240] == seen[240:]
    expected = [*streamed(graph, clip), *streamed(graph, clip, settings={"score.gain": 3})]
    assert sorted(seen[:240]) == sorted(expected)

    seen.clear()
    causal = graph | {"keep": {}}
    tectum.compare(graph, clip, against=[causal], truth="truth.csv", metrics=["spy.metric"])
    assert sorted(seen) == sorted([*streamed(graph, clip), *streamed(causal, clip)])


@pytest.mark.filterwarnings("ignore")
def test_workers_and_a_cluster_share_the_store(clip, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(toys.__file__).parent))
    inputs = [clip, save_video("b.mp4", traffic([Pass(0)], 2), 10)]
    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster:
        assert tectum.run(judged(), inputs, "out", cluster=cluster.scheduler_address).ok
    assert tectum.run(judged(), inputs, "out", {"score.gain": 2}, workers=2).ok
    assert tectum.run(judged(), inputs, "out", {"score.gain": 3}, workers=1).ok
    assert len(stored()) == 2 and toys.CALLS["observe"] == 0


def test_keep_survives_saving_extending_and_nesting(clip):
    expected = streamed(judged(), clip)
    tectum.load(judged()).save("base.yaml")
    outer = tectum.Graph()
    image = outer.input("image", tectum.Image, rate=5)
    outer.output(score=outer.add("inner", "base.yaml", {"image": image}))
    tectum.load(outer).save("flat.yaml")
    for graph in ("base.yaml", {"extends": "base.yaml"}, outer, "flat.yaml"):
        assert streamed(graph, clip) == expected
    removed = tectum.Graph(extends="base.yaml")
    removed.keep(seen=None)
    assert not any(streamed(removed, clip, "hindsight"))


def test_a_variant_may_leave_a_kept_wire_unused_or_missing():
    graph = toys.graph({"x": "x"}, split=("toy.split", {"value": "level"}))
    graph["nodes"]["x"] = {"use": "toy.add", "in": {"a": "level", "b": "split"}}
    graph["keep"] = {"high": "split.high"}
    tectum.load(graph).save("base.yaml")
    swapped = {"extends": "base.yaml", "nodes": {"split": {"use": "toy.scale"}}}
    for variant in ((graph, {"split": "toy.scale"}), (graph, {"split": "off"}), (swapped,)):
        assert tectum.load(*variant).graph.keep == {}


@dataclass
class Changeable:
    count: int


@tectum.node("keeping.changeable")
def changeable(value: float) -> Changeable:
    return Changeable(1)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("odd", r'"x" \(Changeable\) cannot be kept: .* frozen dataclass'),
        ("judge.worst", "a value at each frame"),
        ("sen", 'Did you mean "seen"'),
        ("judge.nothing", 'no output "nothing"'),
    ],
)
def test_what_cannot_be_kept_is_refused_at_once(source, message):
    graph = judged(odd=("keeping.changeable", {"value": "level"})) | {"keep": {"x": source}}
    with pytest.raises(tectum.GraphError, match=message):
        tectum.load(graph)
