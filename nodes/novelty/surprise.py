"""How far what passes a tile is from what usually does."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tectum import kernel
from tectum.nodes.novelty.tallies import (
    HEADINGS,
    KNOWN,
    PASSES,
    STOPS,
    TURNS,
    UNDER_WAY,
    Norms,
    heading,
)
from tectum.nodes.novelty.traits import (
    AGE,
    BLUE,
    BULK,
    CRAWL,
    FEATURES,
    RED,
    SIZE,
    SPEED,
    STILL,
    TRAVEL,
    VX,
    VY,
    Table,
    Traits,
)

FAST, SLOW, LARGE, COLOUR, PLACE, DIRECTION, STOP = range(7)
REASONS = 7
#: A score of 1 is this many standard deviations, over all of an object's tiles.
UNIT = 2.15
#: The least standard deviation of each feature.
FLOORS = (0.09, 0.15, 0.1, 7.0, 7.0)
#: Under this score, nothing is out of the way.
ODD = 0.7


@dataclass(frozen=True, eq=False)
class Surprise:
    """For each tile of `traits`, a score for each reason. 1 is plainly unusual, in any scene."""

    traits: Traits
    norms: Norms
    scores: Table  # (n, REASONS)


def judge(traits: Traits, norms: Norms, elapsed: float) -> tuple[Surprise, Table]:
    """The surprise, and the features with outliers drawn in, which is how they are learned."""
    known = norms.near, norms.scene, norms.one_way
    scores, tamed = _appraise(traits.tiles, traits.values, *known, elapsed)
    return Surprise(traits, norms, _pool(traits.tiles, scores, *traits.grid)), tamed


@kernel
def gaussian(near: Table, scene: Table, feature: int) -> tuple[float, float, float]:
    """A place's mean and deviation, with the scene as one more pass, and the trust in them."""
    at = 3 * feature
    weight, share = near[at] + 1.0, 1 / max(scene[at], 1e-9)
    mean = (near[at + 1] + share * scene[at + 1]) / weight
    variance = max(0.0, (near[at + 2] + share * scene[at + 2]) / weight - mean * mean)
    trust = scene[at] / (scene[at] + 40) * (0.9 + 0.1 * weight / (weight + 10))
    return mean, np.sqrt(variance + FLOORS[feature] ** 2), trust


@kernel
def _appraise(
    tiles: NDArray[np.int64],
    values: Table,
    norms: Table,
    scene: Table,
    one_way: float,
    elapsed: float,
) -> tuple[Table, Table]:
    out, tamed = np.zeros((len(tiles), REASONS), np.float32), values[:, :FEATURES].copy()
    means, z = np.zeros(FEATURES), np.zeros(FEATURES)
    for n in range(len(tiles)):
        near, row = norms[tiles[n, 0], tiles[n, 1]], values[n]
        if row[STILL] > 0:
            # Where things dawdle anyway, a stop must last longer to mean anything.
            mean, deviation, _ = gaussian(near, scene, SPEED)
            long = min(30.0, max(7.0, 80 * deviation / max(mean - np.log(CRAWL), 0.1)))
            out[n, STOP] = 4.0 * (1 - np.tanh(near[STOPS] / 1.5)) * min(1.0, row[STILL] / long)
            continue
        for f in range(FEATURES):
            means[f], deviation, trust = gaussian(near, scene, f)
            z[f] = 0 if np.isnan(row[f]) else trust * (row[f] - means[f]) / deviation
            if abs(z[f]) > 2.5:
                tamed[n, f] = means[f] + (row[f] - means[f]) * 2.5 / abs(z[f])
        lasting = min(1.0, row[AGE] / min(0.1, elapsed + 1e-3)) ** 2
        going = min(1.0, row[TRAVEL] / UNDER_WAY) ** 2
        # A limb is fast without bulk, and a group has bulk without speed: it takes both.
        out[n, FAST] = lasting * max(0.0, z[SPEED]) ** 0.65 * max(0.0, z[BULK]) ** 0.35
        out[n, SLOW] = going * 0.6 * max(0.0, -max(z[SPEED], 1.5 * z[BULK]))
        out[n, LARGE] = going * 0.8 * max(0.0, z[SIZE])
        if np.hypot(row[RED], row[BLUE]) > np.hypot(
            means[RED], means[BLUE]
        ):  # dusk dulls everything
            out[n, COLOUR] = going * 0.55 * np.hypot(z[RED], z[BLUE])
        out[n, PLACE] = going * 2.8 * (1 - np.tanh(near[KNOWN] / 1.5))
        # A direction is trusted after a few passes where the scene is one-way, and else after many.
        passes = min(near[PASSES], near[TURNS:STOPS].sum() / 10)
        trust = passes / (passes + 1.5 + 30 * (1 - one_way))
        out[n, DIRECTION] = going * 3.7 * trust * (1 - np.tanh(20 * heading_share(near, row)))
    return out, tamed


@kernel
def heading_share(near: Table, row: Table) -> float:
    """The share of a place's passes that went this way, or nearly; 1 if it has had none."""
    way, total = heading(row[VX], row[VY]), near[TURNS:STOPS].sum()
    beside = near[TURNS + (way + 1) % HEADINGS] + near[TURNS + (way - 1) % HEADINGS]
    return float((near[TURNS + way] + beside / 2 + 0.01) / (total + 0.01))


@kernel
def _pool(tiles: NDArray[np.int64], z: Table, rows: int, columns: int) -> Table:
    """Average over the 5x3 tiles around, counting missing ones, so no lone tile makes an event."""
    index, out = np.full((rows, columns), -1), np.zeros_like(z)
    for n in range(len(tiles)):
        index[tiles[n, 0], tiles[n, 1]] = n
    for n in range(len(tiles)):
        y, x, count = tiles[n, 0], tiles[n, 1], 0.0
        for j in range(max(0, y - 1), min(rows, y + 2)):
            for i in range(max(0, x - 2), min(columns, x + 3)):
                if index[j, i] >= 0:
                    weight = 0.5 if abs(i - x) == 2 else 1.0
                    count += weight
                    for reason in range(REASONS):
                        out[n, reason] += weight * z[index[j, i], reason]
        for reason in range(REASONS):
            out[n, reason] /= UNIT * max(
                count, 12.0 if reason == FAST else 3.0 if reason == STOP else 6.0
            )
            if reason != FAST and out[n, reason] < 1:  # half of such a reason is little evidence
                out[n, reason] **= 2
    return out
