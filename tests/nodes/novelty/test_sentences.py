"""The sentences of an event are plain, and their figures can be believed."""

import math
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tectum import Reason
from tectum.nodes.novelty.sentences import MOST, WORDINGS, sentences


def reasons_of(kind):
    """Logs of speeds and sizes may be far apart, and a stay lasts from 2 s to an hour."""
    values = st.floats(0.7, 8.2) if kind.startswith("stays.") else st.floats(-8, 8)
    usual = st.floats(0, 4) if kind == "objects.place" else st.floats(-8, 8)
    evidence = st.floats(0 if kind == "objects.scarcity" else 5, 1e6)
    since = st.just(0.0 if kind.startswith(("stays.", "scene.", "camera.")) else None)
    reason = st.builds(Reason, st.just(kind), st.floats(0.25, 30), values, usual, evidence, since)
    return st.lists(reason, min_size=1, max_size=3)


KINDS = st.lists(st.sampled_from(list(WORDINGS)), min_size=1, max_size=4, unique=True)


@settings(max_examples=300)
@given(KINDS.flatmap(lambda kinds: st.fixed_dictionaries({k: reasons_of(k) for k in kinds})))
def test_no_sentence_has_an_unbelievable_figure(reasons):
    told = sentences(reasons)
    assert 1 <= len(told) == len(set(told)) <= MOST
    for sentence in told:
        assert re.fullmatch(r"[A-Z].*\.", sentence)
        assert not re.search(r"\b(0|nan|inf)\b|\de|\.\d\d|\b1 (others|\w+s\b)", sentence), sentence
        assert all(1.5 <= float(n) <= 6 for n in re.findall(r"([\d.]+) times", sentence))


def told(*reasons):
    return sentences({reason.kind: [reason] for reason in reasons})


@pytest.mark.parametrize(
    ("kind", "ratio", "sentence"),
    [
        ("objects.speed", 119, "Moved far faster than others here."),
        ("objects.speed", 3.1, "Moved about 3 times as fast as others here."),
        ("objects.speed", 1.9, "Moved about twice as fast as others here."),
        ("objects.speed", 1.1, "Moved faster than others here."),
        ("objects.speed", 0.48, "Moved at about half the usual speed here."),
        ("objects.speed", 0.01, "Moved far more slowly than others here."),
        ("objects.size", 1.6, "About 1.5 times the size of others here."),
        ("objects.size", 40, "Far larger than others here."),
        ("stays.stopped", 45, "Stayed in one place for 45 seconds."),
        ("stays.stopped", 290, "Stayed in one place for 5 minutes."),
    ],
)
def test_a_figure_is_rounded_and_an_extreme_one_is_told_in_words(kind, ratio, sentence):
    assert told(Reason(kind, 2, math.log(ratio), 0, 20)) == (sentence,)


def test_a_comparison_with_hardly_anyone_is_not_told():
    fast = Reason("objects.speed", 3, 1, 0, 1)
    alone = Reason("objects.scarcity", 1.5, 0, 0, 1)
    assert told(fast, alone) == ("A visitor, where only one other has come.",)


def test_the_strongest_reason_comes_first_and_a_slight_one_is_left_out():
    fast = Reason("objects.speed", 1.2, math.log(2), 0, 20)
    wrong_way = Reason("objects.heading", 2, math.pi, 0, 20)
    larger = Reason("objects.size", 0.5, 0.3, 0, 20)
    assert told(fast, larger, wrong_way) == (
        "Moved left, where others move right.",
        "Moved about twice as fast as others here.",
    )


def test_a_stay_is_told_at_its_longest_though_its_score_has_fallen_since():
    early = Reason("stays.stopped", 2.0, math.log(20), 1, 5, since=0)
    late = Reason("stays.stopped", 1.6, math.log(60), 2, 9, since=0)
    assert sentences({"stays.stopped": [early, late]}) == ("Stayed in one place for 60 seconds.",)
