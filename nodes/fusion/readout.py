"""A fusion that is fitted to where people look."""

import warnings
from collections.abc import Callable
from dataclasses import field
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
from annotated_types import Ge, Le

from tectum import (
    Count,
    Evidence,
    Fraction,
    Layers,
    Map,
    Maps,
    Memory,
    MemoryFileError,
    Network,
    NonNegative,
    Positive,
    Truth,
    UsageError,
    node,
    once,
    to_unit_range,
)
from tectum.nodes.fusion.layers import hidden_sums, identity_of, sampled
from tectum.nodes.fusion.network import Array, fit, read_network
from tectum.nodes.fusion.normalizing import amplified, naive_sum
from tectum.nodes.fusion.weighted import check_names
from tectum.nodes.maps.shaping import blur_matrix, gaussian, prior

#: The blurs at which each map is read, as shares of the side of a square of the same area.
BLURS = (0.018, 0.046, 0.115)
PLACES, MOST_PICTURES = 400, 1500  # that are kept to be fitted to
MOST_BYTES = 1_600_000_000  # of those, so that a wide backbone's memory file can still be read
ENOUGH_PICTURES = 100
BACKBONE = "backbone"  # what the report calls the layers, as a channel


class Read(NamedTuple):
    map: Map
    evidence: Evidence


class Fitted(NamedTuple):
    network: Network


def features(stack: Array) -> Array:
    """(views, maps, places): each map at each blur, standardized; then as it is."""
    _, height, width = stack.shape
    mean, out = (
        stack.mean(axis=(1, 2), keepdims=True),
        np.empty((len(BLURS) + 1, *stack.shape), "f"),
    )
    centred = stack - mean
    for view, share in zip(out, BLURS, strict=False):
        down, across = (blur_matrix(n, share * (height * width) ** 0.5) for n in (height, width))
        np.matmul(down, (centred.reshape(-1, width) @ across.T).reshape(stack.shape), out=view)
    out[-1] = out[0] + mean
    out[:-1] /= out[0].std(axis=(1, 2), keepdims=True) + np.float32(0.02)
    return out.reshape(len(out), len(stack), -1)


