"""Keeps the rows of features that lie in the zones."""

from dataclasses import field

from tectum import Features, FeatureTables, Mask, node
from tectum.nodes.motion.zones import Watched


@node("features.within")
class Within:
    """Drop each row whose box lies outside the mask, so that it is neither judged nor learned."""

    _watched: Watched | None = field(default=None, init=False)

    def __call__(self, features: FeatureTables, zones: Mask | None = None) -> FeatureTables:
        if zones is None:
            return features
        watched = self._watched = Watched.of(zones, self._watched)
        if watched.everything:
            return features
        return {name: _within(rows, watched) for name, rows in features.items()}


def _within(rows: Features, watched: Watched) -> Features:
    if not len(rows):
        return rows
    inside = watched.holds(rows.boxes)
    return rows if inside.all() else rows.select(inside)
