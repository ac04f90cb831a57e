"""What a stateful node has learned."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tectum.errors import MemoryFileError


class Memory(dict[str, NDArray[Any]]):
    """Named arrays that outlive an input. A node gets one by declaring a field of this type.

    While `frozen` is set, the node must not learn. `hindsight` is set, along with `frozen`, if
    the memory has just learned the very input that is now played again.
    """

    frozen: bool = False
    hindsight: bool = False

    def array(
        self, name: str, shape: tuple[int, ...], dtype: DTypeLike = np.float64, fill: float = 0
    ) -> NDArray[Any]:
        """The array of this name, to be changed in place. A new one is filled with `fill`."""
        if name not in self:
            self[name] = np.full(shape, fill, dtype)
        found = self[name]
        if found.shape != shape or found.dtype != dtype:
            raise MemoryFileError(
                f'the memory does not fit: its "{name}" is {found.dtype} {found.shape}, and '
                f"this graph needs {np.dtype(dtype)} {shape}. Use the settings that it was "
                "learned with, or a new memory file."
            )
        return found

    def clone(self, *, frozen: bool) -> "Memory":
        """A read-only array cannot change, so it is shared."""
        copy = Memory({n: v if _is_read_only(v) else np.array(v) for n, v in self.items()})
        copy.frozen = frozen
        return copy

    def checksum(self) -> str:
        digest = hashlib.sha256(bytes([self.frozen]))
        for name, array in sorted(self.items()):
            digest.update(f"{name} {array.dtype} {array.shape}".encode())
            digest.update(np.asarray(array).tobytes())
        return digest.hexdigest()

    def in_hindsight(self) -> "Memory":
        copy = self.clone(frozen=True)
        copy.hindsight = True
        return copy


@dataclass
class StoredMemory:
    """The contents of a memory file, by node path."""

    #: The name of each node's type.
    nodes: dict[str, str]
    #: Each node's named arrays.
    arrays: dict[str, dict[str, NDArray[Any]]]


def _is_read_only(value: Any) -> bool:
    return isinstance(value, np.ndarray) and not value.flags.writeable
