"""A pretrained object detector."""

from dataclasses import field
from typing import Annotated

import numpy as np

from tectum import Boxes, Floats, Fraction, Image, UsageError, node
from tectum.nodes.deep.backbone import Side
from tectum.nodes.deep.models import Bits, Model, Recipe
from tectum.nodes.deep.runtime import Pretrained, pretrained
from tectum.nodes.several import ONE_OR_MORE

DETR = "facebook/detr-resnet-50"


def detect(network: Pretrained, image: Image, size: int) -> tuple[Floats, Floats]:
    """For each query: its chance of each class, and its box."""
    chances, boxes = network(image, size)
    centres, sides = np.hsplit(boxes, 2)
    return chances, np.hstack([centres - sides / 2, centres + sides / 2]).clip(0, 1)


@node("deep.detector")
class Detector:
    """The objects that a transformers model of DETR's family finds, with their classes.

    The picture is scaled to the longest side `size`. With `only`, other classes are left out.
    """

    model: Model = DETR
    size: Side = 800
    threshold: Fraction = 0.5
    only: Annotated[tuple[str, ...], ONE_OR_MORE] = ()
    bits: Bits = 32
    _network: Pretrained = field(init=False)

    def __post_init__(self) -> None:
        self._network = pretrained(self.model, Recipe("detector", bits=self.bits))
        classes = self._network.classes
        if unknown := [name for name in self.only if name not in classes]:
            named = (name for name in classes if name != "N/A")
            raise UsageError(f'{self.model} knows no "{unknown[0]}". It has: {", ".join(named)}.')

    def __call__(self, image: Image) -> Boxes:
        chances, boxes = detect(self._network, image, self.size)
        scores = chances.max(axis=1)
        labels = np.array(self._network.classes)[chances.argmax(axis=1)]
        kept = (scores >= self.threshold) & (np.isin(labels, self.only) | (not self.only))
        return Boxes(
            boxes[kept].astype(float), scores[kept].astype(float), (*labels[kept].tolist(),)
        )
