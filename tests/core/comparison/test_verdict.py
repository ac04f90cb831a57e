import math
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from tectum import Score
from tectum.comparison import statistics
from tectum.comparison.ranking import Ranking
from tectum.comparison.sheet import Sheet
from tectum.comparison.statistics import paired_tests, standings
from tectum.comparison.trial import Result
from tectum.comparison.variants import Variant
from tectum.nodes.metric.ratios import ratio
from tectum.runner.record import Record

TRIALS = 1000
NOISE = {
    "normal": lambda random, shape: random.normal(size=shape),
    "skewed": lambda random, shape: random.lognormal(size=shape),
    "hit or miss": lambda random, shape: 1.0 * (random.random(shape) < 0.5),
}


def pairs_of(columns):
    pairs = list(combinations(range(len(columns)), 2))
    return paired_tests(dict(enumerate(columns.mean(axis=1))), dict(enumerate(columns)), pairs)


@pytest.mark.parametrize("noise", NOISE)
@pytest.mark.parametrize("variants", [2, 7])
@pytest.mark.parametrize("inputs", [2, 6, 24, 200])
def test_noise_is_called_a_lead_in_at_most_7_percent_of_trials(inputs, variants, noise):
    samples = NOISE[noise](np.random.default_rng(0), (TRIALS, variants, inputs))
    false = [not all(gap.is_tie for gap in pairs_of(sample).values()) for sample in samples]
    assert np.mean(false) <= 0.07


def test_a_pooled_metric_holds_the_level_too(monkeypatch):
    monkeypatch.setattr(statistics, "ROUNDS", 1)
    random, false = np.random.default_rng(0), 0
    for _ in range(400):
        wholes, chances = random.integers(1, 200, 24), random.beta(2, 2, (2, 24))
        scores = [list(map(ratio, random.binomial(wholes, own), wholes)) for own in chances]
        false += not any(s.tied for s in standings(dict(enumerate(scores)), 0).values())
    assert false / 400 <= 0.07


def test_a_lead_of_half_a_deviation_is_found_with_50_inputs():
    differences = np.random.default_rng(0).normal(0.5, 1, (TRIALS, 50))
    assert np.mean([not pairs_of(np.array([0 * d, d]))[0, 1].is_tie for d in differences]) > 0.9


def test_for_a_mean_it_is_the_paired_t_test_with_holms_correction():
    columns = np.random.default_rng(1).normal([[0.6], [0.3], [0]], 1, (3, 40))
    ranked = standings({v: list(map(Score.of, own)) for v, own in enumerate(columns)}, 0)
    literal = {(a, b): stats.ttest_rel(columns[b], columns[a]) for a, b in combinations(ranked, 2)}
    highest = 0
    for place, (a, b) in enumerate(sorted(literal, key=lambda pair: literal[pair].pvalue)):
        highest = min(1, max(highest, (3 - place) * literal[a, b].pvalue))
        found = ranked[b].differences[a]
        assert found.p == pytest.approx(highest)
        assert (found.low, found.high) == pytest.approx(tuple(literal[a, b].confidence_interval()))
    assert ranked[0].high - ranked[0].low == pytest.approx(
        3.92 * columns[0].std() / 40**0.5, rel=0.1
    )


def ranking(count, lower=False, **columns):
    variants = [Variant(n, None, i, baseline=n == "centre") for i, n in enumerate(columns)]
    sheet = Sheet(count)
    for place in range(count):
        result = Result(Record("", "", "ok"))
        for index, column in enumerate(columns.values()):
            result.scores[index] = {"cc": Score.of(column[place], lower_is_better=lower)}
            result.costs[index] = 10 - index
        sheet.add(place, result)
    return Ranking(variants, sheet, 0)


BASE, JITTER = np.random.default_rng(0).normal(0.5, 0.1, (2, 60))
NOISY = BASE - 0.002 + JITTER - JITTER.mean()


def test_the_verdict_names_the_best_its_lead_and_the_ties():
    score = f"cc ({BASE.mean():.3f})"
    clear = ranking(60, steady=BASE - 0.01, best=BASE)
    assert (
        clear.verdict()
        == f"best is best on {score}, 0.010 ahead of steady. No other is tied with it."
    )
    close = ranking(60, best=BASE, steady=BASE - 0.01, noisy=NOISY)
    assert (
        close.verdict()
        == f"best leads on {score}, 0.002 ahead of noisy, but noisy is tied with it."
    )
    assert close.remarks() == ["The quickest of those is noisy, at 8 ms a frame."]
    assert [row[1].mark for row in close.table().rows] == ["*", "=", ""]


def test_too_few_inputs_are_said_to_be():
    assert ranking(5, a=BASE, b=BASE - 0.3).verdict().startswith("There are too few inputs")
    assert [row[1].mark for row in ranking(5, a=BASE, b=BASE - 0.3).table().rows] == ["*", "?"]
    assert ranking(6, a=BASE, b=BASE - 0.3).verdict().startswith("a is best")


def test_a_baseline_takes_no_part_in_the_ranking():
    found = ranking(60, a=BASE, centre=BASE + 0.1, b=BASE - 0.1)
    assert (
        found.verdict().startswith("a is best") and "No variant beats centre" in found.remarks()[0]
    )
    assert [row[0].value + row[1].mark for row in found.table().rows] == ["a*", "b", "centre"]


def test_lower_is_better_is_ranked_and_shown_so():
    found = ranking(60, lower=True, a=BASE, b=BASE - 0.1)
    assert found.verdict().startswith("b is best") and "lower is better" in found.verdict()
    assert found.table().header[1] == "cc ↓"


def test_a_variant_whose_score_is_undefined_is_never_best_or_tied():
    undefined = [Score(np.ones((1, 1)), lambda *_: math.nan)] * 8
    ranked = standings({0: undefined, 1: list(map(Score.of, range(8)))}, 0)
    assert [(v, s.best, s.tied) for v, s in ranked.items()] == [(1, True, False), (0, False, False)]
