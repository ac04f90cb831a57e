"""Scan paths, by winner-take-all with inhibition of return."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
from annotated_types import Ge, Gt, Le

from tectum import (
    Clock,
    InputInfo,
    Map,
    ScanPath,
    node,
    to_unit_range,
    write_csv,
    write_picture,
)


@node("attention.scan")
def scan(
    saliency: Map,
    *,
    fixations: Annotated[int, Ge(1), Le(1000)] = 6,
    radius: Annotated[float, Gt(0), Le(1)] = 0.08,
) -> ScanPath:
    """Fixate the highest point, inhibit a disc of `radius` of the longest side, and go on."""
    left, (height, width) = to_unit_range(saliency), saliency.shape
    reach, (ys, xs) = radius * max(height, width), np.ogrid[:height, :width]
    found: list[tuple[float, float, float]] = []
    while len(found) < fixations:
        y, x = divmod(int(left.argmax()), width)
        if not left[y, x]:
            break
        found.append(((x + 0.5) / width, (y + 0.5) / height, left[y, x]))
        rows, columns = (slice(max(0, at - int(reach)), at + int(reach) + 1) for at in (y, x))
        left[rows, columns][(xs[:, columns] - x) ** 2 + (ys[rows] - y) ** 2 <= reach**2] = 0
    table = np.array(found, np.float64).reshape(-1, 3)
    return ScanPath(table[:, :2], table[:, 2], reach / np.array([width, height]))


def write_path(path: Path, scanpath: ScanPath, info: InputInfo) -> None:
    write_csv(path, ["order", "x", "y", "saliency"], scanpath.rows())
    if info.picture:
        canvas, size = info.picture().copy(), np.array([info.width, info.height])
        replace(scanpath, points=scanpath.points / size, reach=scanpath.reach / size).draw(canvas)
        write_picture(path.with_suffix(".png"), canvas)


def write_paths(path: Path, series: Iterable[tuple[Clock, ScanPath]], info: InputInfo) -> None:
    rows = ([clock.frame, *row] for clock, scanpath in series for row in scanpath.rows())
    write_csv(path, ["frame", "order", "x", "y", "saliency"], rows)
