"""What each visitor is, from a few of its crops."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tectum import Box, Count, Crops, Description, Descriptions, Floats, Image, node
from tectum.nodes.deep.backbone import MOBILENET, Side
from tectum.nodes.deep.detector import DETR, detect
from tectum.nodes.deep.models import Model, Recipe
from tectum.nodes.deep.runtime import Pretrained, pretrained
from tectum.nodes.track.overlap import iou
from tectum.nodes.visits.boxes import area
from tectum.nodes.visits.classes import LABELS, SURE, label_of
from tectum.nodes.visits.crops import forget_oldest, pixels_of
from tectum.nodes.visits.join import UNDESCRIBED

#: How much each label's evidence counts. A detector sees odd things in a poor crop, and few of
#: them go about.
PRIORS = {"person": 1.0, "bicycle": 1.0, "vehicle": 1.0, "animal": 0.7, "other": 0.3}
#: A bicycle has its rider on it. It is named first if it has this share of that person's evidence.
RIDDEN = 0.6
#: Pixels. COCO calls a thing small under this side, and a detector makes much up of one. Its
#: evidence shrinks with its side.
SMALL = 32
NOTHING = 0.01  # less evidence than this names nothing
#: A visitor whose label is sure is looked at again only if it is this many times as large.
SHARPER = 1.4
#: A glance is checked by a close look if it has this evidence for a label that is new here. A
#: bicycle's thin frame hardly shows at a glance.
HINTS = {"person": 0.25, "bicycle": 0.1, "vehicle": 0.25, "animal": 0.2}
FAMILIAR = 3  # close looks that must bear a label out, before it is no longer new in an input


class Support(NamedTuple):
    value: float
    #: The detector's class.
    name: str


NO_SUPPORT = dict.fromkeys(LABELS, Support(0.0, ""))


@dataclass
class _Looks:
    """What the detector has said of one visitor, by label; and its side in the last look."""

    evidence: dict[str, Support] = field(default_factory=lambda: dict(NO_SUPPORT))
    count: int = 0
    side: float = 0.0


@node("deep.describe")
class Describe:
    """Name each visitor with a `detector`, and embed its looks with a `backbone`'s `layer`.

    The detector sees a visitor's first crop, and later ones until it is sure, up to `looks` in all.
    It glances at a crop scaled to the longest side `size`. If that hints at a label that is new in
    this input, it looks again at `close_size`. Only visitors with a new crop are given.
    """

    detector: Model = DETR
    backbone: Model = MOBILENET
    layer: int | str = -2
    size: Side = 192
    close_size: Side = 416
    looks: Count = 4
    _detector: Pretrained = field(init=False)
    _backbone: Pretrained = field(init=False)
    _confirmed: Counter[str | None] = field(default_factory=Counter, init=False)
    _seen: dict[int, _Looks] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self._detector = pretrained(self.detector, Recipe("detector"))
        self._backbone = pretrained(self.backbone, Recipe("backbone", (self.layer,)))

    def __call__(self, crops: Crops) -> Descriptions:
        if not crops.best:
            return UNDESCRIBED
        found = {i: self._describe(i, pixels_of(crop), crop.box) for i, crop in crops.best.items()}
        forget_oldest(self._seen)
        return Descriptions(found)

    def _describe(self, identity: int, picture: Image, box: Box) -> Description:
        seen = self._seen.setdefault(identity, _Looks())
        side = _side(picture, box)
        is_sure = _label(seen.evidence)[1] >= SURE
        if seen.count < self.looks and (not is_sure or side > SHARPER * seen.side):
            looked = self._look(picture, box)
            seen.evidence = {one: max(seen.evidence[one], looked[one]) for one in LABELS}
            seen.count += 1
            seen.side = side
        (layer,) = self._backbone(picture, self.size)
        label, _ = _label(seen.evidence)
        values = {name: found.value for name, found in seen.evidence.items()}
        name = seen.evidence[label].name if label else ""
        return Description(label, name, values, pooled(layer, box))

    def _look(self, picture: Image, box: Box) -> dict[str, Support]:
        found = self._evidence(picture, box, self.size)
        hinted = (label for label, least in HINTS.items() if found[label].value >= least)
        if any(self._confirmed[label] < FAMILIAR for label in hinted):
            found = self._evidence(picture, box, self.close_size)
            label, confidence = _label(found)
            self._confirmed[label] += confidence >= SURE
        return found

    def _evidence(self, picture: Image, box: Box, size: int) -> dict[str, Support]:
        chances, boxes = detect(self._detector, picture, size)
        trust = min(1, _side(picture, box) / SMALL)
        return evidence_of(trust * chances, boxes, self._detector.classes, box)


def _side(picture: Image, box: Box) -> float:
    """Of a square with as many pixels as the box."""
    return math.sqrt(area(box) * picture.shape[0] * picture.shape[1])


def evidence_of(chances: Floats, boxes: Floats, classes: list[str], box: Box) -> dict[str, Support]:
    """By label: the highest product of a detection's chance, its IoU with the box, and a prior."""
    by_class = (chances * iou(boxes.astype(float), np.array([box]))).max(axis=0)
    found = dict(NO_SUPPORT)
    for name, value in zip(classes, by_class.tolist(), strict=True):
        label = label_of(name)
        found[label] = max(found[label], Support(PRIORS[label] * value, name))
    return found


def _label(evidence: dict[str, Support]) -> tuple[str | None, float]:
    """With its evidence."""
    label = max(evidence, key=evidence.__getitem__)
    if label == "person" and evidence["bicycle"].value > RIDDEN * evidence["person"].value:
        label = "bicycle"
    return (label, evidence[label].value) if evidence[label].value >= NOTHING else (None, 0.0)


def pooled(layer: Floats, box: Box) -> Floats:
    """The mean of each channel over the box, as a vector of unit length."""
    down = _coverage(layer.shape[1], box[1], box[3])
    across = _coverage(layer.shape[2], box[0], box[2])
    mean = layer @ across @ down
    return np.asarray(mean / (np.linalg.norm(mean) or 1), np.float32)


def _coverage(cells: int, low: float, high: float) -> Floats:
    """How much of each cell lies between two fractions. Never all 0."""
    edges = np.arange(cells + 1).clip(low * cells, high * cells)
    return np.asarray(np.diff(edges) + 1e-6, np.float32)
