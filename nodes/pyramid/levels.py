"""Pyramids, and the differences between their levels."""

from collections.abc import Iterable
from typing import Annotated, cast

import cv2
import numpy as np
from annotated_types import Ge, Le, MinLen

from tectum import Count, Filters, Map, Maps, Pyramids, node, resize
from tectum.nodes.maps.shaping import rectify

Level = Annotated[int, Ge(0), Le(15)]
_TAPS = np.array([1, 2, 1], np.float32) / 4


@node("pyramid.gaussian")
def gaussian(
    maps: Maps, *, levels: Annotated[int, Ge(1), Le(16)] = 9, finest: Level = 2
) -> Pyramids:
    """Halve each map again and again, keeping the levels from `finest` up.

    A small picture runs out of levels, so its own size counts as level 1 or 2.
    """
    spare = int(np.log2(max(next(iter(maps.values())).shape)) + 0.7) - levels
    first, finest = min(max(0, -spare), 2, levels - 1), min(finest, levels - 1)
    # Without its offset, a flat map stays flat whatever the rounding.
    built = {name: _reduce(m - m[0, 0], range(first, levels)) for name, m in maps.items()}
    return Pyramids({n: {k: m for k, m in p.items() if k >= finest} for n, p in built.items()})


def _reduce(values: Map, levels: Iterable[int]) -> dict[int, Map]:
    """Blurring, then averaging pairs, keeps each level centred on the last."""
    pyramid = {}
    for level in levels:
        pyramid[level] = values
        blurred = cv2.sepFilter2D(values, -1, _TAPS, _TAPS, borderType=cv2.BORDER_REFLECT)
        values = resize(cast(Map, blurred), tuple((side + 1) // 2 for side in values.shape))
    return pyramid


@node("pyramid.energy")
def energy(pyramids: Pyramids, filters: Filters) -> Pyramids:
    """Pyramids of the finest level's energy under the filters, such as a pair of Gabors."""
    found = Pyramids()
    for name, levels in pyramids.items():
        finest = levels[min(levels)]
        parts = (
            cv2.filter2D(finest, -1, f.weights, borderType=cv2.BORDER_REFLECT) for f in filters
        )
        found[name] = _reduce(cast(Map, np.sqrt(sum(part * part for part in parts))), levels)
    return found


@node("pyramid.center_surround")
def center_surround(
    pyramids: Pyramids,
    *,
    centers: Annotated[tuple[Level, ...], MinLen(1)] = (2, 3, 4),
    deltas: Annotated[tuple[Count, ...], MinLen(1)] = (3, 4),
    level: Level = 4,
    split: bool = False,
) -> Maps:
    """|centre - surround| for each pair of levels (Eq. 11), brought to one `level` for summing.

    With `split`, the two signs of the difference, such as red on green and green on red, each get
    a map. Their sum is the undivided one.
    """
    maps: dict[str, Map] = {}
    for name, levels in pyramids.items():
        nearest = {k: levels[min(max(k, min(levels)), max(levels))] for k in range(32)}
        for c in centers:
            for s in (min(c + delta, 31) for delta in deltas):
                key, gap = f"{name} {c}-{s}", nearest[c] - resize(nearest[s], nearest[c].shape)
                parts = rectify({key: gap}) if split else {key: np.abs(gap)}
                maps |= {n: resize(part, nearest[level].shape) for n, part in parts.items()}
    return maps
