"""Patches from many pictures, and their independent components."""

import warnings
from dataclasses import field
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge, Le
from numpy.typing import NDArray

from tectum import Count, FilterBank, InputError, Maps, Patches, node

Seed = Annotated[int, Ge(0), Le(2**32 - 1)]
CONTRAST = 0.02  # patches above it are evened out, or a few hard edges would set every filter
FLAT = 1e-4  # a standard deviation, where intensity runs from 0 to 1


@node("ica.patches")
class PatchSample:
    """A uniform sample of the non-overlapping patches of all the pictures, kept as they stream by.

    Every channel is cut at the same places. The side is 2 x `radius` + 1.
    """

    count: Annotated[int, Ge(100), Le(1_000_000)] = 12_000
    radius: Annotated[int, Ge(1), Le(16)] = 4
    seed: Seed = 0
    _random: np.random.Generator = field(init=False)
    _keys: NDArray[np.float64] = field(default_factory=lambda: np.zeros(0), init=False)
    _kept: Patches | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        self._random = np.random.default_rng(self.seed)

    def __call__(self, maps: Maps) -> None:
        side, stack = 2 * self.radius + 1, np.dstack(list(maps.values()))
        rows, columns = stack.shape[0] // side, stack.shape[1] // side
        grid = stack[: rows * side, : columns * side].reshape(rows, side, columns, side, len(maps))
        # Each patch draws a random key, and those with the lowest keys so far are the sample.
        keys = self._random.random((rows, columns))
        able = keys < (self._keys[-1] if len(self._keys) == self.count else 1)
        pixels = grid.swapaxes(1, 2)[able]
        if self._kept is not None:
            pixels = np.concatenate([self._kept.pixels, pixels])
        keys = np.concatenate([self._keys, keys[able]])
        order = np.argsort(keys)[: self.count]
        self._keys, self._kept = keys[order], Patches(tuple(maps), pixels[order])

    def end_run(self) -> Patches:
        if self._kept is None or len(self._keys) < self.count:
            raise InputError(
                f"too few pictures: they hold {len(self._keys):,} patches, and {self.count:,} are "
                "wanted. Add pictures, or lower this node's count."
            )
        return self._kept


@node("ica.learn")
def learn(
    patches: Patches,
    *,
    components: Count = 30,
    zero_mean: tuple[str, ...] = ("intensity",),
    joint: bool = False,
    seed: Seed = 0,
) -> FilterBank:
    """FastICA on each channel. Patches of the `zero_mean` channels lose their mean first.

    With `joint`, there is one set of filters, named "joint", each of which spans all channels.
    """
    if joint:
        centred = patches.pixels - patches.pixels.mean(axis=(0, 1, 2), dtype=np.float64)
        return FilterBank({"joint": _components("joint", centred, components, seed)})
    filters = {}
    for index, name in enumerate(patches.channels):
        pixels = patches.pixels[..., index].astype(np.float64)
        if name in zero_mean:
            pixels -= pixels.mean(axis=(1, 2), keepdims=True)
        filters[name] = _components(name, pixels, components, seed)
    return FilterBank(filters)


def _components(name: str, pixels: NDArray[Any], count: int, seed: int) -> NDArray[np.float32]:
    from sklearn.decomposition import FastICA
    from sklearn.exceptions import ConvergenceWarning

    samples = pixels.reshape(len(pixels), -1)
    if count >= samples.shape[1]:
        raise InputError(f"patches of {samples.shape[1]} values cannot give {count} components.")
    if np.linalg.eigvalsh(np.cov(samples.T))[-count] < FLAT**2:
        raise InputError(
            f'the pictures are too flat in the channel "{name}" to give {count} filters: '
            "use varied colour photographs."
        )
    samples = samples / (samples.std(axis=1, keepdims=True) + CONTRAST)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the last turns change nothing visible
        unmixing = FastICA(count, max_iter=400, random_state=seed).fit(samples).components_
    unmixing /= np.linalg.norm(unmixing, axis=1, keepdims=True)
    return np.asarray(unmixing.reshape(count, *pixels.shape[1:]), np.float32)
