"""Runs ONNX networks."""

import json
from collections.abc import Sequence
from multiprocessing import parent_process
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from tectum import Floats, Image, UsageError, once, resize, to_rgb
from tectum.nodes.deep.models import Recipe, exported, require

#: The first of these that ONNX Runtime has is used.
GPUS = ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "DmlExecutionProvider")
FATAL = 4  # ONNX Runtime's level of logging; it raises its errors anyway


@once
def open_session(path: Path) -> Any:
    require("onnxruntime")
    import onnxruntime
    from loky import cpu_count

    options = onnxruntime.SessionOptions()
    options.log_severity_level = FATAL
    options.intra_op_num_threads = 1 if parent_process() else cpu_count()  # a worker has one core
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    gpus = [name for name in GPUS if name in onnxruntime.get_available_providers()]
    try:
        return onnxruntime.InferenceSession(path, options, [*gpus, "CPUExecutionProvider"])
    except Exception as error:  # its errors share no class
        raise UsageError(f"{path} cannot be opened as an ONNX network: {error}") from None


def fitted(image: Image, wanted: list[Any], multiple: int, size: int | None = None) -> Image:
    """In colour, with the height and width that a network names, or else at a multiple of pixels.

    With `size`, it is first scaled, up or down, to that longest side.
    """
    scale = size / max(image.shape[:2]) if size else 1
    shape = tuple(
        fixed if isinstance(fixed, int) else multiple * max(1, round(scale * side / multiple))
        for side, fixed in zip(image.shape, wanted, strict=False)
    )
    if shape[0] > image.shape[0] / 2:  # averaging is slow, and only a smaller copy needs it
        return to_rgb(np.asarray(cv2.resize(image, shape[::-1]), np.uint8))
    return to_rgb(resize(image, shape))


def normalized(picture: Image, mean: Sequence[float], deviation: Sequence[float]) -> Floats:
    """(pixel / 255 - mean) / deviation, as (channels, h, w). A table is the fastest way."""
    planes = cv2.split(picture)
    out = np.empty((len(planes), *picture.shape[:2]), np.float32)
    for plane, own, centre, spread in zip(planes, out, mean, deviation, strict=False):
        cv2.LUT(plane, ((np.arange(256) / 255 - centre) / spread).astype(np.float32), own)
    return out


class Pretrained:
    """A model as `export.py` leaves it."""

    def __init__(self, model: str | Path, recipe: Recipe) -> None:
        self._session = open_session(exported(model, recipe))
        facts = json.loads(self._session.get_modelmeta().custom_metadata_map["tectum"])
        self._multiple: int = facts["multiple"]
        self._scaling = facts["mean"], facts["deviation"]
        self._input = self._session.get_inputs()[0]
        self.outputs: list[str] = [output.name for output in self._session.get_outputs()]
        self.classes: list[str] = facts["classes"]
        #: A checksum of the weights that it was made from.
        self.weights: str = facts["weights"]

    def __call__(self, image: Image, size: int | None = None) -> list[Floats]:
        picture = fitted(image, self._input.shape[2:], self._multiple, size)
        given = {self._input.name: normalized(picture, *self._scaling)[None]}
        return [found[0] for found in self._session.run(None, given)]


_load = once(Pretrained)


def pretrained(model: str | Path, recipe: Recipe) -> Pretrained:
    """It is loaded once in each process."""
    require("onnxruntime", "platformdirs")
    return _load(model, recipe)
