"""The standings on every metric, and what they say in a sentence and in a table."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from tectum.comparison.sheet import Sheet
from tectum.comparison.statistics import LEVEL, Standing, standings
from tectum.comparison.variants import Variant

#: The first of these that applies ranks the variants.
LEADING = ("auc_judd", "frame_auc", "f_measure", "mota", "cc", "found")
MOST_NAMED = 4  # variants in a list within a sentence
TIMING = "Time is the median for a variant's own nodes, without decoding or scoring."
LEGEND = "* best   = tied with the best   ? too few inputs to tell   ↓ lower is better"


class Cell(NamedTuple):
    value: str
    #: "*" for the best, "=" for one that is tied with it, and "?" if the inputs are too few.
    mark: str = ""
    interval: str = ""


class Table(NamedTuple):
    """Its first column names the rows."""

    name: str
    caption: str
    header: list[str]
    rows: list[list[Cell]]


class Ranking:
    def __init__(self, variants: Sequence[Variant], sheet: Sheet, seed: int) -> None:
        self.names = [variant.name for variant in variants]
        self.references = {variant.index for variant in variants if variant.baseline}
        found = {m: standings(own, seed, self.references) for m, own in sheet.columns.items()}
        defined = [metric for metric in found if next(iter(found[metric].values())).best]
        #: The metric that ranks the variants, if any has a value.
        self.lead = next((m for m in (*LEADING, *defined) if m in defined), None)
        #: By metric, the leading one first, and by variant.
        self.standings = {m: found[m] for m in sorted(found, key=lambda m: m != self.lead)}
        costs = sheet.costs()
        #: Milliseconds a frame.
        self.costs = {v.index: costs[v.index] for v in variants if v.timed and v.index in costs}
        ranked = [*self.standings.get(self.lead or "", ()), *range(len(variants))]
        #: The variants, best first.
        self.order = sorted(dict.fromkeys(ranked), key=self.references.__contains__)

    def verdict(self) -> str:
        """Which variant is best on the leading metric, by how much, and which are tied with it."""
        if self.lead is None:
            why = (
                "no metric has a value" if self.standings else "nothing was scored against --truth"
            )
            return f"No variant can be ranked: {why}."
        ranked = self.standings[self.lead]
        best, *others = (v for v in ranked if v not in self.references and _has_value(ranked[v]))
        name, first = self.names[best], ranked[best]
        score = f"{self.lead} ({first.mean:.3f}{', lower is better' * first.lower_is_better})"
        if not others:
            return f"{name} scores {first.mean:.3f} on {self.lead}."
        lead = f"{_amount(first.mean - ranked[others[0]].mean)} ahead of {self.names[others[0]]}"
        tied = [v for v in others if ranked[v].tied]
        if first.inputs < first.needed:
            return (
                f"There are too few inputs to tell which is best: {first.inputs}, where it takes "
                f"{first.needed}. On these, {name} leads on {score}, {lead}."
            )
        if not tied:
            return f"{name} is best on {score}, {lead}. No other is tied with it."
        verb = "is" if len(tied) == 1 else "are"
        return f"{name} leads on {score}, {lead}, but {self._listed(tied)} {verb} tied with it."

    def remarks(self) -> list[str]:
        """What may change the choice: time, other metrics, and the baseline."""
        undefined = [
            m for m, own in self.standings.items() if not any(map(_has_value, own.values()))
        ]
        remarks = []
        if self.lead is not None:
            ranked = self.standings[self.lead]
            best = self.order[0]
            tied = [v for v in ranked if (ranked[v].best or ranked[v].tied) and v in self.costs]
            if len(tied) > 1 and ranked[best].inputs >= ranked[best].needed:
                quickest = min(tied, key=self.costs.__getitem__)
                time = f"{self.costs[quickest]:.3g} ms a frame"
                remarks.append(f"The quickest of those is {self.names[quickest]}, at {time}.")
            remarks += self._other_winners(best)
            for v in self.references.intersection(ranked):
                if (ranked[v].mean <= ranked[best].mean) == ranked[v].lower_is_better:
                    remarks.append(f"No variant beats {self.names[v]}, at {ranked[v].mean:.3f}.")
        if undefined:
            why = ": it takes both normal and abnormal frames" * ("frame_auc" in undefined)
            remarks.append(f"These inputs give no value for {', '.join(undefined)}{why}.")
        return remarks

    def method(self) -> str:
        if self.lead is None:
            return TIMING
        count = self.standings[self.lead][self.order[0]].inputs
        return (
            f"Scores over {count:,} input{'s' * (count != 1)}, with 95% bootstrap intervals. "
            "* marks the best, and = those that are tied with it: every pair is tested on the same "
            "inputs, by a t-test on jackknife pseudo-values with Holm's correction, at "
            f"{LEVEL:.0%}. ? marks where the inputs are too few to tell, and ↓ a metric on which "
            "lower is better. A baseline is not ranked. " + TIMING
        )

    def title(self, metric: str) -> str:
        return (
            f"{metric} ↓" if next(iter(self.standings[metric].values())).lower_is_better else metric
        )

    def table(self, caption: str = "") -> Table:
        rows = [
            [
                Cell(self.names[v]),
                *(_cell(ranked.get(v)) for ranked in self.standings.values()),
                Cell(f"{self.costs[v]:.2f}" if v in self.costs else ""),
            ]
            for v in self.order
        ]
        header = ["variant", *map(self.title, self.standings), "ms a frame"]
        return Table("scores", caption, header, rows)

    def _other_winners(self, best: int) -> list[str]:
        metrics = defaultdict(list)
        for metric, ranked in self.standings.items():
            if best in ranked and ranked[best].from_best and not ranked[best].tied:
                metrics[next(iter(ranked))].append(metric)
        return [f"{self.names[v]} is better on {', '.join(own)}." for v, own in metrics.items()]

    def _listed(self, variants: Sequence[int]) -> str:
        names = [self.names[v] for v in variants]
        if len(names) > MOST_NAMED:
            names[MOST_NAMED - 1 :] = [f"{len(names) - MOST_NAMED + 1} more"]
        return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _has_value(standing: Standing) -> bool:
    return math.isfinite(standing.mean)


def _amount(gap: float) -> str:
    return f"{abs(gap):.3f}" if abs(gap) >= 0.0005 or not gap else "under 0.001"


def _cell(standing: Standing | None) -> Cell:
    if standing is None or not _has_value(standing):
        return Cell("" if standing is None else "n/a")
    tie = "=" if standing.inputs >= standing.needed else "?"
    mark = "*" if standing.best else tie * standing.tied
    has_interval = standing.inputs > 1 and math.isfinite(standing.low)
    interval = f"{standing.low:.3f} to {standing.high:.3f}" if has_interval else ""
    return Cell(f"{standing.mean:.3f}", mark, interval)
