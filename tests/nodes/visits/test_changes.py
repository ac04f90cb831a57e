"""Things that are left or taken, and visitors who lie still."""

import re

from street import HEIGHT, WIDTH, holds, scan, steady, street, walker, with_parcel


def test_something_left_among_passers_is_the_one_event():
    def draw(frame, time):
        return with_parcel(frame) if time >= 25 else frame

    (event,) = scan(street(steady(50), 50, draw)).events
    told = r"Something was left behind, and was still there after 2[2-5] seconds\."
    assert re.fullmatch(told, event.reasons[0])
    assert 24 <= event.start < 28 and event.end > 48
    assert holds(event.box, 0.5, 0.76) and event.box[2] - event.box[0] < 0.15 * WIDTH


def test_something_taken_among_passers_is_the_one_event():
    def draw(frame, time):
        return with_parcel(frame) if time < 25 else frame

    (event,) = scan(street(steady(50), 50, draw)).events
    assert event.reasons == ("Something that stood here was taken away.",)
    assert 24 <= event.start < 28
    assert holds(event.box, 0.5, 0.76) and event.box[2] - event.box[0] < 0.15 * WIDTH


def test_what_the_only_visitor_leaves_is_a_part_of_that_event():
    def draw(frame, time):
        return with_parcel(frame) if time >= 7 else frame

    (event,) = scan(street([walker(5)], 30, draw)).events
    assert 5 <= event.start < 6 and event.end > 28
    assert any("left behind" in reason for reason in event.reasons)


def test_someone_who_lies_still_among_passers_is_one_event_to_the_end():
    fallen = walker(24.2, y=0.62, halt=100)
    (event,) = scan(street([*steady(56), fallen], 56)).events
    assert re.fullmatch(r"Stayed in one place for (2[7-9]|3[01]) seconds\.", event.reasons[0])
    assert 24 <= event.start < 29 and event.end > 54
    assert holds(event.box, 0.5, 0.62) and event.box[3] - event.box[1] < 0.3 * HEIGHT
