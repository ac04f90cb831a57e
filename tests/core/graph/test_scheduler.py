from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tectum
import toys
from scenes import save_video, traffic
from toys import CALLS, frames, graph

LEVEL = {"value": "level"}


def play(data, *levels):
    CALLS.clear()
    return [step["x"] for step in tectum.load(data).stream(frames(*levels), fps=10)]


def test_what_no_output_needs_does_not_run():
    assert play(graph({"x": "level"}, unused=("toy.scale", LEVEL)), 1, 2) == [1, 2]
    assert CALLS == {"level": 2}


def test_constants_are_computed_once():
    data = graph(
        {"x": "sum"},
        one=("toy.constant", {}),
        two=("toy.scale", {"value": "one"}),
        sum=("toy.add", {"a": "level", "b": "two"}),
    )
    assert play(data, 1, 2, 3) == [3, 4, 5]
    assert CALLS == {"constant": 1, "scale": 1, "level": 3}


def test_identical_nodes_are_merged_and_others_are_not():
    data = graph(
        {"x": "sum", "y": "c"},
        a=("toy.scale", LEVEL),
        b=("toy.scale", LEVEL, {"gain": 2}),
        c=("toy.scale", LEVEL, {"gain": 3}),
        sum=("toy.add", {"a": "a", "b": "b"}),
    )
    assert play(data, 1) == [4]
    assert CALLS["scale"] == 2


def test_feedback_gives_the_last_step_and_restarts_with_each_input():
    model = tectum.load(graph({"x": "sum"}, sum=("toy.add", {"a": "level", "b": "previous(sum)"})))
    for _ in range(2):
        assert [step["x"] for step in model.stream(frames(1, 2, 3))] == [1, 3, 6]


def test_nodes_that_differ_only_in_their_feedback_stay_apart():
    data = graph(
        {"x": "a", "y": "b"},
        a=("toy.add", {"a": "level", "b": "previous(a)"}),
        b=("toy.add", {"a": "level", "b": "previous(level)"}),
    )
    assert list(tectum.load(data).stream(frames(1, 2, 3)))[-1] == {"x": 6, "y": 5}


def test_an_unchosen_branch_is_skipped_and_keeps_its_state():
    data = graph(
        {"x": "choice"},
        calls=("toy.count", LEVEL),
        twice=("toy.scale", LEVEL),
        sum=("toy.add", {"a": "twice", "b": "previous(sum)"}),
        choice=("toy.choose", {"value": "level", "dark": "calls", "bright": "sum"}),
    )
    assert play(data, 0, 200, 0, 0, 150) == [1, 400, 2, 3, 700]
    assert CALLS["scale"] == 2


def test_downstream_nodes_keep_the_rhythm():
    data = graph(
        {"x": "count", "input": "twice", "run": "all"},
        count=("toy.count", LEVEL),
        twice=("toy.scale", {"value": "count.of_input"}),
        all=("toy.gather", {"value": "twice"}),
    )
    stream = tectum.load(data).stream(frames(5, 5, 5))
    assert list(stream) == [{"x": 1}, {"x": 2}, {"x": 3}]
    assert stream.results == {"input": 6, "run": 6}


def test_an_exception_keeps_its_traceback_and_says_where(clip):
    with pytest.raises(ZeroDivisionError) as caught:
        list(tectum.load(graph({"x": "bad"}, bad=("toy.fail", {}))).stream(clip))
    assert caught.value.__notes__ == [
        'in node "bad" (toy.fail)',
        "at frame 3",
        f"of the input {clip}",
    ]
    assert caught.traceback[-1].name == "fail"


def test_a_wrong_output_is_named_at_its_node():
    data = graph(
        {"x": "sum"}, bad=("toy.wrong", {"image": "image"}), sum=("toy.total", {"maps": ["bad"]})
    )
    with pytest.raises(tectum.TectumError, match="declared as Map, but it is float64") as caught:
        play(data, 1)
    assert caught.value.__notes__[0] == 'in node "bad" (toy.wrong)'


def test_two_streams_of_one_model_share_nothing():
    model = tectum.load(graph({"x": "count"}, count=("toy.count", LEVEL)))
    pairs = zip(model.stream(frames(0, 0)), model.stream(frames(0, 0)), strict=True)
    assert [(a["x"], b["x"]) for a, b in pairs] == [(1, 1), (2, 2)]


@given(
    st.lists(
        st.tuples(st.integers(0, 99), st.integers(0, 99), st.booleans()), min_size=1, max_size=12
    )
)
def test_any_graph_gives_what_plain_evaluation_gives(links):
    names = ["level", *(f"n{i}" for i in range(len(links)))]
    wires = [
        (a % (i + 1), b % (len(names) if back else i + 1), back)
        for i, (a, b, back) in enumerate(links)
    ]
    nodes = {
        name: ("toy.add", {"a": names[a], "b": f"previous({names[b]})" if back else names[b]})
        for name, (a, b, back) in zip(names[1:], wires, strict=True)
    }
    expected, last = [], [None] * len(names)
    for level in (1, 5, 2, 7):
        now = [level]
        for a, b, back in wires:
            now.append(toys.add(now[a], (last if back else now)[b]))
        expected.append((last := now)[-1])
    assert play(graph({"x": names[-1]}, **nodes), 1, 5, 2, 7) == expected


def test_a_learner_whose_result_nobody_reads_only_learns():
    calls = []

    @tectum.node("lab.thrifty")
    class Thrifty:
        memory: tectum.Memory

        def __call__(self, value: float) -> float:
            calls.append("judge")
            return value

        def learn_only(self, value: float) -> None:
            calls.append("learn")

    data = graph({"x": "thrifty"}, thrifty=("lab.thrifty", LEVEL)) | {"keep": {"level": "level"}}
    save_video(Path("in.mp4"), traffic([], 0.2), 10)
    assert len(list(tectum.load(data).stream("in.mp4"))) == 2
    assert calls == ["learn", "learn", "judge", "judge"]
