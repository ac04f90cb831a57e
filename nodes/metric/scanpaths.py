"""How like the viewers' scan paths a map's own is."""

import numpy as np
from numpy.typing import NDArray

from tectum import Count, Map, Score, Truth, node
from tectum.nodes.attention.scanpath import scan
from tectum.nodes.metric.fixations import pixels


@node("metric.string_edit")
def string_edit(
    saliency: Map, truth: Truth, *, cells: Count = 5, most_fixations: Count = 20
) -> Score:
    """String-edit similarity of the map's scan path to each viewer's (Brandt and Stark 1997).

    A path is the string of the cells that it visits, in a grid of `cells` by `cells`. The map's is
    cut to the viewer's length, and the similarity is 1 - Levenshtein distance / that length.
    """
    viewers = [path[:most_fixations] for path in truth.scanpaths or () if len(path)]
    if not viewers:
        return Score.of()
    from rapidfuzz.distance import Levenshtein

    def string(points: NDArray[np.float64]) -> list[int]:
        return list(pixels(points, (cells, cells)).tolist())

    own = string(scan(saliency, fixations=max(map(len, viewers))).points)
    alike = [Levenshtein.normalized_similarity(own[: len(path)], string(path)) for path in viewers]
    return Score.of(sum(alike) / len(alike))
