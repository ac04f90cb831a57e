"""Places in the frame. On wires they are fractions of it; `in_pixels` maps them back."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tectum.values.arrays import finite_fault


@dataclass(frozen=True, eq=False)
class Boxes:
    """The objects in one frame."""

    boxes: NDArray[np.float64]  # (n, 4): x0, y0, x1, y1
    scores: NDArray[np.float64]  # (n,): confidence, from 0 to 1
    labels: tuple[str, ...] = ()  # the class of each, if a detector names them

    def __len__(self) -> int:
        return len(self.boxes)

    def fault(self) -> str | None:
        return finite_fault(self, "boxes", "scores") if len(self.boxes) else None

    def in_pixels(self, width: int, height: int) -> Self:
        return replace(self, boxes=self.boxes * (width, height, width, height))


@dataclass(frozen=True, eq=False)
class Tracks:
    """The objects in one frame, with identities that last."""

    ids: NDArray[np.int64]  # (n,), from 1
    boxes: NDArray[np.float64]  # (n, 4): x0, y0, x1, y1
    velocities: NDArray[np.float64]  # (n, 2): x and y, a second

    def __len__(self) -> int:
        return len(self.ids)

    def fault(self) -> str | None:
        return finite_fault(self, "boxes", "velocities") if len(self.ids) else None

    def in_pixels(self, width: int, height: int) -> Self:
        scale = (width, height)
        return replace(self, boxes=self.boxes * (scale * 2), velocities=self.velocities * scale)
