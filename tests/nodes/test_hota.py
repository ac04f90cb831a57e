from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tectum import Tracks, Truth
from tectum.nodes.metric.hota import Hota
from tectum.nodes.metric.tracking import overlaps_of

#: HOTA, DetA and AssA of TrackEval 1.3.0's `combine_sequences`, for the sequences of these seeds.
#: It is no dependency, since it installs a second OpenCV over ours.
TRACKEVAL = {
    (0,): [0.250214715, 0.241887442, 0.2659716],
    (1, 2): [0.217712481, 0.265559738, 0.181119648],
    (3, 4, 5, 6): [0.282447272, 0.282054829, 0.286824008],
}


def sequence(seed):
    random = np.random.default_rng(seed)
    for _ in range(10 + seed % 7):
        sides = []
        for _ in range(2):
            ids = random.permutation(4)[: random.integers(0, 5)]
            left = 0.1 * ids + random.normal(0, 0.04, len(ids))
            boxes = np.array([[x, 0, x + 0.2, 1] for x in left]).reshape(-1, 4)
            sides.append(Tracks(ids + 1, boxes, boxes[:, :2] * 0))
        yield sides


def pooled(seeds):
    parts = []
    for seed in seeds:
        node = Hota()
        for true, found in sequence(seed):
            node(found, Truth(tracks=true))
        parts.append(node.end_input())
    return [
        scores[0].measure(np.concatenate([score.rows for score in scores]), np.ones(len(seeds)))
        for scores in zip(*parts, strict=True)
    ]


def literal(frames):
    """The paper's equations, with every assignment tried."""
    true = Counter(i for sides in frames for i in sides[0].ids)
    found = Counter(i for sides in frames for i in sides[1].ids)
    together = Counter()
    for a, b in frames:
        iou = overlaps_of(a, b)
        for i, j in np.argwhere(iou):
            together[a.ids[i], b.ids[j]] += iou[i, j] / (iou[i].sum() + iou[:, j].sum() - iou[i, j])

    def jaccard(counts, pair):
        return counts[pair] / (true[pair[0]] + found[pair[1]] - counts[pair])

    matches = []
    for a, b in frames:
        iou = overlaps_of(a, b)
        options = [
            [((a.ids[i], b.ids[j]), iou[i, j]) for i, j in enumerate(order[: len(a)]) if j < len(b)]
            for order in permutations(range(4))
        ]
        matches += max(options, key=lambda own: sum(jaccard(together, p) * fit for p, fit in own))
    scores = []
    for threshold in np.arange(1, 20) / 20:
        pairs = [pair for pair, fit in matches if fit >= threshold]
        det_a = len(pairs) / (true.total() + found.total() - len(pairs))
        ass_a = sum(jaccard(Counter(pairs), pair) for pair in pairs) / max(len(pairs), 1)
        scores.append([(det_a * ass_a) ** 0.5, det_a, ass_a])
    return np.mean(scores, axis=0)


@given(st.integers(0, 10_000))
def test_it_matches_the_literal_equations(seed):
    assert pooled([seed]) == pytest.approx(literal(list(sequence(seed))))


@pytest.mark.parametrize("seeds", TRACKEVAL)
def test_sequences_are_pooled_as_trackeval_pools_them(seeds):
    assert pooled(seeds) == pytest.approx(TRACKEVAL[seeds], abs=1e-8)


def test_finding_nothing_scores_0_and_no_truth_gives_no_score():
    node = Hota()
    nobody = Tracks(np.zeros(0, int), np.zeros((0, 4)), np.zeros((0, 2)))
    node(nobody, Truth())
    assert not any(len(score.rows) for score in node.end_input())
    for true, _ in sequence(1):
        node(nobody, Truth(tracks=true))
    assert [score.value for score in node.end_input()] == [0, 0, 0]
