import motmetrics
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, stats
from sklearn import metrics

from tectum import Clock, Event, Tracks, Truth
from tectum.nodes.metric.anomalies import EventOverlap, Frames
from tectum.nodes.metric.fixations import density, fixations
from tectum.nodes.metric.masks import Change, objects
from tectum.nodes.metric.tracking import Tracking

seeds = st.integers(0, 10_000)


def values(scores):
    return [score.value for score in scores]


@given(seeds)
def test_fixation_metrics_match_scikit_learn_and_scipy(seed):
    random = np.random.default_rng(seed)
    saliency = random.random((30, 40), np.float32).round(2)
    points, others = random.random((25, 2)), random.random((90, 2))
    rows, columns = (points * (40, 30)).astype(int).T[::-1]
    hits, misses = saliency[rows, columns], saliency[*(others * (40, 30)).astype(int).T[::-1]]
    unfixated = np.ones((30, 40), bool)
    unfixated[rows, columns] = False
    levels = [np.inf, *sorted(hits, reverse=True), -1]
    false, true = (
        [(part >= level).mean() for level in levels] for part in (saliency[unfixated], hits)
    )
    assert values(fixations(saliency, Truth(fixations=points, others=others))) == pytest.approx(
        [
            metrics.auc(false, true),
            metrics.roc_auc_score([1] * 25 + [0] * 90, np.r_[hits, misses]),
            stats.zscore(saliency, axis=None)[rows, columns].mean(),
        ],
        abs=1e-5,
    )


@given(seeds)
def test_density_metrics_match_scipy(seed):
    saliency, target = np.random.default_rng(seed).random((2, 30, 40), np.float32) + 0.01
    p, q = saliency.ravel() / saliency.sum(), target.ravel() / target.sum()
    expected = [stats.pearsonr(p, q)[0], 1 - np.abs(p - q).sum() / 2, stats.entropy(q, p)]
    assert values(density(saliency, Truth(density=target))) == pytest.approx(expected, abs=1e-4)


def test_fixations_are_smoothed_by_three_percent_of_the_longest_side():
    dots = np.zeros((150, 200))
    dots[40, 60] = 1
    literal = ndimage.gaussian_filter(dots, 6, mode="constant")
    found = Truth(fixations=np.array([[60.5 / 200, 40.5 / 150]])).attention(dots.shape)
    assert found == pytest.approx(literal / literal.max(), abs=1e-3)


def test_an_empty_map_scores_chance():
    truth = Truth(fixations=np.array([[0.5, 0.5]]), others=np.array([[0.1, 0.1]]))
    assert values(fixations(np.zeros((9, 9), "f"), truth)) == [0.5, 0.5, 0]


def test_object_metrics_on_a_worked_case():
    saliency, target = np.zeros((20, 20), "f"), np.zeros((20, 20), bool)
    saliency[2, 2], saliency[10:14, 10:14], target[10:14, 10:18] = 1, 0.5, True
    f = metrics.fbeta_score(target.ravel(), saliency.ravel() > 0, beta=0.3**0.5)
    assert values(objects(saliency, Truth(mask=target))) == pytest.approx(
        [f, (1 + 8 + 16) / 400, 2]
    )


@given(seeds)
def test_change_metrics_match_scikit_learn_on_the_scored_pixels(seed):
    found, true, scored = np.random.default_rng(seed).random((3, 4, 9, 9)) < 0.6
    node = Change()
    for frame in zip(found, true & scored, scored, strict=True):
        node(frame[0], Truth(mask=frame[1], scored=frame[2]))
    p, r, f, _ = metrics.precision_recall_fscore_support(
        true[scored], found[scored], average="binary"
    )
    assert values(node.end_input()) == pytest.approx([f, p, r])


@given(seeds)
def test_tracking_metrics_match_motmetrics(seed):
    random, node, theirs = np.random.default_rng(seed), Tracking(), motmetrics.MOTAccumulator(True)
    for _ in range(20):
        sides = []
        for first in (1, 11):
            ids, left = (
                first + random.permutation(5)[: random.integers(1, 5)],
                random.random(5) * 0.3,
            )
            boxes = np.array([[x, 0, x + 0.2, 1] for x in left[: len(ids)]])
            sides.append(Tracks(ids, boxes, boxes[:, :2] * 0))
        true, found = sides
        node(found, Truth(tracks=true))
        gaps = np.abs(true.boxes[:, :1] - found.boxes[:, 0]).clip(max=0.2)
        distance = 1 - (0.2 - gaps) / (0.2 + gaps)
        theirs.update(true.ids, found.ids, np.where(distance > 0.5, np.nan, distance))
    expected = motmetrics.metrics.create().compute(theirs, metrics=["mota", "idf1"]).iloc[0]
    assert values(node.end_input()) == pytest.approx(expected.tolist())


@given(seeds)
def test_frame_metrics_match_scikit_learn(seed):
    random, node = np.random.default_rng(seed), Frames()
    labels = np.arange(200) % 3 == 0
    scores = (random.normal(size=200) + labels).round(1)
    for score, label in zip(scores, labels, strict=True):
        node(score, Truth(abnormal=label))
    auc, eer = values(node.end_input())
    false, true, _ = metrics.roc_curve(labels, scores)
    assert auc == pytest.approx(metrics.roc_auc_score(labels, scores))
    assert (
        np.interp(eer - 1e-9, false, true) - 1e-6
        <= 1 - eer
        <= np.interp(eer + 1e-9, false, true) + 1e-6
    )


def test_event_metrics_on_a_worked_case():
    node, events = (
        EventOverlap(),
        [Event(a, b, 1, (0, 0, 1, 1), ()) for a, b in [(0, 2), (3, 3), (5, 6)]],
    )
    for time in range(10):
        node(events * (time == 9), Truth(abnormal=time in (2, 3, 8)), Clock(time, time, 1))
    assert values(node.end_input()) == pytest.approx([1 / 2, 2 / 3])
