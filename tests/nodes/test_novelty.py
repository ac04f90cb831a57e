import re
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pytest

import tectum
from scenes import Pass, backdrop, save_video, traffic
from tectum.media.encoder import Encoder

SIZE = (240, 180)
GREY = (150, 165, 200)


def usual(seconds, gaps=()):
    starts = (t for t in np.arange(-2, seconds, 2.5) if not any(a - 4 < t < b for a, b in gaps))
    return [Pass(t, speed=0.3 + 0.02 * np.sin(7 * t), size=0.1, colour=GREY) for t in starts]


def odd(start, **changes):
    return Pass(start, **{"size": 0.1, "colour": GREY} | changes)


def events_of(passes, seconds, settings=None, effect=lambda frame, index: frame, **options):
    frames = (effect(f, i) for i, f in enumerate(traffic(passes, seconds, size=SIZE)))
    stream = tectum.load("novelty", settings, **options).stream(frames, fps=10)
    scores = np.array([step["novelty"] for step in stream])
    return stream.results["events"], scores


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"y": 0.2}, "new place"),
        ({"speed": -0.3}, "new direction here: left"),
        ({"speed": 0.75}, r"2\.[3-7]x the usual speed"),
        ({"speed": 0.1}, r"0\.[34]x the usual speed"),
        ({"size": 0.2}, r"(1\.[789]|2\.[012])x the usual size"),
        ({"colour": (250, 70, 60)}, "unusual colour here: red"),
        ({"halt": 12}, r"stopped for 1[12] s"),
    ],
)
def test_each_kind_of_oddity_is_the_one_event_and_is_told_in_figures(changes, words):
    (event,), _ = events_of([*usual(50, [(30, 50)]), odd(30, **changes)], 50)
    assert 30 <= event.start < 34 and re.search(words, " ".join(event.reasons)), event
    assert event.thumbnail and event.usual


def test_what_repeats_becomes_usual():
    events, _ = events_of([*usual(70), *(odd(t, y=0.2) for t in range(30, 66, 6))], 70)
    assert events and max(event.start for event in events) < 45


@pytest.mark.parametrize(("forget", "count"), [(86_400, 0), (20, 1)])
def test_what_has_not_happened_for_long_is_forgotten(forget, count):
    passes = [*usual(110), *(odd(t, y=0.2) for t in (0, 5, 10, 15, 20, 104))]
    events, _ = events_of(passes, 110, {"customs.forget": forget})
    assert sum(event.start > 100 for event in events) == count


def test_a_slow_object_does_not_make_itself_usual():
    (event,), scores = events_of([*usual(70), odd(30, y=0.2, speed=0.035)], 70)
    assert event.end - event.start > 20 and np.median(scores[400:600]) > 1


def test_hindsight_drops_the_first_pass_and_keeps_an_early_oddity():
    (event,), scores = events_of([*usual(45), odd(6, y=0.2)], 45)
    assert 6 < event.start < 8 and event.box[3] < 70 and scores[:20].max() > 1


def test_the_one_intruder_in_an_empty_scene_is_an_event():
    (event,), _ = events_of([odd(10)], 20)
    assert 10 < event.start < 12


def test_the_score_is_causal():
    passes = [*usual(30), odd(12, y=0.2)]
    assert np.array_equal(events_of(passes, 15)[1], events_of(passes, 30)[1][:150])


@pytest.mark.parametrize(
    "view", [np.zeros((180, 240, 3), np.uint8), backdrop(SIZE, 9)], ids=["covered", "moved"]
)
def test_a_moved_or_covered_camera_is_one_event(view):
    (event,), _ = events_of(usual(40), 40, effect=lambda frame, i: frame if i < 320 else view)
    assert event.reasons == ("the camera was moved or covered",) and 31 < event.start < 33


@pytest.mark.parametrize(
    ("settings", "count"),
    [
        ({"zones.ignore": [[[0, 0], [1, 0], [1, 0.4], [0, 0.4]]]}, 0),
        ({"zones.watch": [[[0, 0], [1, 0], [1, 0.4], [0, 0.4]]]}, 1),
        ({"image.start": 8}, 0),
        ({"events.min_length": 6}, 0),
        ({"events.sensitivity": 0.5}, 0),
    ],
)
def test_the_reviewers_settings(settings, count):
    assert len(events_of([odd(2, y=0.2)], 10, settings)[0]) == count


def test_a_gap_in_time_is_not_fast_motion():
    with Encoder(Path("gap.mp4"), SIZE, 10) as video:
        for index, frame in enumerate(traffic(usual(45), 45, size=SIZE)):
            if not 350 <= index < 364:
                video.add(frame, index / 10)
    assert not tectum.run("novelty", "gap.mp4", "out").inputs[0].events


def test_events_get_wall_clock_times_and_a_digest():
    save_video("plain.mp4", traffic([odd(2)], 8, size=SIZE), 10)
    with av.open("plain.mp4") as source, av.open("dated.mp4", "w") as copy:
        copy.metadata["creation_time"] = "2026-05-01T12:00:00Z"
        stream = copy.add_stream_from_template(source.streams.video[0])
        for packet in (packet for packet in source.demux() if packet.size):
            packet.stream = stream
            copy.mux(packet)
    tectum.run("novelty", "dated.mp4", "out", digest=True)
    assert "2026-05-01 12:00:02+00:00" in Path("out/events.csv").read_text()
    with av.open("out/digest.mp4") as video:
        assert len(list(video.decode())) > 40


@pytest.mark.parametrize(("name", "least"), [("ped2", 0.98), ("umn_indoor", 0.92)])
def test_accuracy_on_public_data(shared, name, least):
    data = shared / "data/novelty" / name
    rows = tectum.compare("novelty", data / "test", train=data / "train", truth=data / "labels.csv")
    means = {row["metric"]: row["mean"] for row in rows}
    assert (
        means["frame_auc"] >= least
        and means["event_recall"] >= 0.8
        and means["event_precision"] >= 0.9
    )


def test_a_busy_scene_keeps_little_and_a_light_switch_nothing(shared):
    inputs = [shared / "data/tracking/PETS09-S2L1/video.mp4", shared / "data/nuisance/lobby.mp4"]
    busy, lobby = tectum.run("novelty", inputs, "out", clips=0).inputs
    assert sum(e["end"] - e["start"] for e in busy.events) < 0.15 * (busy.seconds - 20)
    switches = [(425 / 25, 450 / 25), (1061 / 25, 1097 / 25)]
    assert not [e for e in lobby.events for a, b in switches if e["start"] <= b and a <= e["end"]]


def test_the_rendered_nuisances_raise_nothing(shared):
    names = ["rain", "swaying_tree", "camera_shake", "light_drift", "night_switch", "clock_overlay"]
    subprocess.run(
        [sys.executable, shared / "tools/make_scenes.py", "in", *names, "--seed", "5"], check=True
    )
    tectum.run("novelty", "in", "out", clips=0)
    done = subprocess.run(
        [sys.executable, shared / "tools/score_scenes.py", "in", "out"], capture_output=True
    )
    assert done.returncode == 0, done.stdout


def test_an_event_says_when_its_scene_is_hardly_known():
    (event,), _ = events_of([odd(2)], 8)
    assert re.search(r"hardly known: it has had [2-4] s of activity", event.usual)
    (event,), _ = events_of([*usual(45), odd(6, y=0.2)], 45)
    assert "hardly" not in event.usual
