"""What is gone, or new, from one recording to the next."""

import cv2
import numpy as np
import pytest
from recordings import judge, observe
from street import HEIGHT, WIDTH, lit, street, with_parcel

GONE = "Something that was here in the last recording has gone."
NEW = "Something is here that was not in the last recording."


def with_van(frame, _):
    cv2.rectangle(frame, (90, 80, 60, 40), (220, 220, 230), -1)
    return cv2.rectangle(frame, (96, 86, 20, 14), (30, 40, 60), -1)


def in_another_sun(frame, _):
    """Small shadows fall everywhere, and at one place they run together."""
    grain = np.random.default_rng(0).random((HEIGHT // 2, WIDTH // 2)) < 0.1
    return with_parcel(lit(frame, 1 - 0.7 * grain.repeat(2, axis=0).repeat(2, axis=1)))


def reasons(earlier, later, **options):
    recordings = [
        (600 * n, observe(street([], 7, draw))) for n, draw in enumerate((earlier, later))
    ]
    return [event.reasons for event in judge(recordings, **options).events]


@pytest.mark.parametrize(
    ("earlier", "later", "sentence"),
    [(with_van, None, GONE), (None, with_van, NEW), (None, lambda f, _: with_parcel(f), NEW)],
)
def test_a_thing_that_went_or_came_in_a_pause_is_one_event(earlier, later, sentence):
    assert reasons(earlier, later) == [(sentence,)]


@pytest.mark.parametrize("later", [None, lambda frame, _: lit(frame, 0.6), in_another_sun])
def test_the_same_scene_in_any_light_is_no_event(later):
    assert reasons(None, later) == []


def test_recordings_with_no_date_are_not_compared():
    assert reasons(with_van, None, dated=False) == []
