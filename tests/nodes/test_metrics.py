from types import SimpleNamespace

import motmetrics
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, stats
from sklearn import metrics

from tectum import Clock, Event, Tracks, Truth
from tectum.nodes.metric.anomalies import EventOverlap, Frames
from tectum.nodes.metric.fixations import density, fixations, information_gain
from tectum.nodes.metric.masks import Change, average_precision, objects
from tectum.nodes.metric.scanpaths import string_edit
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


@given(seeds)
def test_information_gain_is_a_ratio_of_log_likelihoods(seed):
    random = np.random.default_rng(seed)
    saliency = random.random((30, 40), np.float32) + 0.01
    points = random.random((25, 2))
    centres = np.dstack(np.mgrid[:30, :40]) + 0.5
    baseline = stats.multivariate_normal([15, 20], [7.5**2, 10**2]).pdf(centres)
    fixated = [int(y * 30) * 40 + int(x * 40) for x, y in points]
    own, theirs = (
        metrics.log_loss(fixated, [p.ravel() / p.sum()] * 25, labels=range(1200))
        for p in (saliency.astype(float), baseline)
    )
    gain = information_gain(saliency, Truth(fixations=points))
    assert gain.value == pytest.approx((theirs - own) / np.log(2), abs=1e-5)
    assert information_gain(baseline.astype("f"), Truth(fixations=points)).value == pytest.approx(
        0, abs=1e-5
    )


def edits(a, b):
    if not a or not b:
        return len(a) + len(b)
    return min(edits(a[1:], b) + 1, edits(a, b[1:]) + 1, edits(a[1:], b[1:]) + (a[0] != b[0]))


@given(seeds)
def test_string_edit_matches_the_literal_recursion(seed):
    random = np.random.default_rng(seed)
    saliency = random.random((30, 40), np.float32)
    left, own = saliency.copy(), []
    for _ in range(5):
        y, x = np.unravel_index(left.argmax(), left.shape)
        own.append((x // 8, y // 6))
        left[np.hypot(*(np.mgrid[:30, :40] - [[[y]], [[x]]])) <= 0.08 * 40] = 0
    paths = tuple(random.random((length, 2)) for length in (1, 3, 5, 5))
    paths += ((np.array(own[1:]) + 0.5) / 5,)
    strings = [[(int(5 * x), int(5 * y)) for x, y in path] for path in paths]
    expected = np.mean([1 - edits(own[: len(s)], s) / len(s) for s in strings])
    assert string_edit(saliency, Truth(scanpaths=paths)).value == pytest.approx(expected)
    assert string_edit(0 * saliency, Truth(scanpaths=paths)).value == 0


@given(seeds)
def test_average_precision_matches_scikit_learn_and_its_definition(seed):
    random = np.random.default_rng(seed)
    saliency = random.random((12, 16), np.float32).round(1)
    target = random.random((12, 16)) < saliency
    found = average_precision(saliency, Truth(mask=target)).value
    assert found == pytest.approx(metrics.average_precision_score(target.ravel(), saliency.ravel()))
    assert found == pytest.approx(np.mean([target[saliency >= v].mean() for v in saliency[target]]))


@pytest.mark.parametrize("metric", [information_gain, string_edit, average_precision])
def test_a_metric_that_does_not_apply_never_reads_the_map(metric):
    for truth in (Truth(), Truth(abnormal=True, mask=np.ones((2, 2), bool))):
        assert not len(metric(SimpleNamespace(shape=(2, 2)), truth).rows)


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
    auc, eer, precision = values(node.end_input())
    false, true, _ = metrics.roc_curve(labels, scores)
    assert precision == pytest.approx(metrics.average_precision_score(labels, scores))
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
