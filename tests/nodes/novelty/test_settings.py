"""The settings and options that a reviewer of footage uses."""

from pathlib import Path

import av
import pytest
from street import TOP, scan, steady, street, walker

import tectum
from scenes import save_video

BOTTOM = [[0, 0.5], [1, 0.5], [1, 1], [0, 1]]


@pytest.mark.parametrize(
    ("settings", "count"),
    [
        ({}, 1),
        ({"zones.ignore": [TOP]}, 0),
        ({"zones.ignore": [BOTTOM]}, 1),
        ({"zones.watch": [TOP]}, 1),
        ({"zones.watch": [BOTTOM]}, 0),
        ({"image.start": 9}, 0),
        ({"image.end": 4}, 0),
        ({"events.min_length": 2}, 1),
        ({"events.min_length": 6}, 0),
        ({"events.sensitivity": 0.5}, 0),
    ],
    ids=str,
)
def test_a_setting_keeps_or_drops_the_only_visitor(settings, count):
    assert len(scan(street([walker(4, y=0.2)], 13), settings).events) == count


def test_a_stretch_of_a_file_keeps_the_times_of_the_whole():
    save_video("in.mp4", street([walker(1), walker(12), walker(22)], 27), 10)
    settings = {"image.start": 8, "image.end": 20}
    (event,) = tectum.run("novelty", "in.mp4", "out", settings=settings, clips=0).inputs[0].events
    assert 12 <= event["start"] < 13


def test_more_sensitivity_finds_a_slighter_oddity():
    frames = list(street([*steady(40, pause=(34, 40)), walker(34, speed=0.385)], 40))
    assert scan(frames).events == []
    (event,) = scan(frames, {"events.sensitivity": 1.3}).events
    assert 34 <= event.start < 37


@pytest.mark.parametrize("frozen", [False, True])
def test_a_second_scan_with_a_memory_still_lists_the_event(frozen):
    save_video("in.mp4", street([*steady(36), walker(28, y=0.2)], 36), 10)
    first = tectum.run("novelty", "in.mp4", "first", memory="scene.npz", clips=0)
    second = tectum.run("novelty", "in.mp4", "second", memory="scene.npz", frozen=frozen, clips=0)
    for run in (first, second):
        (event,) = run.inputs[0].events
        assert 28 <= event["start"] < 30


def test_a_memory_of_steady_traffic_makes_a_lone_walker_usual():
    save_video("busy.mp4", street(steady(36), 36), 10)
    save_video("lone.mp4", street([walker(2)], 8), 10)
    tectum.run("novelty", "busy.mp4", "first", memory="scene.npz", clips=0)
    known = tectum.run("novelty", "lone.mp4", "known", memory="scene.npz", frozen=True, clips=0)
    unknown = tectum.run("novelty", "lone.mp4", "unknown", clips=0)
    assert len(known.inputs[0].events) == 0
    assert len(unknown.inputs[0].events) == 1


def test_events_get_wall_clock_times_and_a_digest():
    save_video("plain.mp4", street([walker(2)], 8), 10)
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
