"""Gabor filters."""

from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge, MinLen

from tectum import Filter, Filters, node
from tectum.nodes.filters.convolution import Side, unit_norm


@node("filters.gabor")
def gabor(
    *,
    angles: Annotated[tuple[float, ...], MinLen(1)] = (0, 45, 90, 135),
    side: Side = 9,
    wavelength: Annotated[float, Ge(2.5)] = 6.0,
    phases: Annotated[tuple[Literal["odd", "even"], ...], MinLen(1)] = ("odd",),
) -> Filters:
    """Zero-mean filters for edges at `angles`, in degrees anticlockwise from the horizontal."""
    y, x = np.indices((side | 1, side | 1)) - side // 2
    window = np.exp(-0.5 * (x * x + y * y) / (side / 4) ** 2)

    def one(angle: float, phase: str) -> Filter:
        across = x * np.sin(np.radians(angle)) + y * np.cos(np.radians(angle))
        wave = (np.sin if phase == "odd" else np.cos)(2 * np.pi * across / wavelength)
        name = f"{angle:g}°" + (f" {phase}" if len(phases) > 1 else "")
        return Filter(name, unit_norm(window * (wave - np.average(wave, weights=window))))

    return Filters(one(angle, phase) for angle in angles for phase in phases)
