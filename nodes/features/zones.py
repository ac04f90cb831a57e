"""Keeps the rows of features that lie in the zones."""

from dataclasses import field

from tectum import FeatureTables, Mask, node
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
        return {name: rows.select(watched.holds(rows.boxes)) for name, rows in features.items()}
