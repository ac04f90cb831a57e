"""Adds up the inputs' results, and writes the tables and the page."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from tectum.comparison.likeness import Glimpse
from tectum.comparison.statistics import Standing, standings
from tectum.comparison.trial import Result
from tectum.comparison.variants import Variant
from tectum.media.files import write_csv
from tectum.media.ledger import REPORT_FOLDER
from tectum.media.writers import write_picture
from tectum.report.charts import Chart
from tectum.report.page import render_page
from tectum.runner.folder import OutputFolder
from tectum.runner.record import Record
from tectum.values.painting import heat
from tectum.values.scores import ROC_GRID, Score

SHOWN = 6  # inputs in each of the page's two galleries
LEADING = (
    "auc_judd",
    "frame_auc",
    "f_measure",
    "mota",
    "cc",
)  # the first one found ranks the table


class Comparison(list[dict[str, Any]]):
    """The rows of `scores.csv`, as dicts that pandas accepts. The rest are attributes."""

    per_input: list[dict[str, Any]]
    differences: list[dict[str, Any]]
    costs: list[dict[str, Any]]
    #: The ranked table, as text.
    table: list[dict[str, str]]
    inputs: list[Record]
    report: Path


class Summary:
    """Of each input it keeps the scores. It keeps the pictures of only a few."""

    def __init__(self, variants: list[Variant]) -> None:
        self.variants = variants
        self._results: dict[int, Result] = {}
        self._first: dict[int, Glimpse] = {}
        self._discordant: list[tuple[float, int, Glimpse]] = []
        self._agreement = np.zeros((len(variants),) * 2)

    def add(self, place: int, result: Result) -> None:
        glimpse, result.glimpse, self._results[place] = result.glimpse, None, result
        if glimpse is not None:
            self._agreement += glimpse.agreement
            if place < SHOWN:
                self._first[place] = glimpse
            else:
                entry = glimpse.discord, -place, glimpse
                self._discordant = heapq.nlargest(SHOWN, [*self._discordant, entry])

    def write(self, folder: OutputFolder, stage: Path, seed: int, notes: list[str]) -> Comparison:
        every = [self._results[place] for place in sorted(self._results)]
        done = [result for result in every if result.record.status != "failed"]
        ranks, costs = _ranks(done, seed), _costs(done)
        names = [variant.name for variant in self.variants]
        found = Comparison(
            {"variant": names[v], "metric": metric, "mean": s.mean, "low": s.low, "high": s.high}
            for metric, ranked in ranks.items()
            for v, s in ranked.items()
        )
        found.inputs, found.report = [r.record for r in every], folder.root / "report.html"
        found.per_input = [
            {
                "variant": names[v],
                "input": result.record.path,
                "metric": metric,
                "value": score.value,
            }
            for result in done
            for v, scores in result.scores.items()
            for metric, score in scores.items()
        ]
        found.differences = [
            {"variant": names[v], "metric": metric, "best": names[next(iter(ranked))]}
            | {"difference": s.gap, "low": s.gap_low, "high": s.gap_high, "tie": s.tied}
            for metric, ranked in ranks.items()
            for v, s in ranked.items()
            if not s.best
        ]
        found.costs = [{"variant": names[v], "ms_per_frame": cost} for v, cost in costs.items()]
        found.table = _table(names, ranks, costs, intervals=False)
        for name, header in _HEADERS.items():
            rows = found if name == "scores" else getattr(found, name)
            cells = (
                [float(f"{v:.7g}") if isinstance(v, float) else v for v in r.values()] for r in rows
            )
            write_csv(stage / f"{name}.csv", header.split(), cells)
        galleries = {title: list(self._gallery(stage, chosen)) for title, chosen in self._choices()}
        folder.retract_summaries()
        folder.note_summaries(folder.move_in(stage))
        shown = [i for i in range(len(names)) if np.isfinite(self._agreement[i, i]) and done]
        render_page(
            folder,
            "compare.html.jinja",
            records=found.inputs,
            variants=self.variants,
            notes=notes,
            table=_table(names, ranks, costs, intervals=True),
            scored=len(done) if ranks else 0,
            charts=list(_charts(names, ranks, costs)),
            agreement=[
                {"": f"{i + 1}. {names[i]}"}
                | {j + 1: f"{self._agreement[i, j] / len(done):.2f}" for j in shown}
                for i in shown
            ],
            galleries=galleries,
        )
        return found

    def _choices(self) -> Iterator[tuple[str, dict[int, Glimpse]]]:
        pool = self._first | {-place: glimpse for _, place, glimpse in self._discordant}
        worst = sorted(pool, key=lambda place: (-pool[place].discord, place))[:SHOWN]
        yield "Where the variants disagree most", {place: pool[place] for place in worst}
        yield "The first inputs", {p: pool[p] for p in sorted(self._first) if p not in worst}

    def _gallery(self, stage: Path, chosen: dict[int, Glimpse]) -> Iterator[dict[str, Any]]:
        (stage / REPORT_FOLDER).mkdir(exist_ok=True)
        for place, glimpse in chosen.items():
            result, figures = self._results[place], []
            at = f"at {glimpse.time:.1f} s" if result.record.seconds else "picture"
            pictures = {} if glimpse.picture is None else {at: glimpse.picture}
            for v, values in glimpse.maps.items():
                scores = result.scores.get(v, {})
                lead = next((f": {m} {scores[m].value:.3f}" for m in LEADING if m in scores), "")
                pictures[self.variants[v].name + lead] = heat(values, glimpse.picture)
            for number, (caption, pixels) in enumerate(pictures.items()):
                figures.append({"src": f"{REPORT_FOLDER}/{place}-{number}.jpg", "caption": caption})
                write_picture(stage / figures[-1]["src"], pixels)
            lines = {self.variants[v].name: _peaking_at_one(s) for v, s in glimpse.series.items()}
            chart = Chart(lines, y_label="share of its peak") if lines else None
            if figures or chart:
                yield {"path": result.record.path, "figures": figures, "chart": chart}


_HEADERS = {
    "scores": "variant metric mean low high",
    "per_input": "variant input metric value",
    "differences": "variant metric best difference low high tie",
    "costs": "variant ms_per_frame",
}
Ranks = dict[str, dict[int, Standing]]


def _peaking_at_one(points: list[tuple[float, float]]) -> list[tuple[float, float]]:
    top = max((abs(value) for _, value in points), default=0) or 1
    return [(time, value / top) for time, value in points]


def _ranks(results: list[Result], seed: int) -> Ranks:
    table: dict[str, dict[int, list[Score | None]]] = defaultdict(dict)
    for place, result in enumerate(results):
        for variant, scores in result.scores.items():
            for metric, score in scores.items():
                table[metric].setdefault(variant, [None] * len(results))[place] = score
    order = [metric for metric in LEADING if metric in table][:1] + list(table)
    return {metric: standings(table[metric], seed) for metric in dict.fromkeys(order)}


def _costs(results: list[Result]) -> dict[int, float]:
    warm = [result for result in results if not result.cold] or results
    return {v: median(r.costs[v] for r in warm) for v in sorted(warm[0].costs)} if warm else {}


def _table(
    names: list[str], ranks: Ranks, costs: dict[int, float], *, intervals: bool
) -> list[dict[str, str]]:
    def cell(standing: Standing | None) -> str:
        if standing is None:
            return ""
        text = f"{standing.mean:.3f}" + ("*" if standing.best else "=" if standing.tied else "")
        return f"{text}\n({standing.low:.3f} to {standing.high:.3f})" if intervals else text

    order = dict.fromkeys([*next(iter(ranks.values()), ()), *costs])
    return [
        {"variant": names[v]}
        | {metric: cell(ranked.get(v)) for metric, ranked in ranks.items()}
        | {"ms a frame": f"{costs[v]:.2f}"}
        for v in order
    ]


def _charts(names: list[str], ranks: Ranks, costs: dict[int, float]) -> Iterator[tuple[str, Chart]]:
    for number, (metric, ranked) in enumerate(ranks.items()):
        ordered = sorted(ranked.items())
        curves = {
            names[v]: np.c_[ROC_GRID, s.roc].tolist() for v, s in ordered if s.roc is not None
        }
        if curves:
            yield "ROC curves", Chart(curves, "false positive rate", "true positive rate", 560, 400)
        dots = {names[v]: [(costs[v], s.mean)] for v, s in ordered if np.isfinite(s.mean)}
        if number == 0 and dots:
            yield "Score against time", Chart(dots, "ms a frame", metric, 560, 400, dots=True)
