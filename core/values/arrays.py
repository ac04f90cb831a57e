"""Images, maps and masks."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal, TypeAlias, TypeVar, cast

import cv2
import numpy as np
from annotated_types import Ge, Le
from numpy.typing import NDArray

from tectum.graph.kinds import Kind
from tectum.values.quantities import NonNegative, Positive

Size: TypeAlias = tuple[int, int]  # width, height
Floats: TypeAlias = NDArray[np.float32]  # of any shape; not a type of wire
FEW = 24  # numbers, which Python adds sooner than NumPy starts
Array = TypeVar("Array", bound=NDArray[Any])


@dataclass(frozen=True)
class ImageOptions:
    """How the runner feeds an Image input."""

    size: Annotated[int, Ge(8)] | None = None  # the longest side; a picture is never enlarged
    color: Literal["rgb", "grey"] = "rgb"
    rate: Positive | None = None  # analyse about this many frames a second
    start: NonNegative = 0  # of the stretch of each video to analyse, in seconds
    end: Positive | None = None
    repeat: Annotated[int, Ge(1), Le(10_000)] = 1  # steps for which a picture is shown

    def fit(self, size: Size) -> Size:
        scale = min(1, (self.size or max(size)) / max(size))
        return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _array_fault(dtype: np.dtype[Any], colour: bool, value: Any) -> str | None:
    if not isinstance(value, np.ndarray):
        return f"it is {type(value).__name__}, not an array"
    if value.dtype is not dtype and value.dtype != dtype:
        return f"it is {value.dtype}, not {dtype}: use .astype(np.{dtype})"
    if not value.size or not (value.ndim == 2 or (colour and value.shape[2:] == (3,))):
        return f"its shape is {value.shape}, not (h, w){' or (h, w, 3)' if colour else ''}"
    if dtype.kind == "f" and not math.isfinite(cv2.sumElems(value)[0]):
        return "it holds NaN or infinity"
    return None


def _maps_fault(value: Any) -> str | None:
    if not isinstance(value, Mapping) or not value:
        return f"it is {type(value).__name__}, not a mapping of one or more names to Maps"
    if own := getattr(value, "fault", None):
        return cast(str | None, own())
    for name, item in value.items():
        if fault := _MAP.fault(item):
            return f'of "{name}", {fault}'
    if len(shapes := {item.shape: name for name, item in value.items()}) > 1:
        return "the maps differ in shape: " + ", ".join(f'"{n}" {s}' for s, n in shapes.items())
    return None


def _on_one_grid(maps: dict[str, Any]) -> dict[str, Any]:
    """Every map covers the whole frame. Each is interpolated to the grid with the most cells."""
    shape = max((values.shape for values in maps.values()), key=lambda s: (math.prod(s), s))
    return {name: resize(values, shape) for name, values in maps.items()}


def finite_fault(value: Any, *names: str) -> str | None:
    """Says which of a value's small arrays of these names holds NaN or infinity."""
    for name in names:
        array = getattr(value, name)
        total = sum(array.ravel().tolist()) if array.size < FEW else np.vdot(array, array)
        if not (math.isfinite(total) or np.isfinite(array).all()):
            return f"its {name} hold NaN or infinity"
    return None


_MAP = Kind("Map", partial(_array_fault, np.dtype(np.float32), False))
_MAPS = Kind("Maps", _maps_fault, item=_MAP, align=_on_one_grid)
_IMAGE = Kind("Image", partial(_array_fault, np.dtype(np.uint8), True), options=ImageOptions)

#: (h, w, 3) RGB or (h, w) grey.
Image: TypeAlias = Annotated[NDArray[np.uint8], _IMAGE]
#: (h, w), of any range.
Map: TypeAlias = Annotated[NDArray[np.float32], _MAP]
#: Maps of one shape, by name.
Maps: TypeAlias = Annotated[Mapping[str, Map], _MAPS]
#: (h, w) booleans.
Mask: TypeAlias = Annotated[
    NDArray[np.bool_], Kind("Mask", partial(_array_fault, np.dtype(np.bool_), False))
]


def resize(array: Array, shape: tuple[int, ...]) -> Array:
    """An Image, Map or Mask at this (h, w): averaged if it shrinks, else interpolated."""
    height, width = shape[:2]
    if array.shape[:2] == (height, width):
        return array
    if array.dtype == bool:
        return cast(Array, resize(array.view(np.uint8) * np.uint8(255), shape) > 127)
    method = (
        cv2.INTER_AREA if height * width < array.shape[0] * array.shape[1] else cv2.INTER_LINEAR
    )
    return cast(Array, cv2.resize(array, (width, height), interpolation=method))


def to_grey(image: Image) -> Image:
    return image if image.ndim == 2 else cast(Image, cv2.cvtColor(image, cv2.COLOR_RGB2GRAY))


def to_rgb(image: Image) -> Image:
    return image if image.ndim == 3 else cast(Image, cv2.cvtColor(image, cv2.COLOR_GRAY2RGB))


def to_unit_range(values: Map) -> Map:
    """Stretch to [0, 1]. A map that is flat, rounding aside, becomes 0."""
    low, high, _, _ = cv2.minMaxLoc(values)
    if high - low <= 1e-5 * max(abs(low), abs(high)):
        return np.zeros_like(values)
    shifted = values - np.float32(low)
    shifted /= np.float32(high) - np.float32(low)
    return shifted
