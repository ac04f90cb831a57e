"""What happens to the camera and its recording."""

from pathlib import Path

import numpy as np
import pytest
from street import SIZE, scan, steady, street, walker

import tectum
from scenes import backdrop
from tectum.media.encoder import Encoder

VIEWS = {
    "covered": (
        np.zeros_like(backdrop(SIZE)),
        "The picture went blank: the camera was covered, or the light failed.",
    ),
    "moved": (backdrop(SIZE, 9), "The whole view changed: the camera was moved or covered."),
}


@pytest.mark.parametrize("name", VIEWS)
def test_a_moved_or_covered_camera_is_one_event(name):
    view, sentence = VIEWS[name]
    frames = street(steady(36), 36, lambda frame, time: frame if time < 28 else view)
    (event,) = scan(frames).events
    assert event.reasons == (sentence,)
    assert 27 < event.start < 29
    assert event.thumbnail.startswith(b"\xff\xd8")


def test_a_visitor_from_long_before_does_not_hide_when_the_camera_was_covered():
    blank = VIEWS["covered"][0]
    frames = street([walker(2, speed=0.03)], 34, lambda frame, time: frame if time < 28 else blank)
    visitor, covered = scan(frames).events
    assert visitor.start < 6
    assert 27 < covered.start < 29


def test_the_grain_of_a_noisy_camera_is_no_other_view():
    random = np.random.default_rng(0)
    grainy = (frame + random.normal(0, 10, (*frame.shape[:2], 1)) for frame in street([], 5))
    assert scan(frame.clip(0, 255).astype(np.uint8) for frame in grainy).events == []


def events_of(timed_frames):
    with Encoder(Path("gap.mp4"), SIZE, 10) as video:
        for time, frame in timed_frames:
            video.add(frame, time)
    return tectum.run("novelty", "gap.mp4", "out", clips=0).inputs[0].events


def test_dropped_frames_are_not_fast_motion():
    frames = enumerate(street(steady(40), 40))
    assert events_of((i / 10, frame) for i, frame in frames if not 300 <= i < 314) == []


def test_a_pause_of_the_recorder_is_no_stop():
    frames = enumerate(street([*steady(45), walker(36, y=0.2)], 45))
    (event,) = events_of((i / 10 + 600 * (i >= 250), frame) for i, frame in frames)
    assert 636 <= event["start"] < 638
