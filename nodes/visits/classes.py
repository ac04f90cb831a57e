"""The classes of visitors, and which of them the user wants."""

from dataclasses import field, replace
from typing import Annotated, Literal, NamedTuple, get_args

import numpy as np

from tectum import Description, Descriptions, Features, FeatureTables, node
from tectum.nodes.several import ONE_OR_MORE
from tectum.nodes.visits.crops import forget_oldest

Label = Literal["person", "bicycle", "vehicle", "animal", "other"]
LABELS: tuple[str, ...] = get_args(Label)
#: The classes of COCO and of Pascal VOC that each label stands for. All the rest are "other".
MEMBERS = {
    "person": "person",
    "bicycle": "bicycle motorcycle motorbike",
    "vehicle": "car bus truck train boat airplane aeroplane",
    "animal": "bird cat dog horse sheep cow elephant bear zebra giraffe",
}
_LABEL_OF = {name: label for label, names in MEMBERS.items() for name in names.split()}
#: The evidence from which a label is trusted, and that under which one is ruled out.
SURE, RULED_OUT = 0.4, 0.1


def label_of(name: str) -> str:
    return _LABEL_OF.get(name.lower(), "other")


class Chosen(NamedTuple):
    features: FeatureTables
    #: Of all recent visitors.
    descriptions: Descriptions


@node("visits.classes")
class Classes:
    """Gather the visitors' descriptions. With `only`, drop the rows of those of other labels.

    A visitor is dropped only if its label is sure, and nothing suggests a wanted one.
    """

    only: Annotated[tuple[Label, ...], ONE_OR_MORE] = ()
    _known: Descriptions = field(default_factory=lambda: Descriptions({}), init=False)
    _unwanted: set[int] = field(default_factory=set, init=False)

    def __call__(self, features: FeatureTables, descriptions: Descriptions) -> Chosen:
        if descriptions.by_id:
            known = {i: one for i, one in self._known.by_id.items() if i not in descriptions.by_id}
            known |= {i: self._judged(one) for i, one in descriptions.by_id.items()}
            forget_oldest(known)
            self._known = Descriptions(known)
            self._unwanted = {i for i, one in known.items() if not one.wanted}
        if self._unwanted:
            features = {name: self._wanted(rows) for name, rows in features.items()}
        return Chosen(features, self._known)

    def _judged(self, one: Description) -> Description:
        is_other = self.only and all(one.evidence[label] < RULED_OUT for label in self.only)
        return replace(one, wanted=False) if is_other and one.confidence >= SURE else one

    def _wanted(self, rows: Features) -> Features:
        wanted = [identity not in self._unwanted for identity in rows.ids.tolist()]
        return rows if all(wanted) else rows.select(np.array(wanted))
