"""Every trial's score on every input, on disk, so that none is made twice."""

import sqlite3
import time
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from tectum.errors import TectumError
from tectum.values.scores import Score, Table, weighted_mean

SAVE_SECONDS = 1.0  # of work, which a kill may lose
_SCHEMA = """
CREATE TABLE IF NOT EXISTS scores (
    trial TEXT, input TEXT, width INTEGER, rows BLOB, PRIMARY KEY (trial, input)
) WITHOUT ROWID
"""


def measured_rows(score: Score) -> Table:
    """Without the columns that only a chart reads."""
    return score.rows[:, :1] if score.measure is weighted_mean else score.rows


class Scorebook:
    """Trials and inputs go by checksums of all that their scores depend on."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._due = 0.0

    def add(self, trial: str, item: str, score: Score) -> None:
        rows = measured_rows(score)
        entry = trial, item, rows.shape[1], rows.astype("<f8").tobytes()
        self._database.execute("INSERT OR REPLACE INTO scores VALUES (?, ?, ?, ?)", entry)
        if time.monotonic() > self._due:
            self._database.commit()
            self._due = time.monotonic() + SAVE_SECONDS

    def inputs(self, trial: str) -> set[str]:
        found = self._database.execute("SELECT input FROM scores WHERE trial = ?", [trial])
        return {item for (item,) in found}

    def rows(self, trial: str) -> dict[str, Table]:
        """By input."""
        query = "SELECT input, width, rows FROM scores WHERE trial = ?"
        return {
            item: np.frombuffer(data, "<f8").reshape(-1, width)
            for item, width, data in self._database.execute(query, [trial])
        }


@contextmanager
def open_scorebook(path: Path) -> Iterator[Scorebook]:
    try:
        if path.exists() and not _is_sound(path):
            warnings.warn(f"{path} is damaged, so its trials are run again", stacklevel=1)
            path.unlink()
        with closing(sqlite3.connect(path)) as database:
            database.execute(_SCHEMA)
            try:
                yield Scorebook(database)
            finally:
                database.commit()
    except sqlite3.Error as error:
        raise TectumError(f"{path} cannot be used: {error}.") from error


def _is_sound(path: Path) -> bool:
    with closing(sqlite3.connect(path)) as database:
        try:
            return bool(database.execute("PRAGMA quick_check").fetchone() == ("ok",))
        except sqlite3.OperationalError:  # it is locked or out of reach, which is no damage
            raise
        except sqlite3.DatabaseError:
            return False
