"""The hundreds of maps that a network's layers give."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from tectum.values.arrays import Floats, Map, Maps, resize


@dataclass(frozen=True, eq=False)
class Layers(Mapping[str, Map]):
    """Maps named LAYER.CHANNEL. Each is brought to the finest layer's grid only when it is read."""

    #: By layer: (channels, h, w).
    stacks: dict[str, Floats]
    #: A checksum of the weights that made them, if that is known.
    weights: str = ""

    @classmethod
    def of(cls, maps: Maps) -> "Layers":
        return maps if isinstance(maps, Layers) else cls({"maps": np.array(list(maps.values()))})

    def __getitem__(self, name: str) -> Map:
        layer, _, channel = name.rpartition(".")
        if not channel.isdecimal() or int(channel) >= len(self.stacks[layer]):
            raise KeyError(name)
        finest = max((stack.shape[1:] for stack in self.stacks.values()), key=math.prod)
        values: Map = self.stacks[layer][int(channel)]
        return resize(values, finest)

    def __iter__(self) -> Iterator[str]:
        return (f"{name}.{n}" for name, stack in self.stacks.items() for n in range(len(stack)))

    def __len__(self) -> int:
        return sum(map(len, self.stacks.values()))

    def fault(self) -> str | None:
        for name, stack in self.stacks.items():
            if stack.dtype != np.float32 or stack.ndim != 3 or not stack.size:
                return f'its layer "{name}" is {stack.dtype} {stack.shape}, not float32 (c, h, w)'
            if not np.isfinite(stack).all():
                return f'its layer "{name}" holds NaN or infinity'
        return None
