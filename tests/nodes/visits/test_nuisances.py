"""Light, insects and leaves are neither visits nor events."""

import cv2
import numpy as np
import pytest
from street import HEIGHT, WIDTH, X, Y, lit, scan, street, walker

LEAVES = np.random.default_rng(0).normal(0, (16, 9), (70, 2))
GREENS = np.random.default_rng(1).uniform(0.4, 1.7, (70, 1)) * (60, 110, 45)


def pool_of_light(frame, time):
    done = np.clip((time - 4) / 4, 0, 1)
    pool = np.exp(-(((X - WIDTH * done) / 40) ** 2) - ((Y - 110) / 30) ** 2)
    return lit(frame, 0.4 + 1.5 * np.sin(np.pi * done) * pool)


def light_switch(frame, time):
    return lit(frame, 0.45 + 0.3 * X / WIDTH) if 4 <= time < 9 else frame


def moths(frame, time):
    frame = lit(frame[..., [1, 1, 1]], 0.6)
    glow = np.zeros((HEIGHT, WIDTH), np.float32)
    for start in (3, 5.5, 8, 10):
        if 0 <= (flown := time - start) < 1.5:
            x = 30 + 120 * flown + 25 * np.sin(11 * flown + start)
            y = 70 + 40 * np.sin(7 * flown + 3 * start) + 15 * np.sin(17 * flown)
            cv2.circle(glow, (round(x), round(y)), round(6 + 2 * np.sin(23 * flown)), 1, -1)
    glow = cv2.GaussianBlur(glow, (0, 0), 1.5)[..., None]
    return (frame * (1 - glow) + 235 * glow).astype(np.uint8)


def swaying_branch(frame, time):
    gust = np.clip(time - 3, 0.2, 1)
    swing = 6 * gust * np.array([np.sin(3.5 * time), 0.3 * np.sin(5 * time)])
    for leaf, green in zip(LEAVES, GREENS, strict=True):
        centre = np.rint(16 * (leaf + swing + (170, 45))).astype(int)
        cv2.circle(frame, centre, 3 * 16, green.tolist(), -1, cv2.LINE_AA, 4)
    return frame


NUISANCES = [pool_of_light, light_switch, moths, swaying_branch]


@pytest.mark.parametrize("draw", NUISANCES)
def test_a_nuisance_is_no_visit_and_no_event(draw):
    found = scan(street([], 16, draw))
    assert found.visits == [] and found.events == []


@pytest.mark.parametrize("draw", NUISANCES)
def test_a_visitor_after_a_nuisance_is_still_the_only_one(draw):
    (event,) = scan(street([walker(14)], 20, draw)).events
    assert 14 <= event.start < 15.5
    assert event.reasons == ("A visitor, where hardly anyone else has come.",)
