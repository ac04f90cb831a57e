"""Features of what is in a frame, how far they are from the usual, and why."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Annotated, Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tectum.graph.kinds import Kind, kind_of
from tectum.values.arrays import Floats, finite_fault


@dataclass(frozen=True)
class Feature:
    """A column of a table of features. Ratios are best given as logarithms."""

    name: str
    #: The least standard deviation: smaller differences mean nothing.
    resolution: float
    #: The values that can occur, for models that need bins.
    span: tuple[float, float] = (0.0, 1.0)
    #: What to expect until a camera has shown otherwise. Without it, nothing is expected.
    prior: float | None = None


@dataclass(frozen=True, eq=False)
class Features:
    """A table with a row for each thing that is to be judged in one frame."""

    #: Names what is learned of this table, and starts the names of its scores.
    name: str
    columns: tuple[Feature, ...]
    values: Floats  # (n, columns); NaN is "not known"
    boxes: Floats  # (n, 4): where each is
    #: The visitor that each belongs to, or 0. A row is never judged by its own visitor's rows.
    ids: NDArray[np.int64]
    #: How much each teaches its place. A thing that passes should add up to about 1.
    weights: Floats
    #: From 0 to 1: how well each was measured. It scales the row's deviations.
    confidence: Floats
    #: (n, 2). A table that has them is also judged by its places and headings.
    velocities: Floats | None = None
    #: The share of a whole visit that each row adds. Only one table, that of the visitors
    #: themselves, has them; it must earn being usual.
    visits: Floats | None = None
    #: For rows that tell of something which began earlier, such as a stay: the time of that.
    since: NDArray[np.float64] | None = None

    @classmethod
    def empty(cls, name: str, columns: tuple[Feature, ...]) -> Self:
        values = np.zeros((0, len(columns)), np.float32)
        none = np.zeros(0, np.float32)
        return cls(name, columns, values, none.reshape(0, 4), np.zeros(0, np.int64), none, none)

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, name: str) -> Floats:
        return self.values[:, [column.name for column in self.columns].index(name)]

    def fault(self) -> str | None:
        return finite_fault(self, "boxes", "weights", "confidence") if len(self.ids) else None

    def select(self, rows: Any) -> Self:
        arrays = {n: v[rows] for n, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **arrays)


@dataclass(frozen=True, eq=False)
class Scores:
    """How far each row of a table is from the usual, in each respect."""

    features: Features
    #: The columns' names; then "place", "heading", "first" and "scarcity", where those apply.
    names: tuple[str, ...]
    #: (n, names), in standard deviations; negative is below the usual.
    deviations: Floats
    #: (n, names): the usual value of a column, and for the others, the usual count or heading.
    usual: Floats
    #: (n, names): how many others each was judged by.
    evidence: Floats

    @classmethod
    def empty(cls, name: str, columns: tuple[Feature, ...]) -> Self:
        rows = Features.empty(name, columns)
        names = tuple(column.name for column in columns)
        return cls(rows, names, rows.values, rows.values, rows.values)

    def fault(self) -> str | None:
        return finite_fault(self, "deviations") if len(self.deviations) else None


@dataclass(frozen=True)
class Reason:
    """One respect in which something is unusual."""

    kind: str  # TABLE.NAME, such as "objects.speed"
    score: float
    value: float
    usual: float
    evidence: float
    #: When it began, if it has a start of its own, as a stay has. Else it is that of its visitor.
    since: float | None = None


@dataclass(frozen=True, eq=False)
class Surprise:
    """How unusual each visitor in a frame is. A score of 1 is the threshold of an event."""

    ids: NDArray[np.int64]  # a visitor's, or 0 for motion that belongs to none
    scores: Floats
    boxes: Floats  # (n, 4): around what is most unusual about each
    #: The reasons of each, strongest first. One that is far from an event has none.
    reasons: tuple[tuple[Reason, ...], ...] = field(repr=False)

    def __len__(self) -> int:
        return len(self.ids)

    def fault(self) -> str | None:
        return finite_fault(self, "scores") if len(self.ids) else None


def _tables_fault(of: Kind, value: Any) -> str | None:
    if not isinstance(value, (dict, Mapping)):
        return f"it is not a mapping of names to {of.name}"
    for name, table in value.items():
        if fault := of.fault(table):
            return f'of "{name}", {fault}'
    return None


_FEATURES = kind_of(Features)
_SCORES = kind_of(Scores)


#: Several Features wires, gathered as Maps gather Map wires.
FeatureTables: TypeAlias = Annotated[
    Mapping[str, Features],
    Kind("FeatureTables", partial(_tables_fault, _FEATURES), item=_FEATURES),
]
ScoreTables: TypeAlias = Annotated[
    Mapping[str, Scores], Kind("ScoreTables", partial(_tables_fault, _SCORES), item=_SCORES)
]
