import json

import pytest

import tectum
from layouts import SIZE, put, put_video, scores, square

#: By clip: (start, end, score). The clips last 20 s.
EVENTS = {
    "gate": [(0, 1, 9), (9, 11, 5), (14, 15, 1)],
    "yard": [(4, 6, 2)],
    "road": [(2, 5, 1), (4, 6, 1), (4.5, 5, 1), (10, 11, 1)],
    "night": [(1, 2, 1)],
    "lane": [],
}
VISIT = {"id": 1, "start": 1, "end": 3, "score": 1, "path": [[1, 0, 0, 16, 12], [3, 32, 0, 48, 12]]}


@tectum.node("cameras.nothing")
def nothing(clock: tectum.Clock) -> tectum.Events:
    return []


@tectum.node("cameras.nobody")
def nobody(clock: tectum.Clock) -> tectum.Visits:
    return []


def silent(**outputs):
    graph = tectum.Graph()
    graph.output(**{name: graph.add(name, use) for name, use in outputs.items()})
    return graph


@pytest.fixture
def labelled():
    kinds = {
        "gate": "incident",
        "yard": "incident",
        "road": "busy",
        "night": "empty",
        "lane": "quiet",
    }
    put("site/clips.csv", "file,kind\n" + "".join(f"{n}.mkv,{k}\n" for n, k in kinds.items()))
    put("site/incidents.csv", "clip,start,end\ngate,10,12\nyard,5,6\n")
    sightings = "".join(f"gate,{time},0.25,0,0.5,0.25\n" for time in (1, 2, 2.2, 9))
    put("site/sightings.csv", f"clip,time,x0,y0,x1,y1\n{sightings}")
    for name, events in EVENTS.items():
        put_video(f"site/clips/{name}.mkv", [square(0)] * 500)
        found = [{"start": a, "end": b, "score": c, "box": [0, 0, *SIZE]} for a, b, c in events]
        put(f"theirs/events/{name}.json", json.dumps(found))
        put(f"theirs/activity/{name}.json", json.dumps([VISIT]))


def test_the_figures_are_those_worked_out_by_hand(labelled):
    model = silent(events=nothing, activity=nobody)
    found = scores(model, "site", "site", against=["theirs"])
    wanted = {"found": 1, "first": 0.5, "pieces": 1.5, "flagged": 0.25, "empty": 2, "seen": 0.5}
    assert {m: mean for (name, m), mean in found.items() if name == "theirs"} == pytest.approx(
        wanted
    )
    assert found["graph", "found"] == 0 and ("graph", "pieces") not in found


def test_events_alone_are_scored_and_the_table_may_be_named(labelled):
    found = scores(silent(events=nothing), "site/clips", "site/incidents.csv", against="theirs")
    assert found["theirs", "empty"] == 1 and ("theirs", "seen") not in found


def test_a_clip_that_is_not_there_is_one_warning():
    put("site/incidents.csv", "clip,start,end\ngate,0,1\ngait,0,1")
    put_video("site/gate.mkv")
    with pytest.warns(UserWarning, match="match no input, such as gait"):
        assert scores(silent(events=nothing), "site", "site")["graph", "found"] == 0


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("clips", "file,kind\ngate,odd", 'clips.csv:2: the kind "odd"'),
        ("incidents", "clip,from,to\ngate,1,2", "needs a header row with clip,start,end"),
        ("incidents", "clip,start,end\ngait,1,2", '"gait" is not in clips.csv'),
        ("incidents", "clip,start,end\ngate,5,2", "not a span of seconds"),
        ("incidents", "clip,start,end\ngate,1,2", '"yard" has an incident, but no row'),
        ("sightings", "clip,time,x0,y0,x1,y1\ngate,1,5,5,20,20", "as fractions of the frame"),
    ],
)
def test_a_wrong_table_is_refused_with_the_cause(name, text, message):
    put("site/clips.csv", "file,kind\ngate,incident\nyard,incident")
    put("site/incidents.csv", "clip,start,end\ngate,10,12\nyard,5,6")
    put(f"site/{name}.csv", text)
    with pytest.raises(tectum.UsageError, match=message):
        scores(silent(events=nothing), "site", "site")
