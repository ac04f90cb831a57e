"""Proposes points, with Optuna. The same seed and history give the same proposal."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np
import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from tectum.tuning.space import Axis, Point, Space


def spread_evenly(space: Space, count: int, seed: int) -> list[Point]:
    """The first points of a scrambled Sobol sequence. No score has any part in them."""
    ranges = {key: _range(axis) for key, axis in space.axes.items()}
    points: list[Point] = []
    with _quiet():
        sampler = optuna.samplers.QMCSampler(scramble=True, seed=_seed(seed))
        study = optuna.create_study(sampler=sampler)
        for _ in range(count):
            trial = study.ask(ranges)
            study.tell(trial, 0)
            points.append(trial.params)
    return points


def propose(
    space: Space, history: Iterable[tuple[Point, float]], seed: int, numbers: Iterable[int]
) -> list[Point]:
    """A point for each trial number, by a Parzen estimator (TPE) of points and their losses."""
    distributions = {
        key: CategoricalDistribution(range(len(axis.choices))) if axis.choices else _range(axis)
        for key, axis in space.axes.items()
    }
    with _quiet():
        study = optuna.create_study()
        study.add_trials(
            optuna.trial.create_trial(params=dict(point), distributions=distributions, value=loss)
            for point, loss in history
        )
        points: list[Point] = []
        for number in numbers:
            # The earlier points of this round count as bad for now, so the next goes elsewhere.
            study.sampler = optuna.samplers.TPESampler(
                seed=_seed(seed, number), multivariate=True, constant_liar=True
            )
            points.append(study.ask(distributions).params)
    return points


def _range(axis: Axis) -> BaseDistribution:
    if axis.whole:
        return IntDistribution(int(axis.low), int(axis.high), log=axis.log)
    return FloatDistribution(axis.low, axis.high, log=axis.log)


def _seed(*numbers: int) -> int:
    return int(np.random.SeedSequence(numbers).generate_state(1)[0])


@contextmanager
def _quiet() -> Iterator[None]:
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        with warnings.catch_warnings(
            action="ignore", category=optuna.exceptions.ExperimentalWarning
        ):
            yield
    finally:
        optuna.logging.set_verbosity(verbosity)
