"""Where few come, every visit is an event, and just one."""

from dataclasses import dataclass

import pytest
from street import COAT, scan, street, walker

from scenes import Pass


@dataclass
class ThereAndBack(Pass):
    turn: float = 0.8  # where it turns round

    def centre(self, time):
        gone = self.speed * (time - self.start) - self.size
        return self.turn - abs(self.turn - gone), self.y


def test_the_only_visitor_is_an_event():
    (event,) = scan(street([walker(5)], 12)).events
    assert 5 <= event.start < 6 and 8 < event.end <= 9
    assert event.reasons == ("A visitor, where hardly anyone else has come.",)


def test_each_of_a_few_like_visitors_is_an_event():
    starts = [5, 25, 45, 65]
    events = scan(street([walker(start) for start in starts], 75)).events
    assert [event.start for event in events] == pytest.approx(starts, abs=1)
    assert {event.reasons for event in events} == {("A visitor, where few come: 3 others in all.",)}


def test_a_creeping_visitor_is_one_event_for_most_of_its_way():
    found = scan(street([walker(3, speed=0.025)], 55))
    (event,) = found.events
    assert event.end - event.start > 35
    assert len(found.visits) == 1


def test_one_who_crosses_and_turns_back_is_one_event():
    (event,) = scan(street([ThereAndBack(5, size=0.1, colour=COAT)], 16)).events
    assert 5 <= event.start < 6 and 10 < event.end <= 11
    assert not any("taken" in reason or "left behind" in reason for reason in event.reasons)


def test_one_who_crosses_and_comes_back_later_is_an_event_each_time():
    events = scan(street([walker(5), walker(25, speed=-0.3)], 32)).events
    assert [event.start for event in events] == pytest.approx([5, 25], abs=1)


def test_a_dash_through_the_view_in_a_second_is_an_event():
    found = scan(street([walker(5, speed=1.0)], 10))
    (event,) = found.events
    assert 5 <= event.start < event.end <= 6.2
    assert len(found.visits) == 1


@pytest.mark.parametrize("speed", [0.08, 0.3])
def test_a_visitor_is_one_event_at_one_frame_a_second(speed):
    (event,) = scan(street([walker(10, speed=speed)], 40, fps=1), fps=1).events
    assert 10 <= event.start < 14 and event.end <= 10 + 1.2 / speed
