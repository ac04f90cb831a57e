"""Every visit is listed, whether or not it is unusual."""

import cv2
import numpy as np
import pytest
from street import COAT, SIZE, TOP, scan, steady, street, walker

USUAL = steady(26)
ODD = walker(19, y=0.2)


@pytest.fixture(scope="module")
def frames():
    return list(street([*USUAL, ODD], 31))


@pytest.fixture(scope="module")
def listed(frames):
    visits = scan(frames).visits
    return list(zip(sorted([*USUAL, ODD], key=lambda one: one.start), visits, strict=True))


def test_each_visit_is_listed_once_and_only_the_odd_one_scores_as_an_event(listed):
    for one, visit in listed:
        assert one.start <= visit.start < one.start + 0.7
        assert visit.end - visit.start > 3
        assert (visit.score >= 1) == (one is ODD)


def test_a_path_follows_its_visitor(listed):
    for one, visit in listed:
        times = [time for time, _ in visit.path]
        assert times == sorted(set(times))
        for time, box in visit.path[5:-5]:
            centre = np.reshape(box, (2, 2)).mean(axis=0) / SIZE
            assert centre == pytest.approx(one.centre(time), abs=0.02)


def test_a_crop_shows_its_visitor(listed):
    for _, visit in listed:
        crop = cv2.imdecode(np.frombuffer(visit.crop, np.uint8), cv2.IMREAD_COLOR)[..., ::-1]
        assert crop[len(crop) // 2, crop.shape[1] // 2].tolist() == pytest.approx(COAT, rel=0.35)


@pytest.mark.parametrize(("zone", "count"), [("watch", 1), ("ignore", len(USUAL))])
def test_only_visits_to_the_zones_are_listed(frames, zone, count):
    assert len(scan(frames, {f"zones.{zone}": [TOP]}).visits) == count
