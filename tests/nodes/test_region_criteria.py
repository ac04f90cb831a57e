from collections import defaultdict
from itertools import pairwise, repeat

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import tectum
from tectum import Clock, Event, Tracks, Truth
from tectum.nodes.metric.regions import RegionCriteria
from tectum.truth.answers import Ranges

SHAPE = 16, 20
seeds = st.integers(0, 10_000)


def painted(box):
    mask = np.zeros(SHAPE, bool)
    mask[box[1] : box[3], box[0] : box[2]] = True
    return mask


def fractions(box):
    return tuple(np.divide(box, SHAPE[::-1] * 2))


def true_boxes(frames):
    """Two tracks that never touch. The second is there only for a while."""
    for n in range(frames):
        yield {1: (n, 1, n + 5, 6)} | ({2: (12, 9, 17, 15)} if 2 <= n < 6 else {})


def as_truth(boxes, form):
    if form == "mask":
        return Truth(abnormal=True, mask=np.any([painted(box) for box in boxes.values()], axis=0))
    edges = np.array([fractions(box) for box in boxes.values()])
    return Truth(abnormal=True, tracks=Tracks(np.array(list(boxes)), edges, edges[:, :2] * 0))


def literal(clips, thresholds):
    """A clip lists each frame's true boxes, and a function from a threshold to detected masks."""
    curves = [[(0, 0)], [(0, 0)]]
    for threshold in thresholds:
        false, tracks = 0, defaultdict(list)
        for number, clip in enumerate(clips):
            for boxes, detect in clip:
                true = [painted(box) for box in boxes.values()]
                hits = [
                    [(d & t).sum() / (d | t).sum() >= 0.1 for t in true] for d in detect(threshold)
                ]
                false += sum(not any(row) for row in hits)
                for column, track in enumerate(boxes):
                    tracks[number, track].append(any(row[column] for row in hits))
        rate = false / sum(map(len, clips))
        curves[0].append((rate, np.concatenate(list(tracks.values())).mean()))
        curves[1].append((rate, np.mean([np.mean(own) >= 0.1 for own in tracks.values()])))
    return [area(sorted(curve)) for curve in curves]


def area(points):
    best = [(x, max(y for _, y in points[: n + 1])) for n, (x, _) in enumerate(points)]
    total = 0
    for (x0, y0), (x1, y1) in pairwise([*best, (max(1, best[-1][0]), best[-1][1])]):
        if x0 < min(x1, 1):
            width = min(x1, 1) - x0
            total += width * (y0 + (y1 - y0) * width / (x1 - x0) / 2)
    return total


def pooled(parts):
    stacks = [np.concatenate([score.rows for score in own]) for own in zip(*parts, strict=True)]
    return [parts[0][0].measure(rows, np.ones(len(rows))) for rows in stacks]


def components(levels):
    def detect(threshold):
        labels, count = ndimage.label(levels >= threshold, np.ones((3, 3)))
        return [labels == n for n in range(1, count + 1)]

    return detect


@given(seeds, st.sampled_from(["mask", "tracks"]))
def test_a_maps_scores_match_labelling_it_at_each_threshold(seed, form):
    random, clips, parts = np.random.default_rng(seed), [], []
    for frames in (12, 4):
        node = RegionCriteria()
        clips.append([])
        for n, boxes in enumerate(true_boxes(frames)):
            noise = ndimage.gaussian_filter(random.normal(size=SHAPE), 1.5)
            levels = 15 * (30 * noise + 4 * painted(boxes[1])).clip(0, 17).round()
            node((levels / 255).astype("f"), None, as_truth(boxes, form), Clock(n, n, 1))
            clips[-1].append((boxes, components(levels)))
        parts.append(node.end_input())
    assert pooled(parts) == pytest.approx(literal(clips, range(15, 256, 15)))


@given(seeds, st.sampled_from(["mask", "tracks"]))
def test_events_scores_match_counting_their_boxes(seed, form):
    random, events, shown = np.random.default_rng(seed), [], defaultdict(list)
    for _ in range(7):
        start, length, x, y, score = random.integers([0, 0, 0, 0, 1], [8, 5, 10, 10, 5])
        boxes = [(x + n, y, x + n + 4, y + 5) for n in range(length + 1)]
        path = ((start, fractions(boxes[0])), (start + length, fractions(boxes[-1])))
        events.append(Event(start, start + length, score, (0, 0, 1, 1), (), path=path))
        for n, box in enumerate(boxes):
            shown[start + n].append((score, painted(box)))
    node, clip = RegionCriteria(overlap=0.1 - 1e-9), []
    for n, boxes in enumerate(true_boxes(12)):
        node(None, events * (n == 11), as_truth(boxes, form), Clock(n, n, 1))
        clip.append((boxes, lambda least, n=n: [mask for s, mask in shown[n] if s >= least]))
    assert pooled([node.end_input()]) == pytest.approx(literal([clip], range(1, 5)))


@pytest.mark.parametrize("form", ["mask", "tracks"])
def test_the_truth_itself_scores_1_at_any_size_and_no_events_score_0(form):
    perfect, silent = RegionCriteria(side=40), RegionCriteria()
    for n, boxes in enumerate(true_boxes(8)):
        values = np.kron(as_truth(boxes, "mask").mask, np.ones((7, 7), "f"))
        perfect(values, None, as_truth(boxes, form), Clock(n, n, 1))
        silent(None, (), as_truth(boxes, form), Clock(n, n, 1))
    assert pooled([perfect.end_input()]) == [1, 1]
    assert pooled([silent.end_input()]) == [0, 0]


def test_without_regions_in_the_truth_there_is_no_score():
    node = RegionCriteria()
    node(object(), None, Truth(abnormal=True), Clock(0, 0, 1))
    node(object(), None, Truth(mask=np.ones((2, 2), bool)), Clock(1, 1, 1))
    assert not any(len(score.rows) for score in node.end_input())


def test_compare_scores_a_graph_with_a_map_and_one_with_only_events(clip, write, monkeypatch):
    def lower_half(self, footage):
        mask = np.zeros(footage.size[::-1], bool)
        mask[len(mask) // 2 :] = True
        return repeat(Truth(abnormal=True, mask=mask))

    monkeypatch.setattr(Ranges, "__call__", lower_half)
    truth = write("labels.csv", "clip,first_frame,last_frame\nclip,8,42")
    rows = tectum.compare("novelty", clip, against="video-saliency", truth=truth)
    scored = {row["variant"] for row in rows if row["metric"] == "rbdc" and 0 <= row["mean"] <= 1}
    assert scored == {"novelty", "video-saliency"}
