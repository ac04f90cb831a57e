"""The catalogue: one SQLite file with every camera, file, visit and event of an output folder."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from tectum.errors import UsageError
from tectum.history.entry import Entry
from tectum.history.identity import Identity
from tectum.runner.findings import poster_of
from tectum.runner.outputs import WriteError
from tectum.values.temporal import in_one_line

CATALOGUE = "catalogue.sqlite"
FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"Tctm")
PATIENCE = 60.0  # seconds for which a writer waits for others who have the file open

ChosenBy = Literal["view", "user", "apart"]


class CameraRow(NamedTuple):
    name: str
    chosen_by: ChosenBy


class ListedEvent(NamedTuple):
    entry: Entry
    event: dict[str, Any]


class ListedVisit(NamedTuple):
    entry: Entry
    id: int
    start: float
    end: float
    score: float
    label: str | None
    #: Around its path, in pixels.
    box: Sequence[float | None]
    #: Its picture, relative to the output folder. Empty if it has none.
    crop: str


@contextmanager
def open_catalogue(root: Path) -> Iterator["Catalogue"]:
    """It is made if it is not there. Any other file of its name is refused, and left as it is."""
    path = root / CATALOGUE
    try:
        with closing(sqlite3.connect(path, timeout=PATIENCE)) as connection:
            yield Catalogue(connection, path)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
            raise UsageError(f"{path} is damaged, or is not a catalogue: {error}.") from error
        raise WriteError(f"{path} cannot be written: {error}.") from error


class Catalogue:
    """Changes are made within `transaction`."""

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._db = connection
        self._db.execute("PRAGMA foreign_keys = ON")
        self._check_format(path)
        rows = self._db.execute("SELECT state, id, camera FROM files")
        #: By id.
        self.entries: dict[int | None, Entry] = {row[1]: Entry.from_json(*row) for row in rows}
        self.cameras = {
            number: CameraRow(name, chosen_by)
            for number, name, chosen_by in self._db.execute("SELECT * FROM cameras")
        }

    def transaction(self) -> sqlite3.Connection:
        return self._db

    def with_content(self, content: str) -> Entry | None:
        row = self._db.execute("SELECT id FROM files WHERE sha256 = ?", [content]).fetchone()
        return self.entries[row[0]] if row else None

    def with_prefix(self, prefix: str) -> list[Entry]:
        """Those whose SHA-256, or what stands in its place, starts so."""
        query = "SELECT id FROM files WHERE sha256 BETWEEN ?1 AND ?1 || char(1114111)"
        return [self.entries[number] for (number,) in self._db.execute(query, [prefix])]

    def save(self, entry: Entry) -> None:
        record = entry.record
        epoch, sort_key = entry.order
        row = {
            "id": entry.id,
            "sha256": _text(entry.identity.content),
            "camera": entry.camera,
            "path": _text(str(entry.path)),
            "name": _text(record.name),
            "started": record.started,
            "seconds": record.seconds,
            "width": record.width,
            "height": record.height,
            "status": record.status,
            "epoch": epoch,
            "sort_key": _text(f"{record.camera} {entry.path.name}" if epoch else sort_key),
            "state": entry.to_json(),
        }
        saved = self._db.execute(
            f"INSERT INTO files VALUES ({', '.join(f':{name}' for name in row)}) "
            f"ON CONFLICT (id) DO UPDATE SET {', '.join(f'{name} = :{name}' for name in row)}",
            row,
        )
        entry.id = entry.id or saved.lastrowid
        assert entry.id is not None
        self.entries[entry.id] = entry

    def remove(self, entry: Entry) -> None:
        self._db.execute("DELETE FROM files WHERE id = ?", [entry.id])
        del self.entries[entry.id]

    def save_camera(self, number: int | None, row: CameraRow) -> int:
        saved = self._db.execute(
            "INSERT INTO cameras VALUES (?1, ?2, ?3) "
            "ON CONFLICT (id) DO UPDATE SET name = ?2, chosen_by = ?3",
            [number, _text(row.name), row.chosen_by],
        )
        number = number or saved.lastrowid
        assert number is not None
        self.cameras[number] = row
        return number

    def remove_camera(self, number: int) -> None:
        self._db.execute("DELETE FROM cameras WHERE id = ?", [number])
        del self.cameras[number]

    def view(self, entry: Entry) -> bytes:
        row = self._db.execute("SELECT view FROM views WHERE file = ?", [entry.id]).fetchone()
        return bytes(row[0]) if row else b""

    def save_view(self, entry: Entry, view: bytes) -> None:
        self._db.execute(
            "INSERT INTO views VALUES (?1, 0, ?2) ON CONFLICT (file) DO UPDATE SET view = ?2",
            [entry.id, view],
        )

    def typical_views(self) -> dict[int, bytes]:
        """By file: the views by which its camera is known."""
        return dict(self._db.execute("SELECT file, view FROM views WHERE typical"))

    def set_typical(self, entry: Entry, *, typical: bool) -> None:
        self._db.execute("UPDATE views SET typical = ? WHERE file = ?", [typical, entry.id])

    def identity_at(self, path: Path, stamp: str) -> Identity | None:
        """What the file at this path was found to be, if it has not changed since."""
        query = "SELECT identity FROM paths WHERE path = ? AND stamp = ?"
        row = self._db.execute(query, [os.fsencode(path), stamp]).fetchone()
        return Identity(*json.loads(row[0])) if row else None

    def save_path(self, path: Path, stamp: str, identity: Identity) -> None:
        row = os.fsencode(path), stamp, identity.content, json.dumps(identity)
        self._db.execute("REPLACE INTO paths VALUES (?, ?, ?, ?)", row)

    def paths_of(self, entry: Entry) -> list[Path]:
        """Wherever it has been seen, its present place first."""
        rows = self._db.execute("SELECT path FROM paths WHERE sha256 = ?", [entry.identity.content])
        return list(dict.fromkeys([entry.path, *(Path(os.fsdecode(path)) for (path,) in rows)]))

    def replace_events(self, entry: Entry, events: Iterable[dict[str, Any]]) -> None:
        self._db.execute("DELETE FROM events WHERE file = ?", [entry.id])
        rows = ((entry.id, *_event_row(event)) for event in events)
        self._db.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def replace_visits(self, entry: Entry, visits: Iterable[dict[str, Any]]) -> None:
        self._db.execute("DELETE FROM visits WHERE file = ?", [entry.id])
        rows = ((entry.id, *_visit_row(visit)) for visit in visits)
        self._db.executemany("INSERT INTO visits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def pictures(self, entry: Entry) -> set[str]:
        """Of its events and visits, with the clips that may have been cut."""
        crops = self._db.execute("SELECT picture FROM visits WHERE file = ?", [entry.id])
        names = {picture for (picture,) in crops}
        for event in self.events_of(entry):
            names |= {event.get("thumbnail", ""), event["clip"], poster_of(event["clip"])}
        return names - {""}

    def events_of(self, entry: Entry) -> list[dict[str, Any]]:
        """Best first."""
        query = "SELECT details FROM events WHERE file = ? ORDER BY score DESC, start, rowid"
        return [json.loads(details) for (details,) in self._db.execute(query, [entry.id])]

    def events(self) -> Iterator[ListedEvent]:
        """Best first. An event's rank is its place here, from 1."""
        rows = self._db.execute(
            "SELECT file, details FROM events JOIN files ON files.id = file "
            "ORDER BY score DESC, epoch, sort_key, start, events.rowid"
        )
        return (ListedEvent(self.entries[file], json.loads(details)) for file, details in rows)

    def visits(self, last: int | None = None) -> Iterator[ListedVisit]:
        """In order of time. Those of files that state none come first, file by file."""
        rows = self._db.execute(
            "SELECT file, visits.id, start, end, score, label, x0, y0, x1, y1, picture "
            "FROM visits JOIN files ON files.id = file "
            "ORDER BY iif(epoch, epoch + start, 0), sort_key, start, visits.id "
            "LIMIT -1 OFFSET ?",
            [0 if last is None else max(0, self.count("visits") - last)],
        )
        for file, number, start, end, score, label, *box, picture in rows:
            yield ListedVisit(self.entries[file], number, start, end, score, label, box, picture)

    def count(self, table: Literal["events", "visits"]) -> int:
        return int(self._db.execute(f"SELECT count(*) FROM {table}").fetchone()[0])

    def event_counts(self) -> dict[int | None, int]:
        """By file."""
        return dict(self._db.execute("SELECT file, count(*) FROM events GROUP BY file"))

    def _check_format(self, path: Path) -> None:
        application, version, tables = self._db.execute(
            "SELECT * FROM pragma_application_id, pragma_user_version, "
            "(SELECT count(*) FROM sqlite_schema)"
        ).fetchone()
        if not (application or tables):
            self._db.executescript(
                f"BEGIN; {files(__package__).joinpath('schema.sql').read_text()} "
                f"PRAGMA application_id = {APPLICATION_ID}; "
                f"PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
            )
        elif application != APPLICATION_ID:
            raise UsageError(f"{path} is not Tectum's catalogue: move it, or choose another -o.")
        elif version != FORMAT_VERSION:
            raise UsageError(
                f"{path} is a catalogue of version {version}; this Tectum reads {FORMAT_VERSION}."
            )


def _text(name: str) -> str:
    """SQLite takes only Unicode. An entry's state has the exact name."""
    return name.encode(errors="replace").decode()


def _event_row(event: dict[str, Any]) -> tuple[Any, ...]:
    told = _text(in_one_line(event["reasons"])), _text(event.get("thumbnail", ""))
    return event["start"], event["end"], event["score"], *told, json.dumps(event)


def _visit_row(visit: dict[str, Any]) -> tuple[Any, ...]:
    box: list[float | None] = [None] * 4
    if visit["path"]:
        boxes = np.array(visit["path"])[:, 1:]
        box = [*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist()]
    when = visit["id"], visit["start"], visit["end"]
    path = json.dumps(visit["path"], separators=(",", ":"))
    return *when, visit["score"], visit["label"], *box, visit["crop"], path
