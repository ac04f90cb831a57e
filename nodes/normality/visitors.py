"""What the models that give each visitor one score share."""

from typing import Any

import numpy as np

from tectum import Features, FeatureTables, Scores


def visitor_rows(features: FeatureTables) -> Features | None:
    """The table of the visitors themselves, if it has any."""
    for rows in features.values():
        if rows.visits is not None and len(rows.ids):
            return rows
    return None


def scores_for(rows: Features, empty: Scores, *columns: Any) -> Scores:
    """Named as `empty` is. The columns are a row's value, deviation, usual value and evidence."""
    values, *judged = np.array(columns, np.float32)[..., None]
    name, named = empty.features.name, empty.features.columns
    table = Features(name, named, values, rows.boxes, rows.ids, rows.weights, rows.confidence)
    return Scores(table, empty.names, *judged)
