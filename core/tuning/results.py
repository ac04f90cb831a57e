"""What a search found, and the files that say so."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tectum.comparison.statistics import standings
from tectum.comparison.trial import Result
from tectum.graph.yaml_file import dump_yaml
from tectum.media.files import write_csv
from tectum.runner.record import Record
from tectum.tuning.search import WHOLE, Candidate
from tectum.values.scores import Score

BEST = "best.yaml"
FILES = (BEST, "best.npz", "scores.csv", "per_input.csv", "trials.csv", "folds.csv", "run.json")
VARIANTS = ("default", "tuned")


class HeldOut(NamedTuple):
    """One input's results, with the default graph and with the one that its fold chose."""

    fold: int
    default: Result
    tuned: Result


class Tuning(list[dict[str, Any]]):
    """The rows of `scores.csv`, as dicts that pandas accepts. The rest are attributes."""

    #: The name of the score that was searched for.
    metric: str
    #: The chosen value of each searched key.
    best: dict[str, Any]
    #: The graph file with those values.
    graph: Path
    per_input: list[dict[str, Any]]
    trials: list[dict[str, Any]]
    folds: list[dict[str, Any]]
    inputs: list[Record]

    def write_tables(self, folder: Path) -> None:
        tables = {
            "scores": self,
            "per_input": self.per_input,
            "trials": self.trials,
            "folds": self.folds,
        }
        for name, rows in tables.items():
            cells = (map(as_cell, row.values()) for row in rows)
            write_csv(folder / f"{name}.csv", list(rows[0]), cells)


def tabulate(
    held_out: Sequence[HeldOut],
    candidates: Sequence[Candidate],
    chosen: Mapping[int, Candidate],
    keys: Sequence[str],
    metric: str,
    seed: int,
) -> Tuning:
    """`chosen` is by search, and `keys` are those that were searched."""
    table: dict[str, dict[int, list[Score | None]]] = defaultdict(dict, {metric: {}})
    per_input = []
    for place, (fold, *results) in enumerate(held_out):
        for variant, result in enumerate(results):
            for name, score in result.scores[0].items():
                table[name].setdefault(variant, [None] * len(held_out))[place] = score
                row = {"variant": VARIANTS[variant], "input": result.record.path, "metric": name}
                per_input.append(row | {"value": score.value, "fold": fold})
    found = Tuning(
        {"variant": VARIANTS[v], "metric": name, "mean": s.mean, "low": s.low, "high": s.high}
        for name, scores in table.items()
        for v, s in sorted(standings(scores, seed).items())
    )
    found.metric = metric
    found.best = chosen[WHOLE].settings
    found.per_input = per_input
    found.trials = [
        _described(c, keys) | {metric: c.values[WHOLE] if c.values else None, "failure": c.fault}
        for c in candidates
    ]
    found.folds = [{"fold": f} | _described(c, keys) for f, c in chosen.items() if f != WHOLE]
    return found


def as_cell(value: Any) -> Any:
    """As it would be typed after `--set`."""
    if isinstance(value, float):
        return float(f"{value:.7g}")
    return dump_yaml(value, flow=True).strip() if isinstance(value, list | dict) else value


def _described(candidate: Candidate, keys: Sequence[str]) -> dict[str, Any]:
    return {"trial": candidate.number + 1} | {key: candidate.settings.get(key) for key in keys}
