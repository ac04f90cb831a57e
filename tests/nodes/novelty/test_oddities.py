"""In steady traffic, the odd visitor is the event."""

import re
from dataclasses import replace

import cv2
import numpy as np
import pytest
from street import HEIGHT, holds, scan, steady, street, walker

ODDITIES = {
    "place": ({"y": 0.2}, r"Went where none of about 1\d others went\."),
    "heading": ({"speed": -0.3}, r"Moved left, where others move right\."),
    "fast": ({"speed": 0.75}, r"Moved about 2\.5 times as fast as others here\."),
    "slow": ({"speed": 0.1}, r"Moved at about a third of the usual speed here\."),
    "size": ({"size": 0.2}, r"About twice the size of others here\."),
    "colour": ({"colour": (250, 70, 60)}, r"An unusual colour: redder than others here\."),
    "stop": ({"halt": 12}, r"Stayed in one place for 1[123] seconds\."),
}


@pytest.mark.parametrize("name", ODDITIES)
def test_each_kind_of_oddity_is_the_one_event_and_is_told_in_figures(name):
    changes, sentence = ODDITIES[name]
    odd = walker(36, **changes)
    (event,) = scan(street([*steady(56, pause=(36, 56)), odd], 56)).events
    assert 36 <= event.start < 40
    assert holds(event.box, *odd.centre((event.start + event.end) / 2))
    assert any(re.fullmatch(sentence, reason) for reason in event.reasons), event.reasons
    assert not event.usual


def test_steady_traffic_is_no_event():
    assert scan(street(steady(40), 40)).events == []


def test_the_first_to_take_a_new_way_is_an_event_and_the_way_becomes_usual():
    followers = [walker(start, y=0.2) for start in range(40, 76, 4)]
    (event,) = scan(street([*steady(80), *followers], 80)).events
    assert 40 <= event.start < 44 and event.end < 50
    assert re.fullmatch(
        r"The first to go this way, after about 1[5-8] who did not\.", event.reasons[0]
    )


@pytest.mark.parametrize(("forget", "count"), [(86_400, 0), (20, 1)])
def test_what_has_not_happened_for_long_is_forgotten(forget, count):
    passes = [*steady(110), *(walker(start, y=0.2) for start in (1, 5, 10, 15, 20, 104))]
    events = scan(street(passes, 110), {"customs.forget": forget}).events
    assert sum(event.start > 100 for event in events) == count


@pytest.mark.parametrize(("forget", "count"), [(86_400, 0), (20, 1)])
def test_a_colour_that_has_not_been_seen_for_long_is_forgotten(forget, count):
    passes = [
        replace(one, colour=(250, 70, 60)) if one.start < 25 or 102 < one.start < 104 else one
        for one in steady(110)
    ]
    events = scan(street(passes, 110), {"customs.forget": forget}).events
    assert sum(event.start > 100 for event in events) == count


def test_two_oddities_in_two_new_places_do_not_hide_each_other():
    odd = [walker(12, y=0.45, speed=-0.3), walker(24, y=0.2, colour=(250, 70, 60))]
    events = scan(street([*steady(32), *odd], 32)).events
    assert [event.end for event in events] == pytest.approx([15.7, 27.7], abs=1)


def test_an_early_oddity_is_judged_by_the_traffic_that_came_later():
    (event,) = scan(street([*steady(45), walker(6, y=0.2)], 45)).events
    assert 6 < event.start < 8 and event.box[3] < 0.4 * HEIGHT


def test_a_slow_oddity_does_not_make_itself_usual():
    (event,) = scan(street([*steady(70), walker(30, y=0.2, speed=0.035)], 70)).events
    assert event.end - event.start > 20


def test_the_thumbnail_is_a_picture_of_the_odd_visitor():
    (event,) = scan(street([*steady(30), walker(20, y=0.2, colour=(250, 40, 220))], 30)).events
    picture = cv2.imdecode(np.frombuffer(event.thumbnail, np.uint8), cv2.IMREAD_COLOR).astype(int)
    magenta = np.minimum(picture[..., 0], picture[..., 2]) - picture[..., 1] > 80
    assert magenta.mean() > 0.02


def test_the_steps_of_arrays_do_not_depend_on_later_frames():
    passes = [*steady(30), walker(10, y=0.2)]
    early = scan(street(passes, 15)).scores
    assert early.max() > 1
    assert np.array_equal(early, scan(street(passes, 30)).scores[: len(early)])


def test_one_whose_feet_are_out_of_view_has_not_gone_to_a_new_place():
    events = scan(street([*steady(40), walker(25, y=0.97)], 40)).events
    assert not any("Went where" in reason for event in events for reason in event.reasons)
