"""The charts of a comparison. The page draws them as SVG, and `paper` as PDF."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tectum.comparison.ranking import Ranking
from tectum.report.charts import Chart, Intervals
from tectum.values.scores import ROC_GRID

MOST_CURVES = 6
NEAR = 0.04  # of a chart's width and height
SIZE = 560, 400


class Figure(NamedTuple):
    name: str
    title: str
    caption: str
    chart: Chart | Intervals


def figures_of(ranking: Ranking) -> Iterator[Figure]:
    if ranking.lead is None:
        return
    ranked = {v: s for v, s in ranking.standings[ranking.lead].items() if math.isfinite(s.mean)}
    title = ranking.title(ranking.lead)
    rows = [
        Intervals.Row(
            f"{_rank(ranking, v)} {ranking.names[v]}".strip(),
            s.mean,
            s.low,
            s.high,
            s.best or s.tied,
        )
        for v, s in ranked.items()
    ]
    caption = (
        f"Each variant's {title}, with its 95% bootstrap interval over the inputs. The best, and "
        "those that are tied with it, are in colour. The test is paired, so intervals may overlap "
        "without a tie."
    )
    yield Figure("ranking", "Ranking", caption, Intervals(rows, title))
    for metric, own in ranking.standings.items():
        drawn = [v for v in own if own[v].roc is not None]
        kept = [
            v for place, v in enumerate(drawn) if place < MOST_CURVES or v in ranking.references
        ]
        curves = {ranking.names[v]: np.c_[ROC_GRID, own[v].roc].tolist() for v in kept}
        if curves:
            chart = Chart(curves, "false positive rate", "true positive rate", *SIZE)
            which = f", for the best {MOST_CURVES} variants" * (len(kept) < len(drawn))
            yield Figure(f"roc-{metric}", "ROC curves", f"The curves under {metric}{which}.", chart)
    timed = [v for v in ranked if v in ranking.costs and v not in ranking.references]
    if len(timed) > 1:
        dots = _grouped({_rank(ranking, v)[:-1]: (ranking.costs[v], ranked[v].mean) for v in timed})
        caption = f"Each variant's {title} against the median time of its nodes. Numbers are ranks."
        chart = Chart(dots, "ms a frame", title, *SIZE, dots=True)
        yield Figure("time", "Score against time", caption, chart)


def _grouped(dots: dict[str, tuple[float, float]]) -> dict[str, list[tuple[float, float]]]:
    """Dots that nearly coincide share a label."""
    points = np.array(list(dots.values()))
    reach = NEAR * np.array([points[:, 0].max(), np.ptp(points[:, 1])])
    groups: dict[int, list[str]] = {}
    for place, name in enumerate(dots):
        near = (first for first in groups if (abs(points[first] - points[place]) <= reach).all())
        groups.setdefault(next(near, place), []).append(name)
    return {", ".join(names): [dots[name] for name in names] for names in groups.values()}


def _rank(ranking: Ranking, variant: int) -> str:
    return "" if variant in ranking.references else f"{ranking.order.index(variant) + 1}."
