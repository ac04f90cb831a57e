"""A network of the user's own."""

import hashlib
from dataclasses import field
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from tectum import Count, Image, InputError, Layers, Maps, Positive, UsageError, node, once, to_grey
from tectum.nodes.deep.runtime import fitted, normalized, open_session

DTYPES = {"tensor(float)": np.float32, "tensor(float16)": np.float16, "tensor(uint8)": np.uint8}
CHANNELS = (1, 3)


@once
def _checksum(file: Path) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()


@node("deep.onnx")
class OwnNetwork:
    """Run an ONNX `file` on the picture. Each channel of each output is a map OUTPUT.CHANNEL.

    It takes one grey or RGB picture, with its channels first or last, and its outputs are laid out
    alike. Floats are (pixel / 255 - `mean`) / `deviation`. A side that the file leaves free is
    rounded to a `multiple` of pixels.
    """

    file: Path
    mean: tuple[float, float, float] = (0.0, 0.0, 0.0)
    deviation: tuple[Positive, Positive, Positive] = (1.0, 1.0, 1.0)
    multiple: Count = 32
    _session: Any = field(init=False)
    _input: Any = field(init=False)

    def __post_init__(self) -> None:
        self._session = open_session(self.file)
        inputs = self._session.get_inputs()
        shape: Any = inputs[0].shape if len(inputs) == 1 and inputs[0].type in DTYPES else []
        if len(shape) != 4 or not (shape[1] in CHANNELS or shape[3] in CHANNELS):
            taken = ", ".join(f"{one.type} {one.shape}" for one in inputs)
            raise UsageError(f"{self.file} must take one picture, as NCHW or NHWC, not {taken}.")
        self._input = inputs[0]

    def __call__(self, image: Image) -> Maps:
        shape = self._input.shape[1:]
        axis = 0 if shape[0] in CHANNELS else 2
        picture = fitted(image, shape[1:] if axis == 0 else shape[:2], self.multiple)
        picture = to_grey(picture) if shape[axis] == 1 else picture
        dtype = DTYPES[self._input.type]
        planes: Any = cv2.split(picture)
        if dtype is not np.uint8:
            planes = normalized(picture, self.mean, self.deviation)
        batch = np.stack(planes, axis, dtype=dtype)[None]
        try:
            results = self._session.run(None, {self._input.name: batch})
        except Exception as error:  # its errors share no class
            raise InputError(f"{self.file.name} fails on {batch.shape}: {error}") from None
        stacks = {}
        for output, values in zip(self._session.get_outputs(), results, strict=True):
            if np.ndim(values) in (3, 4):
                stack = np.moveaxis(values[0], axis, 0) if values.ndim == 4 else values
                stacks[output.name] = np.ascontiguousarray(stack, np.float32)
        if not stacks:
            raise UsageError(f"{self.file} gives no map: no output has 3 or 4 dimensions.")
        return Layers(stacks, _checksum(self.file))
