from pathlib import Path

import pytest

import tectum
from counted import CALLS, Sum, beside, grey, level, still
from scenes import save_picture, spot
from tectum import Image, Lazy, Map, node
from tectum.comparison import reuse
from tectum.media.video import Video


@pytest.fixture
def score(write):
    for n in range(3):
        save_picture(f"in/{n}.png", spot(0.2 + 0.2 * n))
    write("fix.csv", "image,x,y\n" + "".join(f"{n}.png,{40 + 30 * n},70\n" for n in range(3)))

    def compare(out, settings=None, graph=None, **options):
        CALLS.clear()
        return tectum.compare(graph or still(), "in", out, settings, truth="fix.csv", **options)

    return compare


def cached():
    return list(Path("out/.tectum/cache").glob("*/*.zip"))


def test_a_new_last_stage_runs_alone_and_scores_as_without_a_cache(score):
    score("out")
    again = score("out", {"blur.sigma": 0.1})
    assert not CALLS
    assert again.costs[0]["ms_per_frame"] > 0
    assert again.per_input == score(None, {"blur.sigma": 0.1}).per_input


def test_other_choices_of_a_varied_stage_reuse_what_is_before_it(score):
    score("out", vary={"fusion": ["fusion.sum", "fusion.amplified"]})
    again = score("out", {"fusion": "fusion.iterative"})
    assert not CALLS
    assert again.per_input == score(None, {"fusion": "fusion.iterative"}).per_input


def test_a_changed_stage_picture_or_cache_file_is_computed_again(score):
    score("out")
    cached()[0].write_bytes(b"damaged")
    score("out")
    assert CALLS["grey"] == 1
    save_picture("in/1.png", spot(0.9))
    score("out")
    assert CALLS["grey"] == 1
    score("out", {"grey.power": 2})
    assert CALLS["grey"] == 3


def test_a_trained_stage_is_not_taken_for_an_untrained_one(score, write):
    save_picture("train/9.png", spot(0.1))
    write("fix.csv", Path("fix.csv").read_text() + "9.png,16,70\n")
    options = {"settings": {"fusion": "fusion.weighted"}, "graph": "itti"}
    with pytest.warns(match="match no input"):
        score("out", **options)
    expected = score(None, train="train", **options).per_input
    for _ in range(2):
        assert score("out", train="train", **options).per_input == expected


@pytest.mark.parametrize("total", [1000, 300_000])
def test_the_cache_stays_within_its_bound(score, monkeypatch, total):
    monkeypatch.setattr(reuse, "CACHE_BYTES", total)
    for power in (0.5, 0.6, 0.7, 0.8):
        assert all(r.status == "ok" for r in score("out", {"grey.power": power}).inputs)
        assert sum(file.stat().st_size for file in cached()) <= total
    assert bool(cached()) == (total > 1000)


def test_a_node_that_reads_beside_its_input_is_never_cached(score):
    for _ in range(2):
        score("out", graph=still(beside))
        assert CALLS["grey"] == 3


def test_a_stage_that_is_never_asked_for_is_not_run_for_the_cache(score):
    @node("reused.either")
    def either(values: Map, other: Lazy[Map]) -> Map:
        return values

    graph = tectum.Graph()
    image = graph.input("image", Image)
    ports = {"values": graph.add("center", "maps.center", {"image": image})}
    ports["other"] = graph.add("grey", grey, {"image": image})
    graph.output(saliency=graph.add("either", either, ports))
    score("out", graph=graph)
    assert not CALLS


def test_a_video_is_not_decoded_again_and_scores_the_same(clip, write, monkeypatch):
    graph = tectum.Graph()
    values = graph.add("grey", grey, {"image": graph.input("image", Image, size=32, rate=4)})
    graph.output(
        level=graph.add("level", level, {"values": graph.add("sum", Sum, {"values": values})})
    )
    truth = write("labels.csv", "clip,first_frame,last_frame\nclip,8,42")
    expected = tectum.compare(graph, clip, None, {"level.gain": -1}, truth=truth)
    tectum.compare(graph, clip, "out", truth=truth)
    monkeypatch.setattr(Video, "frames", None)
    found = tectum.compare(graph, clip, "out", {"level.gain": -1}, truth=truth)
    assert found.per_input == expected.per_input
    assert found.inputs == expected.inputs
