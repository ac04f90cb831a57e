"""Receptive fields, the patches that they are learned from, and pyramids."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from tectum.values.arrays import Map


@dataclass(frozen=True, eq=False)
class Filter:
    """One convolution kernel."""

    name: str
    weights: Map  # square, with an odd side
    #: It applies to the maps whose names start so.
    channel: str = ""
    _spectra: dict[tuple[int, ...], Any] = field(default_factory=dict, init=False, repr=False)

    def spectrum(self, shape: tuple[int, ...]) -> Any:
        """Kept for the last few shapes: most pictures of a batch are upright or lie flat."""
        if (found := self._spectra.get(shape)) is None:
            if len(self._spectra) >= 4:
                self._spectra.clear()
            side, padded = len(self.weights), np.zeros(shape, np.float32)
            padded[:side, :side] = self.weights
            found = self._spectra[shape] = cv2.dft(np.roll(padded, (-(side // 2),) * 2, (0, 1)))
        return found


class Filters(tuple[Filter, ...]):
    """A set of receptive fields."""


@dataclass(frozen=True, eq=False)
class FilterBank:
    """Learned filters, as a filter file holds them."""

    #: By channel: (count, side, side), or (count, side, side, channels) for joint filters.
    filters: Mapping[str, NDArray[np.float32]]
    #: By channel: the index of the filter chosen for each role, such as "45°".
    chosen: Mapping[str, Mapping[str, int]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Patches:
    """Small squares of many pictures."""

    channels: tuple[str, ...]
    pixels: NDArray[np.float32]  # (count, side, side, channels)


class Pyramids(dict[str, dict[int, Map]]):
    """By name, a map at each level. A level is numbered as if the picture had room for nine."""


class Levels(tuple[NDArray[Any], ...]):
    """The grey pictures of one pyramid, finest first."""


class LevelChanges(tuple[NDArray[np.int16], ...]):
    """How each level of a pyramid has changed, in grey levels."""


class LevelMasks(tuple[NDArray[np.bool_], ...]):
    """What moves at each level of a pyramid."""
