"""Adds up the inputs' results, and writes the tables and the page."""

import heapq
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tectum.comparison.figures import figures_of
from tectum.comparison.gallery import Entry, entry_of
from tectum.comparison.likeness import TRACKS, Glimpse
from tectum.comparison.paper import write_paper
from tectum.comparison.ranking import Cell, Ranking, Table
from tectum.comparison.sheet import Sheet
from tectum.comparison.trial import Result
from tectum.comparison.variants import Variant
from tectum.media.files import write_csv
from tectum.media.ledger import REPORT_FOLDER
from tectum.media.writers import write_picture
from tectum.report.page import render_page
from tectum.runner.folder import OutputFolder
from tectum.runner.record import Record

SHOWN = 6  # inputs in each of the page's two galleries
MOST_AGREEING = 16  # variants in the table of agreement
HEADERS = {
    "scores": "variant metric mean low high",
    "per_input": "variant input metric value",
    "differences": "variant metric best difference low high tie p",
    "pairs": "metric better worse difference low high tie p",
    "costs": "variant ms_per_frame",
}
PAPER_FOLDER = "paper"


class Comparison(list[dict[str, Any]]):
    """The rows of `scores.csv`, as dicts that pandas accepts. The rest are attributes."""

    #: Which variant is best; and what else may change the choice.
    verdict: str
    remarks: list[str]
    differences: list[dict[str, Any]]
    pairs: list[dict[str, Any]]
    costs: list[dict[str, Any]]
    #: The ranked table, as text.
    table: list[dict[str, str]]
    inputs: list[Record]
    report: Path

    def __init__(self, ranking: Ranking, sheet: Sheet) -> None:
        names = self._names = ranking.names
        self._sheet = sheet
        every = [(m, v, s) for m, ranked in ranking.standings.items() for v, s in ranked.items()]
        super().__init__(
            {"variant": names[v], "metric": m, "mean": s.mean, "low": s.low, "high": s.high}
            for m, v, s in every
        )
        self.verdict = ranking.verdict()
        self.remarks = ranking.remarks()
        self.differences = []
        self.pairs = []
        for metric, v, standing in every:
            for place, (other, gap) in enumerate(standing.differences.items()):
                test = {"difference": gap.value, "low": gap.low, "high": gap.high}
                test |= {"tie": gap.is_tie, "p": gap.p}
                if not place:
                    who = {"variant": names[v], "metric": metric, "best": names[other]}
                    self.differences.append(who | test)
                if not standing.is_reference:
                    who = {"metric": metric, "better": names[other], "worse": names[v]}
                    self.pairs.append(who | test)
        self.costs = [{"variant": names[v], "ms_per_frame": c} for v, c in ranking.costs.items()]
        table = ranking.table()
        self.table = [
            {title: cell.value + cell.mark for title, cell in zip(table.header, row, strict=True)}
            for row in table.rows
        ]
        self.inputs = [sheet.records[place] for place in sorted(sheet.records)]

    @property
    def per_input(self) -> list[dict[str, Any]]:
        return list(self.rows_by_input())

    def rows_by_input(self) -> Iterable[dict[str, Any]]:
        for place in self._sheet.done:
            for variant, name in enumerate(self._names):
                row = {"variant": name, "input": self._sheet.records[place].path}
                for metric, score in self._sheet.scores_of(place, variant):
                    yield row | {"metric": metric, "value": score.value}


