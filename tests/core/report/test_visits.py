import csv
import json
import shutil
from pathlib import Path

import pytest

import tectum
import toys
from scenes import save_video, traffic
from tectum.media.inputs import Input
from tectum.testing import check_node

GRAPH = toys.graph(
    {"activity": "visits.activity", "events": "events.ranked"},
    visits=("toy.visits",),
    map=("toy.map", {"image": "image"}, {"gain": 0}),
    events=("novelty.events", {"novelty": "map"}),
) | {"report": {"Caveats": "visits.doubts"}}


def table():
    with Path("out/activity.csv").open() as file:
        return list(csv.DictReader(file))


def test_every_visit_is_listed_in_order_with_its_crop(clip):
    files = [shutil.copy(clip, "a.mp4"), save_video("b.mp4", traffic([], 12, seed=1), 10)]
    for _ in ("run", "resumed"):
        assert tectum.run(GRAPH, files, "out").ok
        rows = table()
        expected = [(name, str(n + 1)) for name in ("a", "b") for n in range(12)]
        assert [(row["camera"], row["id"]) for row in rows] == expected
    assert [float(rows[0][edge]) for edge in ("x0", "y0", "x1", "y1")] == [0, 30, 80, 120]
    assert all(Path("out", row["crop"]).is_file() for row in rows)
    assert json.loads(Path("out/activity/b.json").read_text())[1] == {
        "id": 1,
        "start": 0,
        "end": 1,
        "score": 0.5,
        "label": "person",
        "path": [[0, 0, 60, 40, 120], [1, 40, 30, 80, 90]],
    }
    page = Path("out/report.html").read_text()
    assert "24 visits" in page and page.count('class="visit"') == 24


def test_a_skipped_frame_repeats_no_visit(clip):
    tectum.run(GRAPH, clip, "out", {"image.rate": 2}, save=["visits"])
    assert len(table()) == len(json.loads(Path("out/visits/clip.json").read_text())) == 11


def test_a_live_input_writes_its_visits_as_they_close(clip, monkeypatch, capsys):
    counts, opened = [], Input.open

    def as_live(*arguments):
        footage = opened(*arguments)
        footage.live = True
        return footage

    @tectum.node("peek.count")
    def count(clock: tectum.Clock) -> float:
        counts.append(len(json.loads(Path("out/activity/clip.json").read_text())))
        return 0.0

    monkeypatch.setattr(Input, "open", as_live)
    graph = toys.graph({"activity": "v.activity", "n": "n"}, v=("toy.visits",), n=("peek.count",))
    assert tectum.run(graph, clip, "out").ok
    assert set(counts) == set(range(12)) and len(table()) == 12 and not capsys.readouterr().out
    assert len(json.loads(Path("out/activity/clip.json").read_text())) == 12


def test_caveats_reach_the_terminal_the_manifest_and_the_page(clip, cli, monkeypatch):
    short = save_video("short.mp4", traffic([], 0.5), 10)
    tectum.load(GRAPH).save("g.yaml")
    done = cli("run", "g.yaml", clip, short, "-o", "cli", "--plugin", toys.__file__)
    assert "warning: short.mp4: It is too short" in done.stderr and "Visits: 13." in done.stdout
    monkeypatch.setattr("tectum.running.SHOWN", 1)
    tectum.run(GRAPH, [clip, short], "out", save=["events"])
    inputs = json.loads(Path("out/run.json").read_text())["inputs"]
    assert [entry["caveats"] for entry in inputs] == [[], ["It is too short to judge."]]
    page = Path("out/report.html").read_text()
    assert "too short to judge" in page and "<h2>No events</h2>" not in page


def test_a_stream_warns_of_its_caveats():
    stream = tectum.load(GRAPH).stream(toys.frames(0, 0), fps=10)
    with pytest.warns(UserWarning, match="too short to judge"):
        list(stream)
    assert set(stream.results) == {"activity", "events"}


def test_check_node_has_samples_of_visits():
    @tectum.node("peek.visits")
    def count(visits: tectum.Visits, caveats: tectum.Caveats) -> int:
        return len(visits) + len(caveats)

    check_node(count)
