"""The layers of a pretrained backbone."""

from dataclasses import field
from typing import Annotated

from annotated_types import Ge, Le, MinLen

from tectum import Image, Layers, Maps, node
from tectum.nodes.deep.models import Bits, Model, Recipe
from tectum.nodes.deep.runtime import Pretrained, pretrained
from tectum.nodes.several import ONE_OR_MORE

MOBILENET = "timm/mobilenetv3_large_100.ra_in1k"
Side = Annotated[int, Ge(32), Le(4096)]


@node("deep.backbone")
class Backbone:
    """Each channel of these `layers` of a timm or transformers model, as a map LAYER.CHANNEL.

    A layer is a number, or for timm, a module's name. The picture is scaled to the longest side
    `size`. With 8 `bits`, the weights of matrix products are bytes, which speeds up a transformer.
    """

    model: Model = MOBILENET
    layers: Annotated[tuple[int | str, ...], MinLen(1), ONE_OR_MORE] = (-3, -2, -1)
    size: Side = 512
    bits: Bits = 32
    _network: Pretrained = field(init=False)

    def __post_init__(self) -> None:
        self._network = pretrained(self.model, Recipe("backbone", self.layers, self.bits))

    def __call__(self, image: Image) -> Maps:
        stacks = zip(self._network.outputs, self._network(image, self.size), strict=True)
        return Layers(dict(stacks), self._network.weights)
