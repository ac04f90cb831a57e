"""Regions of attention."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tectum.values.arrays import Image, Mask, resize
from tectum.values.painting import PALETTE, outline


@dataclass(frozen=True, eq=False)
class Region:
    outline: NDArray[np.float64]  # (n, 2): x and y
    #: Its share of the attention in the whole picture.
    share: float
    #: The class that it was recognized as, and how well, from 0 to 1.
    label: str | None = None
    r2: float | None = None

    @property
    def box(self) -> list[float]:
        return [*self.outline.min(axis=0).tolist(), *self.outline.max(axis=0).tolist()]

    def to_data(self) -> dict[str, Any]:
        known = {} if self.r2 is None else {"class": self.label, "r2": round(self.r2, 4)}
        box, points = [round(edge, 1) for edge in self.box], self.outline.round(1).tolist()
        return {"share": round(self.share, 4), **known, "box": box, "outline": points}


@dataclass(frozen=True, eq=False)
class Regions:
    """The regions, strongest first, and the mask that they make. As an array, it is that mask."""

    mask: Mask
    items: tuple[Region, ...]

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: int) -> Region:
        return self.items[index]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.mask, dtype, copy=copy)

    def in_pixels(self, width: int, height: int) -> Self:
        items = tuple(replace(one, outline=one.outline * (width, height)) for one in self.items)
        return replace(self, mask=resize(self.mask, (height, width)), items=items)

    def draw(self, canvas: Image) -> None:
        for rank, one in enumerate(self.items, 1):
            outline(canvas, one.outline, PALETTE[0], f"{rank} {one.label or ''}")

    def table(self) -> list[dict[str, Any]]:
        return [
            {"region": rank, "share of attention": f"{one.share:.0%}"}
            | ({} if one.r2 is None else {"class": one.label or "unknown", "R²": f"{one.r2:.2f}"})
            for rank, one in enumerate(self.items[:8], 1)
        ]
