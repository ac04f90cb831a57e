"""Follows the variants on one input: how far they agree, and the frame at which they do least."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from tectum.comparison.agreement import Agreement, Correlation, SharedTracks
from tectum.comparison.scoring import Treatment
from tectum.comparison.variants import Variant
from tectum.graph.kinds import Kind, kind_of
from tectum.graph.registry import registry
from tectum.media.footage import Footage, Frame
from tectum.runner.session import Session
from tectum.values.arrays import Image, ImageOptions, Map, resize, to_unit_range
from tectum.values.geometry import Tracks
from tectum.values.kinds import FLOAT, MAP, MASK
from tectum.values.peaks import Peaks
from tectum.values.truth import Truth

TRACKS = kind_of(Tracks)
SIDE = 160  # of the maps that are compared and shown
PICTURE_SIDE = 640
EVERY = 10  # frames


class Compared(NamedTuple):
    """The output by which the variants are shown side by side."""

    kind: Kind
    #: Its joint name, by variant.
    names: dict[int, str]


@dataclass
class Glimpse:
    """The variants side by side on one input. Keys are variant indices."""

    kind: Kind
    agreement: dict[tuple[int, int], float] = field(default_factory=dict)
    #: One frame, its truth, and each variant's Map or Tracks there.
    picture: Image | None = None
    time: float = 0
    truth: Truth = field(default_factory=Truth)
    values: dict[int, Any] = field(default_factory=dict)
    #: Each variant's number over time, and the ranges that are labelled abnormal.
    series: dict[int, list[tuple[float, float]]] = field(default_factory=dict)
    ranges: list[list[float]] = field(default_factory=list)

    @property
    def discord(self) -> float:
        return 1 - fmean(self.agreement.values()) if self.agreement else 0.0


def choose_output(
    variants: Sequence[Variant], sessions: Sequence[Session], truth: Truth
) -> Compared:
    """Tracks if those are scored. Otherwise the first kind of which the variants have their own."""
    own = [variant for variant in variants if not variant.baseline]
    slots = {
        name: (lane, session.plan.tap(wire).slot)
        for lane, session in enumerate(sessions)
        for name, wire in session.graph.outputs.items()
    }

    def merit(one: Compared) -> tuple[bool, int, bool]:
        is_scored = one.kind == TRACKS and truth.tracks is not None and bool(one.names)
        return is_scored, len(one.names), len({slots[name] for name in one.names.values()}) > 1

    options = [
        Compared(kind, {v.index: name for v in own if (name := v.output(kind) or _mask(v, kind))})
        for kind in (FLOAT, MAP, TRACKS)
    ]
    return max(options, key=merit)


def _mask(variant: Variant, kind: Kind) -> str | None:
    return variant.output(MASK) if kind == MAP else None


class Onlooker:
    def __init__(self, compared: Compared, treatment: Treatment, footage: Footage) -> None:
        self._names = compared.names
        self._treatment = treatment
        self._rate = footage.rate
        self._size = ImageOptions(size=PICTURE_SIDE).fit(footage.size)
        self._shape = ImageOptions(size=SIDE).fit(footage.size)[::-1]
        self._peaks = {v: Peaks(1 / footage.rate) for v in self._names if compared.kind == FLOAT}
        measure = SharedTracks if compared.kind == TRACKS else Correlation
        self._agreement: Agreement = measure(list(self._names))
        self._glimpse = Glimpse(compared.kind)
        self._frame: Frame | None = None
        self._most = False, -1.0
        self._was_abnormal = False

    def add(self, frame: Frame, values: Mapping[str, Any], truth: Truth) -> None:
        if truth.abnormal and not self._was_abnormal:
            self._glimpse.ranges.append([frame.time, frame.time])
        if truth.abnormal:
            self._glimpse.ranges[-1][1] = frame.time + 1 / self._rate
        self._was_abnormal = bool(truth.abnormal)
        if not self._names or any(name not in values for name in self._names.values()):
            return
        own = {v: values[name] for v, name in self._names.items()}
        for v, peaks in self._peaks.items():
            peaks.add(frame.time, own[v])
        if self._glimpse.kind == TRACKS:
            self._agreement.add(own)
        # The first frame with truth is looked at too, since it may be the only one.
        if not self._peaks and (not frame.index % EVERY or _is_drawn(truth) > self._most[0]):
            self._consider(frame, own, truth)

    def end(self) -> Glimpse:
        glimpse = self._glimpse
        glimpse.series = {v: peaks.points() for v, peaks in self._peaks.items()}
        if length := min(map(len, glimpse.series.values()), default=0):
            self._agreement.add({v: [y for _, y in s[:length]] for v, s in glimpse.series.items()})
        glimpse.agreement = self._agreement.pairs()
        if self._frame:
            glimpse.picture = self._frame.render(self._size, False)
            glimpse.truth = self._small_truth(glimpse.truth)
        return glimpse

    def _consider(self, frame: Frame, own: dict[int, Any], truth: Truth) -> None:
        if self._glimpse.kind == TRACKS:
            counts = [len(tracks) for tracks in own.values()]
            spread = float(np.var(counts) + fmean(counts) / 100)
        else:
            own = {v: self._small(values) for v, values in own.items()}
            self._agreement.add(own)
            stack = np.array(list(own.values()))
            spread = float(stack.var(axis=0).mean() + stack.mean() / 100)
        if (_is_drawn(truth), spread) > self._most:
            self._most = _is_drawn(truth), spread
            self._frame = frame
            self._glimpse = replace(self._glimpse, time=frame.time, truth=truth, values=own)

    def _small(self, values: Any) -> Map:
        """A Map is treated as it is for its scores."""
        small: Map = resize(values.astype(np.float32, copy=False), self._shape)
        if values.dtype == bool:
            return small
        if sigma := self._treatment.blur:
            small = registry.node("maps.blur").target(small, sigma=sigma)
        if weight := self._treatment.center_bias:
            small = registry.node("maps.center_prior").target(small, weight=weight)
        return to_unit_range(small)

    def _small_truth(self, truth: Truth) -> Truth:
        shape = self._size[::-1]
        mask = None if truth.mask is None else resize(truth.mask, shape)
        density = None if truth.density is None else resize(truth.density, self._shape)
        return Truth(None, truth.fixations, density, mask, tracks=truth.tracks)


def _is_drawn(truth: Truth) -> bool:
    return any(
        part is not None for part in (truth.fixations, truth.density, truth.mask, truth.tracks)
    )
