"""`scores.combine` against the literal form of its equation."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tectum import Clock, Feature, Features, Scores, UsageError
from tectum.nodes.scores.combine import FASTEST_RISE, OTHER, POWER, RULES, SLOWER, Combine

TABLES = {
    "objects": ("speed", "size", "place", "scarcity"),
    "motion": ("speed", "lingering"),
    "plugin": ("anything",),
}
DT = 0.1


def table(name, ids, deviations, confidence=1.0):
    deviations = np.array(deviations, np.float32)
    columns = tuple(Feature(column, 0.1) for column in TABLES[name])
    ones = np.ones(len(ids), np.float32)
    boxes = np.outer(np.arange(len(ids)) + 1, [0.01, 0.01, 0.1, 0.1]).astype(np.float32)
    confidence = (confidence * ones).astype(np.float32)
    rows = Features(name, columns, deviations, boxes, np.array(ids, np.int64), ones, confidence)
    return Scores(rows, TABLES[name], deviations, 0 * deviations, 0 * deviations + 9)


def random_table(name, random):
    count = random.integers(0, 6)
    deviations = random.normal(1, 4, (count, len(TABLES[name])))
    return table(name, random.integers(0, 3, count), deviations, random.uniform(0.3, 1, count))


def worst_row(scores, identity, rules):
    """(weighted deviation, whether it is below the usual) for each column."""
    rows = [[(0.0, False)] * len(rules)]
    for row in np.flatnonzero(scores.features.ids == identity):
        deviations = (scores.deviations[row] * scores.features.confidence[row]).tolist()
        rows.append(
            [
                (max(0, abs(z) - rule.slack) * (rule.above if z > 0 else rule.below), z < 0)
                for z, rule in zip(deviations, rules, strict=True)
            ]
        )
    return max(rows, key=lambda parts: sum(part**POWER for part, _ in parts))


def next_level(level, part, below, rule, frame):
    if part <= level or rule.seconds == 0:
        return part
    seconds = rule.seconds * (SLOWER if below else 1)
    rate = max(1 - math.exp(-DT / seconds), 1 / max(frame, 1))
    return level + min(rate * (part - level), FASTEST_RISE)


@given(st.integers(0, 10_000))
def test_a_score_is_the_norm_of_the_running_averages_of_the_worst_rows(seed):
    random = np.random.default_rng(seed)
    combine = Combine()
    levels = {}
    for frame in range(20):
        tables = {name: random_table(name, random) for name in TABLES}
        surprise = combine(tables, Clock(frame, frame * DT, DT))
        present = {int(i) for scores in tables.values() for i in scores.features.ids}
        assert surprise.ids.tolist() == sorted(present)
        for identity, score in zip(sorted(present), surprise.scores, strict=True):
            own = levels.setdefault(identity, {})
            for name, scores in tables.items():
                kinds = [f"{name}.{column}" for column in scores.names]
                rules = [RULES.get(kind, OTHER) for kind in kinds]
                parts = worst_row(scores, identity, rules)
                for kind, rule, part in zip(kinds, rules, parts, strict=True):
                    own[kind] = next_level(own.get(kind, 0), *part, rule, frame)
            capped = [min(level, RULES.get(kind, OTHER).most) for kind, level in own.items()]
            adding = [
                part for kind, part in zip(own, capped, strict=True) if kind != "motion.lingering"
            ]
            assert score == pytest.approx(max(np.linalg.norm(adding, POWER), *capped), abs=1e-4)


def settled(scores, **parameters):
    combine = Combine(**parameters)
    return [combine({"rows": scores}, Clock(i, i * DT, DT)) for i in range(80)][-1]


def test_reasons_come_strongest_first_with_the_box_of_the_worst_row():
    scores = table("objects", [1, 1, 2], [[2, 0, 0, 0], [4, 7.2, 0, 0.1], [1.5, 0, 0, 0]])
    surprise = settled(scores)
    odd, usual = surprise.reasons
    assert [reason.kind for reason in odd] == ["objects.size", "objects.speed"]
    assert [reason.value for reason in odd] == pytest.approx([7.2, 4])
    assert usual == ()
    assert np.array_equal(surprise.boxes, scores.features.boxes[1:])


def test_weights_replace_those_of_a_score():
    scores = table("plugin", [1, 2], [[-3], [3]])
    surprise = settled(scores, weights={"plugin.anything": (0, 0.5)})
    assert surprise.scores == pytest.approx([0, 1.5], abs=1e-3)


def test_a_weight_for_no_score_is_refused_with_the_names_that_there_are():
    with pytest.raises(UsageError, match=r'no score "plugin\.typo".*plugin\.anything'):
        settled(table("plugin", [1], [[0]]), weights={"plugin.typo": (1, 1)})
