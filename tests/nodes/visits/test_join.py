"""A camera's recordings are judged as one input."""

from itertools import pairwise

import numpy as np
import pytest
from recordings import in_pieces, judge, observe
from street import steady, street, walker

from tectum import resize
from tectum.nodes.normality.grid import FOLDS
from tectum.nodes.visits.join import Join


@pytest.fixture(scope="module")
def singles():
    """Recordings a minute apart, each with one visitor."""
    return [(60 * n, observe(street([walker(0.5, y=0.5 + 0.04 * n)], 5))) for n in range(8)]


@pytest.mark.parametrize(("speed", "cut"), [(0.05, 11), (0.12, 5), (0.3, 2.7), (0.5, 1.9)])
def test_one_walk_across_two_recordings_is_one_visit_and_one_event(speed, cut):
    found = judge(in_pieces(street([walker(1, speed=speed)], 3 + 1.2 / speed), cut))
    (visit,) = found.visits
    (event,) = found.events
    assert visit.start < cut - 0.3 and visit.end > cut + 0.5
    assert event.start < cut < event.end
    assert all(a[0] < b[0] for a, b in pairwise(visit.path))


@pytest.mark.parametrize("cut", [24, 29])
def test_someone_who_lies_still_across_a_cut_is_an_event_until_they_leave(cut):
    found = judge(in_pieces(street([*steady(56), walker(20, y=0.5, halt=25)], 56), cut))
    (stay,) = (event for event in found.events if "Stayed" in " ".join(event.reasons))
    assert stay.start < 24 and 45 < stay.end < 53 and stay.thumbnail


def test_a_short_halt_at_a_cut_does_not_go_on_as_a_stay():
    found = judge(in_pieces(street([*steady(56), walker(20, y=0.5, halt=4)], 56), 24))
    assert not any("Stayed" in " ".join(event.reasons) for event in found.events)


def test_two_at_once_each_keep_their_own_id():
    found = judge(in_pieces(street([walker(1, y=0.55), walker(1.3, y=0.8)], 7), 3))
    assert len(found.visits) == 2
    for visit in found.visits:
        assert np.ptp([box[3] for _, box in visit.path]) < 0.1


def test_a_recording_that_was_observed_with_a_lead_in_goes_on_from_the_last():
    frames = list(street([walker(1)], 7))
    found = judge([(0, observe(frames[:30])), (0, observe(frames)[30:])])
    assert len(found.visits) == len(found.events) == 1


def test_nothing_is_carried_across_a_gap():
    (_, first), (_, second) = in_pieces(street([walker(1, speed=0.15)], 10), 5)
    for found in judge([(0, first), (3600, second)]), judge([(0, first), (5, second)], dated=False):
        assert len(found.visits) == len(found.events) == 2
        assert found.scores[len(first) - 1] > 1 and found.scores[len(first)] == 0


def test_the_size_of_the_picture_may_change():
    frames = list(street([walker(1)], 6))
    wide = [resize(frame, (120, 240)) for frame in frames]
    assert len(judge([(0, observe(frames)), (6, observe(wide))]).visits) == 2


def test_a_visits_fold_depends_on_its_own_recording_alone(singles):
    together = judge(singles).visits
    assert [visit.start // 60 for visit in together] == list(range(8))
    assert len({visit.id for visit in together}) == 8
    assert len({visit.id % FOLDS for visit in together}) >= 4
    for recording, visit in zip(singles, together, strict=True):
        assert judge([recording]).visits[0].id % FOLDS == visit.id % FOLDS


def test_a_memory_never_vouches_for_a_visit_in_a_scan_of_its_file_alone(singles):
    whole = judge(singles, {"customs.needed": 9})
    for recording, visit in zip(singles, whole.visits, strict=True):
        (again,) = judge([recording], {"customs.needed": 9}, whole.memories).visits
        assert again.score == pytest.approx(visit.score, abs=1e-4)


def test_scores_do_not_depend_on_who_has_which_fold(monkeypatch):
    recordings = [(0, observe(street([*steady(20), walker(9, y=0.2, speed=0.6)], 20)))]
    scores = []
    for base in (0, 3, 7):
        monkeypatch.setattr(Join, "_base_for", lambda self, _, base=base: base)
        scores.append(judge(recordings).scores)
    assert np.allclose(scores, scores[0], atol=1e-4)


def test_what_is_saved_as_it_closes_is_not_held(singles):
    held = judge(singles)
    saved = judge(singles, saving=True)
    assert len(saved.events) == len(saved.visits) == 1
    assert len(saved.closed) + 2 == len(held.events) + len(held.visits) == 16