class Summary:
    """Of each input it keeps the scores. It keeps the pictures of only a few."""

    def __init__(self, variants: list[Variant], inputs: int) -> None:
        self.variants = variants
        self._sheet = Sheet(inputs)
        self._first: dict[int, Glimpse] = {}
        self._discordant: list[tuple[float, int, Glimpse]] = []
        #: By pair of variants: the sum of their agreement, and the inputs that gave one.
        self._agreement: Counter[tuple[int, int]] = Counter()
        self._agreed: Counter[tuple[int, int]] = Counter()
        self._of_tracks = False

    def add(self, place: int, result: Result) -> None:
        glimpse = result.glimpse
        self._sheet.add(place, result)
        if result.record.status != "failed" and glimpse is not None:
            self._agreement.update(glimpse.agreement)
            self._agreed.update(glimpse.agreement.keys())
            self._of_tracks = glimpse.kind == TRACKS
            if place < SHOWN:
                self._first[place] = glimpse
            else:
                entry = glimpse.discord, -place, glimpse
                self._discordant = heapq.nlargest(SHOWN, [*self._discordant, entry])

    def conclude(self, seed: int) -> Comparison:
        self._ranking = Ranking(self.variants, self._sheet, seed)
        return Comparison(self._ranking, self._sheet)

    def write(
        self,
        found: Comparison,
        folder: OutputFolder,
        stage: Path,
        facts: Mapping[str, str],
        notes: Sequence[str],
    ) -> None:
        """`facts` name what was compared, and on what."""
        ranking = self._ranking
        lists = vars(found) | {"scores": found, "per_input": found.rows_by_input()}
        for name, header in HEADERS.items():
            write_csv(stage / f"{name}.csv", header.split(), map(_rounded, lists[name]))
        setting = " ".join([*(f"{name}: {text}." for name, text in facts.items()), *notes])
        tables = [ranking.table(f"{found.verdict} {ranking.method()} {setting}")]
        tables += self._agreement_tables()
        figures = list(figures_of(ranking))
        worst, first = self._galleries()
        write_paper(stage / PAPER_FOLDER, tables, figures, list(worst.values()), setting)
        galleries = {
            "Where the variants disagree most" if self._agreed else "Examples": _saved(
                worst, stage
            ),
            "The first inputs": _saved(first, stage),
        }
        folder.retract_summaries()
        folder.note_summaries(folder.move_in(stage))
        render_page(
            folder,
            "compare.html.jinja",
            found=found,
            variants=self.variants,
            facts=facts,
            notes=notes,
            method=ranking.method(),
            is_scored=bool(ranking.standings),
            tables=tables,
            figures=figures,
            galleries=galleries,
        )

    def _agreement_tables(self) -> list[Table]:
        paired = {v for pair in self._agreed for v in pair}
        shown = [v for v in self._ranking.order if v in paired][:MOST_AGREEING]

        def cell(first: int, second: int) -> Cell:
            pair = min(first, second), max(first, second)
            if count := self._agreed[pair]:
                return Cell(f"{self._agreement[pair] / count:.2f}")
            return Cell("1.00" if first == second else "")

        rows = [
            [Cell(f"{number}. {self._ranking.names[v]}"), *(cell(v, other) for other in shown)]
            for number, v in enumerate(shown, 1)
        ]
        measure = (
            "IDF1 of one's tracks against"
            if self._of_tracks
            else "correlation of one's output with"
        )
        caption = f"The {measure} another's, averaged over the inputs on which both show something."
        header = ["variant", *(str(number) for number in range(1, len(shown) + 1))]
        return [Table("agreement", caption, header, rows)] if rows else []

    def _galleries(self) -> tuple[dict[int, Entry], dict[int, Entry]]:
        pool = self._first | {-place: glimpse for _, place, glimpse in self._discordant}
        worst = sorted(pool, key=lambda place: (-pool[place].discord, place))[:SHOWN]
        first = [place for place in sorted(self._first) if place not in worst]

        def entries(places: list[int]) -> dict[int, Entry]:
            made = {p: entry_of(self._sheet, p, pool[p], self._ranking) for p in places}
            return {p: entry for p, entry in made.items() if entry.pictures or entry.chart}

        return entries(worst), entries(first)


def _rounded(row: dict[str, Any]) -> list[Any]:
    return [float(f"{cell:.7g}") if isinstance(cell, float) else cell for cell in row.values()]


def _saved(entries: Mapping[int, Entry], stage: Path) -> list[dict[str, Any]]:
    (stage / REPORT_FOLDER).mkdir(exist_ok=True)
    shown = []
    for place, entry in entries.items():
        figures = []
        for number, (caption, pixels) in enumerate(entry.pictures):
            figures.append({"src": f"{REPORT_FOLDER}/{place}-{number}.jpg", "caption": caption})
            write_picture(stage / figures[-1]["src"], pixels)
        shown.append({"path": entry.path, "figures": figures, "chart": entry.chart})
    return shown