@node("fusion.readout")
class Readout:
    """Read every map, at three blurs, through a small network that is fitted to fixations.

    The network is that of `file`, until truth has taught the memory one of its own, from scratch,
    at the end of a run. A map that the network knows and is not given counts as its average. Each
    channel that it does not know is stretched to [0, 1], and added to its map with the weight
    `added`. With no network, the maps are summed.

    It also reads a backbone's `layers`, and then refuses any weights but those it was fitted to. It
    is fitted for `epochs` with the weight `decay`, to fixations that are smoothed by `sharpness` of
    the longest side. Its map is blurred by `blur` of the side of a square of the same area.
    """

    file: Path | None = None
    units: Annotated[int, Ge(1), Le(1024)] = 32
    added: NonNegative = 1.0
    epochs: Count = 50
    decay: Annotated[float, Ge(0), Le(100)] = 1.0
    sharpness: Positive = 0.013
    blur: Fraction = BLURS[0]
    memory: Memory
    _shipped: Network | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        if self.file is not None:
            self._shipped = _read_once(self.file)

    def __call__(self, maps: Maps, truth: Truth | None = None, layers: Maps | None = None) -> Read:
        deep = None if layers is None else Layers.of(layers)
        shape = next(iter(maps.values())).shape
        is_learning = truth is not None and not self.memory.frozen
        target = truth.attention(shape, self.sharpness) if truth and is_learning else None
        if target is not None and target.any():
            self._keep(maps, deep, target)
        network = self._network()
        if network and identity_of(deep) != network.backbone:
            if not is_learning:
                raise UsageError(
                    f"the network was fitted with {_told(network.backbone)}, and is given "
                    f"{_told(identity_of(deep))}. Use the graph and settings that it was fitted "
                    "with, or fit another, by `tectum run` with --truth and a new --memory."
                )
            network = None
        if network and maps.keys().isdisjoint(network.names):
            if truth is None:
                first = next(iter(maps))
                raise UsageError(
                    f'the network was fitted to none of these maps, such as "{first}": '
                    "teach it with --truth."
                )
            network = None
        if network is None:
            return Read(naive_sum(maps), Evidence(maps))
        if self.added != Readout.added and maps.keys() <= set(network.names):
            raise UsageError("`added` has no effect: the network knows every map that it is given.")
        read = partial(_with_added, network, self.added, self.blur)
        return Read(read(maps, deep), Evidence(maps, partial(_gains, read, deep)))

    def end_run(self) -> Fitted:
        pictures = [value for key, value in self.memory.items() if key.startswith("picture ")]
        if pictures and not self.memory.frozen and self.memory.get("fitted") != self.memory["seen"]:
            if self._shipped and len(pictures) < ENOUGH_PICTURES:
                warnings.warn(
                    f"a network fitted to only {len(pictures)} pictures replaces that of its file; "
                    f"it takes about {ENOUGH_PICTURES} to do as well",
                    stacklevel=1,
                )
            names = tuple(self.memory["names"].tolist())
            self.memory |= fit(names, pictures, self.units, self.epochs, self.decay).arrays()
            self.memory["fitted"] = self.memory["seen"].copy()
        empty = np.zeros(0, np.float32)
        return Fitted(self._network() or Network((), empty, empty, empty, empty))

    def _network(self) -> Network | None:
        if "fitted" not in self.memory:
            return self._shipped
        arrays = {name: self.memory[name] for name in ("mean", "weights", "bias", "output")}
        backbone = str(self.memory.get("backbone", ""))
        return Network(tuple(self.memory["names"].tolist()), backbone=backbone, **arrays)

    def _keep(self, maps: Maps, layers: Layers | None, target: Map) -> None:
        """Sample places, half where people looked and half anywhere, weighted to undo that."""
        check_names(self.memory, maps)
        if "seen" not in self.memory:
            self.memory["backbone"] = np.array(identity_of(layers))
        elif str(self.memory.get("backbone", "")) != identity_of(layers):
            raise MemoryFileError("the memory was fitted with another backbone, or other layers.")
        seen = self.memory.array("seen", (), np.int64)
        random, density = np.random.default_rng(int(seen)), target.ravel() / target.sum(dtype=float)
        chance = (density / density.sum() + 1 / target.size) / 2
        places = random.choice(target.size, PLACES, p=chance / chance.sum())
        shares = density[places] / chance[places]
        # The centre prior explains its part, so that the network need not.
        offsets = np.log(prior(target.shape).ravel()[places] / (target.size * chance[places]))
        rows = features(np.array(list(maps.values()))).reshape(-1, target.size)[:, places].T
        if layers is not None:
            rows = np.c_[rows, sampled(layers, target.shape, places)]
        most = min(MOST_PICTURES, MOST_BYTES // (rows.size * np.dtype(np.float16).itemsize))
        slot = int(seen) if seen < most else random.integers(seen + 1)
        if slot < most:
            kept = np.c_[rows.clip(-6e4, 6e4), shares / shares.sum(), offsets]
            self.memory[f"picture {slot}"] = kept.astype(np.float16)
        seen += 1
        for key in (key for key in self.memory if key.startswith("picture ")):
            self.memory[key].setflags(write=False)  # so that it is not copied for each input


_read_once = once(read_network)


def _told(identity: str) -> str:
    weights, _, layers = identity.partition(" ")
    return f"the layers {layers} of the weights {weights[:8]}" if identity else "no backbone"


def _channel(name: str) -> str:
    return name.partition(".")[0]


def _with_added(
    network: Network, weight: float, blur: float, maps: Maps, layers: Layers | None
) -> Map:
    known = {name: values for name, values in maps.items() if name in network.names}
    total = np.zeros_like(next(iter(maps.values())))
    if known:
        total = gaussian(predict(network, known, layers), blur * total.size**0.5)
    scale = np.float32(weight * (total.max() or 1))
    for channel in dict.fromkeys(_channel(name) for name in maps if name not in known):
        own = {n: values for n, values in maps.items() if _channel(n) == channel and n not in known}
        total = total + scale * to_unit_range(amplified(own))
    return total


def _gains(read: Callable[[Maps, Layers | None], Map], layers: Layers | None, maps: Maps) -> Maps:
    """How much more attention each place gets with a channel than without."""
    channels = [*dict.fromkeys(map(_channel, maps))]
    if len(channels) < 2:
        return Evidence(maps).panels()
    channels += [] if layers is None else [BACKBONE]

    def share(without: str) -> Map:
        others = {name: values for name, values in maps.items() if _channel(name) != without}
        found = read(others, None if without == BACKBONE else layers)
        return np.asarray(found / (found.sum() or 1), np.float32)

    whole = share("")
    gains = {channel: np.maximum(whole - share(channel), 0) for channel in channels}
    total = sum(float(gain.sum()) for gain in gains.values()) or 1
    # Rounding the running total makes the shares add up to 100.
    ends = np.rint(np.cumsum([100 * gain.sum() / total for gain in gains.values()]))
    shares = np.diff(ends, prepend=0)
    return {f"{name}: {part:.0f}%": gains[name] for name, part in zip(gains, shares, strict=True)}


def predict(network: Network, maps: Maps, layers: Layers | None = None) -> Map:
    """In proportion to how likely each place is to be looked at. Flat maps give a map of 0."""
    stack = np.array(list(maps.values()))
    if np.ptp(stack, axis=(1, 2)).max() < 1e-4:
        return np.zeros(stack.shape[1:], np.float32)
    known = features(stack)
    count = len(known) * len(network.names)
    if tuple(maps) != network.names:
        given = known
        known = np.tile(network.mean[:count].reshape(len(given), -1, 1), given.shape[2])
        known[:, [network.names.index(name) for name in maps]] = given
    rest = hidden_sums(network, layers, count, stack.shape[1:]) if network.backbone else None
    logits = network(known.reshape(count, -1), rest).reshape(stack.shape[1:])
    odds: Map = np.exp((logits - logits.max()).clip(min=-30))
    return odds
