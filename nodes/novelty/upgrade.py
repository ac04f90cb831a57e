"""Converts the memory that `novelty` kept in 0.1.0: Gaussians and passes for each tile."""

from collections.abc import Mapping
from typing import Any

import cv2
import numpy as np

from tectum import Feature, StoredMemory
from tectum.nodes.features import motion, objects
from tectum.nodes.normality.grid import ALL_FOLDS, CELLS, FOLDS, SIDE, Sums
from tectum.nodes.normality.model import array_name
from tectum.nodes.normality.traffic import FIRST_ID

#: An old tile has (weight, sum, sum of squares) of each of five features, then passes by heading.
SPEED, _BULK, SIZE, RED, BLUE = range(5)
TURNS, PASSES = slice(15, 23), 24
#: For each column of today: the old feature, and the mean and deviation of their difference, as
#: measured on footage that both models learned. Pace and lingering start unknown.
SOURCES = {
    "objects": {
        "speed": (SPEED, 0.3, 0.1),
        "size": (SIZE, 0.25, 0.45),
        "red": (RED, 0.0, 0.0),
        "blue": (BLUE, 0.0, 0.0),
    },
    "motion": {"speed": (SPEED, -0.23, 0.0)},
}
#: The models of today that an old memory has nothing for.
UNTAUGHT = ("normality.hours", "normality.turnover")
TILE_PASSES = 8.0  # the weight that the motion table gives a cell for one pass
VISITS = 3.0  # visits in all, for each pass of the busiest tile


def upgraded(stored: StoredMemory, wanted: Mapping[str, str]) -> StoredMemory | None:
    paths = {kind: path for path, kind in stored.nodes.items()}
    heirs = [path for path, kind in wanted.items() if kind not in UNTAUGHT]
    if "novelty.customs" not in paths or [wanted[path] for path in heirs] != ["normality.gaussian"]:
        return None
    tallies = stored.arrays.get(paths["novelty.customs"], {}).get("tallies")
    pools = stored.arrays.get(paths.get("novelty.pools", ""), {})
    arrays = (
        {} if tallies is None else _converted(tallies) | {"seconds": pools.get("now", np.zeros(1))}
    )
    return StoredMemory(dict(wanted), {path: arrays if path in heirs else {} for path in wanted})


def _converted(tallies: Sums) -> dict[str, Any]:
    planes = [cv2.resize(p, (SIDE, SIDE), interpolation=cv2.INTER_AREA) for p in tallies.T]
    cells = np.array(planes, np.float64).T.reshape(CELLS, -1)
    turns = cells[:, TURNS]
    aimless = (cells[:, PASSES] - turns.sum(axis=1)).clip(0)  # headings were counted only under way
    passes = turns + aimless[:, None] / turns.shape[1]
    first = np.zeros((CELLS, 3))
    first[cells[:, PASSES] > 0, FIRST_ID] = -1  # someone who is no longer known
    return {
        array_name("objects", objects.COLUMNS): _moments(cells, "objects", objects.COLUMNS),
        array_name("motion", motion.COLUMNS): TILE_PASSES
        * _moments(cells, "motion", motion.COLUMNS),
        "objects.passes": _in_folds(passes),
        "objects.first": first,
        "visits": _shared(np.array(VISITS * tallies[..., PASSES].max())),
    }


def _moments(cells: Sums, table: str, columns: tuple[Feature, ...]) -> Sums:
    moments = np.zeros((CELLS, len(columns), 3))
    for k, column in enumerate(columns):
        if column.name in SOURCES[table]:
            feature, shift, deviation = SOURCES[table][column.name]
            weight, total, squares = cells[:, 3 * feature : 3 * feature + 3].T
            squares = squares + 2 * shift * total + (shift**2 + deviation**2) * weight
            moments[:, k] = np.c_[weight, total + shift * weight, squares]
    return _in_folds(moments.reshape(CELLS, -1))


def _in_folds(cells: Sums) -> Sums:
    """With the scene's sums after the cells'."""
    return _shared(np.r_[cells, cells.sum(axis=0, keepdims=True)])


def _shared(sums: Sums) -> Sums:
    """An equal part in each fold of visitors."""
    folds = np.zeros((ALL_FOLDS, *sums.shape))
    folds[:FOLDS] = sums / FOLDS
    return folds
