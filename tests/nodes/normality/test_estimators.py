"""The normality models against the literal forms of their equations."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tectum import Clock, Feature, Features, Memory
from tectum.nodes.normality.gaussian import Gaussian
from tectum.nodes.normality.grid import FOLDS, SIDE
from tectum.nodes.normality.histogram import BINS, TAIL, TAIL_DEVIATIONS, Histogram
from tectum.nodes.normality.model import ACROSS, DOWN, PRIOR_WEIGHT, SCENE_WEIGHT, UNSEEN

COLUMNS = (
    Feature("free", resolution=0.1, span=(-4, 4)),
    Feature("expected", resolution=0.3, span=(-4, 4), prior=1.0),
)
CLOCK = Clock(0, 0.0, 0.1)
CENTRES = (np.arange(SIDE) + 0.5) / SIDE
SEEDS = st.integers(0, 10_000)


def random_rows(random, count, ids=None):
    values = random.normal(0, 1, (count, 2)).clip(-3.9, 3.9).astype(np.float32)
    values[random.random(values.shape) < 0.15] = np.nan
    corners = random.uniform(0, 0.7, (count, 2))
    boxes = np.c_[corners, corners + random.uniform(0.04, 0.3, (count, 2))].astype(np.float32)
    ids = random.integers(1, 40, count) if ids is None else np.full(count, ids)
    weights = random.uniform(0.1, 1, count).astype(np.float32)
    return Features("table", COLUMNS, values, boxes, ids, weights, np.ones(count, np.float32))


def judged(model, training, probes):
    memory = Memory()
    learner = model(memory=memory)
    for rows in training:
        learner({"rows": rows}, CLOCK)
    return model(memory=memory.clone(frozen=True))({"rows": probes}, CLOCK)["rows"]


def share_along(low, high, at, deviation):
    """The share of a Gaussian around the cell at `at` that falls on the cells from low to high."""
    bell = np.exp(-0.5 * ((np.arange(SIDE) - int(at * SIDE)) / deviation) ** 2)
    return bell[(low <= CENTRES) & (high >= CENTRES)].sum() / bell.sum()


def weighted_sample(rows, column, identity, box):
    """The values that one row is judged by, their weights, and the weight of those nearby."""
    x, y = np.reshape(box, (2, 2)).mean(axis=0)
    values, near, anywhere = [], [], []
    for value, (x0, y0, x1, y1), other, weight in zip(
        rows.values[:, column], rows.boxes, rows.ids, rows.weights, strict=True
    ):
        if other % FOLDS != identity % FOLDS and not np.isnan(value):
            whole = weight * FOLDS / (FOLDS - 1)
            values.append(value)
            anywhere.append(whole)
            near.append(whole * share_along(x0, x1, x, ACROSS) * share_along(y0, y1, y, DOWN))
    if COLUMNS[column].prior is not None:
        values.append(COLUMNS[column].prior)
        anywhere.append(PRIOR_WEIGHT)
        near.append(0)
    weights = np.array(near) + SCENE_WEIGHT * np.array(anywhere) / max(sum(anywhere), 1)
    return np.array(values, float), weights, sum(near)


def mean_and_spreads(values, weights, _):
    mean = np.average(values, weights=weights)
    spread = np.sqrt(np.average((values - mean) ** 2, weights=weights))
    return mean, spread, spread


def median_and_spreads(values, weights, column):
    centres, width = np.linspace(*column.span, BINS, retstep=True)
    counts = [weights @ (1 - abs(values - centre) / width).clip(0) for centre in centres]
    edges = np.r_[centres - width / 2, centres[-1] + width / 2]
    low, median, high = np.interp(
        [1 - TAIL, 0.5, TAIL], np.r_[0, np.cumsum(counts)] / sum(counts), edges
    )
    return median, (median - low) / TAIL_DEVIATIONS, (high - median) / TAIL_DEVIATIONS


@pytest.mark.parametrize(
    ("model", "literal"), [(Gaussian, mean_and_spreads), (Histogram, median_and_spreads)]
)
@settings(max_examples=5)
@given(seed=SEEDS)
def test_a_row_is_judged_by_the_other_folds_around_its_place(model, literal, seed):
    random = np.random.default_rng(seed)
    rows = random_rows(random, 60)
    probes = random_rows(random, 8)
    scores = judged(model, [rows], probes)
    for n, k in np.ndindex(probes.values.shape):
        column = COLUMNS[k]
        values, weights, evidence = weighted_sample(rows, k, probes.ids[n], probes.boxes[n])
        usual, below, above = literal(values, weights, column)
        gap = np.nan_to_num(probes.values[n, k] - usual)
        trust = np.sqrt(evidence / (evidence + UNSEEN)) if column.prior is None else 1
        deviation = trust * gap / np.hypot(above if gap > 0 else below, column.resolution)
        assert scores.evidence[n, k] == pytest.approx(evidence, abs=1e-4)
        assert scores.usual[n, k] == pytest.approx(usual, abs=1e-3)
        assert scores.deviations[n, k] == pytest.approx(deviation, abs=5e-3)


@pytest.mark.parametrize("model", [Gaussian, Histogram])
def test_a_visitor_is_never_judged_by_its_own_rows(model):
    random = np.random.default_rng(0)
    others = random_rows(random, 60)
    own = random_rows(random, 200, ids=3)
    own.values[:] = 3.5
    stranger = random_rows(random, 20, ids=4)
    for probes, unchanged in ((own, True), (stranger, False)):
        before = judged(model, [others], probes).deviations
        after = judged(model, [others, own], probes).deviations
        assert np.allclose(before, after, atol=1e-4) == unchanged


def test_what_was_learned_fades_by_63_percent_in_the_time_to_forget():
    random = np.random.default_rng(0)
    rows = random_rows(random, 60)
    memory = Memory()
    learner = Gaussian(memory=memory, forget=20)
    learner({"rows": rows}, Clock(0, 0.0, 1.0))
    for second in range(1, 20):
        learner({"rows": rows.select([])}, Clock(second, second, 1.0))
    faded = Gaussian(memory=memory.clone(frozen=True))({"rows": rows}, CLOCK)["rows"]
    assert faded.evidence == pytest.approx(judged(Gaussian, [rows], rows).evidence / np.e, rel=1e-4)
