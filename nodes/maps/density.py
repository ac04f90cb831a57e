"""A map as a probability density."""

from pathlib import Path
from typing import Annotated

import numpy as np
from annotated_types import Gt, Le

from tectum import Density, InputInfo, Map, node, to_unit_range


@node("maps.density")
def density(values: Map, *, stray: Annotated[float, Gt(0), Le(1)] = 0.05) -> Density:
    """Scale a map to add up to 1. The share `stray` of the fixations may fall anywhere."""
    stretched = to_unit_range(values)
    total = float(stretched.sum(dtype=np.float64))
    likely = stretched / total if total else np.full_like(values, 1 / values.size)
    return Density(np.asarray((1 - stray) * likely + stray / values.size, np.float32))


def write_density(path: Path, found: Density, info: InputInfo) -> None:
    np.save(path, found.values)
