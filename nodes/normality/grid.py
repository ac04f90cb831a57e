"""Sums for each cell of the frame, kept in folds so that a visitor can be left out of them."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from tectum import Floats, kernel

#: (ALL_FOLDS, CELLS + 1, ...): a fold's sums for each cell, and last for the whole scene.
Sums = NDArray[np.float64]

SIDE = 32  # cells along each side of the frame
CELLS = SIDE * SIDE
#: A visitor teaches the fold of its id, and is judged by the others, as in cross-validation.
FOLDS = 8
#: Motion that belongs to no visitor has one more. In a crowd that is most of it, and it makes no
#: event, so it is judged by all the folds.
ALL_FOLDS = FOLDS + 1
#: An id's remainder by this is the same in every input that has its recording.
ID_PERIOD = 8 * FOLDS


@kernel
def fold_of(identity: int) -> int:
    return identity % FOLDS if identity else FOLDS


@kernel
def folds_of(ids: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.array([fold_of(identity) for identity in ids], np.int64)


@kernel
def _cell(fraction: float) -> int:
    return min(SIDE - 1, max(0, int(fraction * SIDE)))


@kernel
def slots_of(ids: NDArray[np.int64], boxes: Floats) -> NDArray[np.int64]:
    """For each row: its fold and the cell at its centre, as an index into (ALL_FOLDS x CELLS)."""
    slots = np.empty(len(ids), np.int64)
    for n in range(len(ids)):
        row = _cell((boxes[n, 1] + boxes[n, 3]) / 2)
        column = _cell((boxes[n, 0] + boxes[n, 2]) / 2)
        slots[n] = fold_of(ids[n]) * CELLS + row * SIDE + column
    return slots


@kernel
def cells_under(box: Floats) -> tuple[int, int, int, int]:
    """The first and last column and row whose centres the box covers, or else its own centre's."""
    half = 0.5 / SIDE
    x = (box[0] + box[2]) / 2
    y = (box[1] + box[3]) / 2
    left, right = _cell(min(x, box[0] + half)), _cell(max(x, box[2] - half))
    return left, _cell(min(y, box[1] + half)), right, _cell(max(y, box[3] - half))


@kernel
def deposit(
    sums: Sums, ids: NDArray[np.int64], boxes: Floats, weights: Floats, terms: Floats
) -> None:
    """Add each row's weighted terms to the cells under its box, and once to the scene."""
    for n in range(len(ids)):
        if weights[n] == 0:
            continue
        fold = sums[fold_of(ids[n])]
        left, top, right, bottom = cells_under(boxes[n])
        for k in range(terms.shape[1]):
            term = weights[n] * terms[n, k]
            if term != 0:
                fold[CELLS, k] += term
                for row in range(top, bottom + 1):
                    for column in range(left, right + 1):
                        fold[row * SIDE + column, k] += term


def of_others(sums: Sums) -> Sums:
    """For each fold, the sums of all the others, with those of visitors scaled up to the whole."""
    visitors = sums[:FOLDS].sum(axis=0)
    others = np.empty_like(sums)
    others[:FOLDS] = (visitors - sums[:FOLDS]) * (FOLDS / (FOLDS - 1)) + sums[FOLDS]
    others[FOLDS] = visitors + sums[FOLDS]
    return others


def blurred(sums: Sums, across: float, down: float) -> Sums:
    """The cells' sums, (folds, CELLS, terms), under a Gaussian with these deviations in cells."""
    rows = _gaussian(down) @ sums[:, :CELLS].reshape(ALL_FOLDS, SIDE, -1)
    cells = _gaussian(across) @ rows.reshape(ALL_FOLDS * SIDE, SIDE, -1)
    return np.asarray(cells.reshape(ALL_FOLDS, CELLS, -1))


@cache
def _gaussian(deviation: float) -> Sums:
    """The blur along one side, as a matrix whose rows add up to 1."""
    places = np.arange(SIDE)
    weights = np.exp(-0.5 * ((places[:, None] - places) / deviation) ** 2)
    weights[weights < 1e-6] = 0
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
