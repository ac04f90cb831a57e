"""Finds each input's truth under the path that `--truth` gives."""

import sys
import warnings
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from tectum.errors import UsageError
from tectum.media.inputs import PICTURES, VIDEOS, Input
from tectum.media.tables import read_number, read_table
from tectum.truth.answers import (
    Answer,
    Fixations,
    Label,
    MapFile,
    MaskVideo,
    Missing,
    Ranges,
    Rows,
    TrackFile,
)
from tectum.truth.names import name_key
from tectum.truth.shipped import ShippedTruth

#: The first of these whose columns are all there is taken.
TABLES: list[tuple[type[Rows], tuple[str, ...]]] = [
    *((Fixations, (name, "x", "y", "frame")) for name in ("image", "clip", "video")),
    *((Fixations, (name, "x", "y")) for name in ("image", "clip", "video")),
    (Ranges, ("clip", "first_frame", "last_frame")),
]
#: Files that hold the truth of the sequence in whose folder they lie.
BY_FOLDER = ("truth", "gt")
#: What a table of fixations may call the column that tells viewers apart.
VIEWERS = ("subject", "viewer", "observer", "participant")


class TruthSource:
    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise UsageError(f"{path}: there is no such truth file or folder.")
        path = self.path = path.absolute()
        tables = [path / name for name in ("fixations.csv", "labels.csv")]
        table = next((file for file in (path, *tables) if _is_table(file)), None)
        self._shipped = ShippedTruth(path)
        if table == path and self._shipped:  # it is a data set's own table
            table = None
        self._tabled = table is not None
        self._table = _read_rows(table) if table else {}

    def without_truth_files(self, items: Sequence[Input]) -> list[Input]:
        """A data set's folder holds its masks too, and those are no inputs."""

        def is_truth(file: Path) -> bool:
            inside = file.resolve().is_relative_to(self.path.resolve())
            is_plain = inside and (file.stem in BY_FOLDER or file.parent.name == "masks")
            return is_plain or self._shipped.is_truth(file)

        return [item for item in items if not is_truth(item.path)]

    def match(self, items: Sequence[Input], others: Sequence[Input] = ()) -> list[Answer]:
        """An answer for each of `items`, then of `others`. Warns of truth that no input has."""
        every = [*items, *others]
        shipped = [None if self._tabled else self._shipped.answer(item) for item in every]
        own = {item.path.resolve() for item in every}
        plain = self._table if self._tabled or all(shipped) else _find_files(self.path)
        entries = {
            key: kept
            for key, answers in plain.items()
            if (kept := [answer for answer in answers if answer.file.resolve() not in own])
        }
        counts = Counter(name_key(item.path.name) for item in every)
        answers = [
            answer
            or self._answer(
                item, entries, alone=len(items) == 1, namesakes=counts[name_key(item.path.name)] > 1
            )
            for item, answer in zip(every, shipped, strict=True)
        ]
        claims = Counter(
            (a.file, a.entry) for a in answers[: len(items)] if not isinstance(a, Label | Missing)
        )
        for place, answer in enumerate(answers[: len(items)]):
            if claims[answer.file, answer.entry] > 1:
                name = answer.entry or answer.file.name
                answers[place] = Missing(
                    self.path, f"the truth {name} fits several inputs of that name"
                )
        used = {(answer.file, answer.entry) for answer in answers}
        spare = [
            k for k, found in entries.items() if all((a.file, a.entry) not in used for a in found)
        ]
        if self._shipped and not self._tabled:  # scoring a part of a data set is no mistake
            matched = {entry for _, entry in used}
            spare = [s.path.name for s in self._shipped.absent() if str(s.path) not in matched]
        if spare:
            message = f"{len(spare)} entries in {self.path} match no input, such as {spare[0]}"
            warnings.warn(message, stacklevel=1)
        return answers

    def _answer(
        self, item: Input, entries: dict[str, list[Answer]], *, alone: bool, namesakes: bool
    ) -> Answer:
        path = item.path.resolve()
        keys = [name_key(item.path.name), name_key(path.parent.name)][: 1 if item.is_picture else 2]
        found = next((entries[key] for key in keys if key in entries), [])
        if not self._tabled and not found and alone and len(entries) == 1:
            (only,) = entries.values()
            found = [a for a in only if self.path.is_file() or a.file.parent == self.path]
        found = [a for a in found if self._tabled or isinstance(a, MapFile) == item.is_picture]
        if self._tabled and (namesakes or len(found) > 1):  # then an entry's folder must agree too
            found = [
                a for a in found if PureWindowsPath(a.entry).parent.name in ("", path.parent.name)
            ]
        if len(found) > 1:  # the same stem under several folders or suffixes
            exact = [a for a in found if a.entry.casefold() == path.name.casefold()]
            found = exact or [a for a in found if a.file.parent.name == path.parent.name] or found
        if len(found) > 1:
            names = " and ".join(answer.entry or str(answer.file) for answer in found[:2])
            return Missing(self.path, f"its truth could be either of {names}")
        if not found and item.label and path.is_relative_to(self.path.resolve()):
            return Label(path.parent, item.label)
        return found[0] if found else Missing(self.path)


def _is_table(file: Path) -> bool:
    return file.is_file() and file.suffix.lower() in (".csv", ".tsv")


@dataclass
class _Entry:
    """The rows of one name, packed, since eye tracking has hundreds for each picture."""

    pairs: "array[float]" = field(default_factory=lambda: array("d"))
    frames: "array[int]" = field(default_factory=lambda: array("q"))
    viewers: "array[int]" = field(default_factory=lambda: array("I"))
    #: The first row whose frame is empty. A picture's may all be.
    unframed: str = ""


def _read_rows(file: Path) -> dict[str, list[Answer]]:
    for form, columns in TABLES:
        if (plain := read_table(file, columns)) is None:
            continue
        tables = (read_table(file, [*columns, viewer]) for viewer in VIEWERS)
        rows = next(filter(None, tables), ((where, [*cells, ""]) for where, cells in plain))
        answers: dict[str, list[Answer]] = defaultdict(list)
        for name, entry in _grouped(rows, is_ranges=form is Ranges).items():
            if entry.frames and entry.unframed:
                raise UsageError(f"{entry.unframed}: a number is missing.")
            own = (entry.frames, entry.viewers) if form is Fixations else ()
            answers[name_key(name)].append(form(file, name, entry.pairs, *own))
        return answers
    raise UsageError(
        f"{file} needs a header row with the columns image,x,y or clip,frame,x,y or "
        "clip,first_frame,last_frame. A table of clip,start,end must be named incidents.csv."
    )


def _grouped(rows: Iterable[tuple[str, list[str]]], *, is_ranges: bool) -> dict[str, _Entry]:
    entries: dict[str, _Entry] = defaultdict(_Entry)
    viewers = {"": 0}
    for where, (name, first, second, *frame, viewer) in rows:
        entry = entries[name]
        if is_ranges and first == second == "":  # a clip that is normal throughout
            continue
        pair = read_number(first, where), read_number(second, where)
        if is_ranges and (not 0 <= pair[0] <= pair[1] or pair[0] % 1 or pair[1] % 1):
            raise UsageError(f"{where}: {first} to {second} is not a range of whole frames.")
        entry.pairs.extend(pair)
        entry.viewers.append(viewers.setdefault(viewer, len(viewers)))
        if any(frame):
            entry.frames.append(_frame(frame[0], where))
        else:
            entry.unframed = entry.unframed or where
    return entries


def _frame(text: str, where: str) -> int:
    if (value := read_number(text, where)) < 0 or value % 1 or value > sys.maxsize / 2:
        raise UsageError(f"{where}: frames are counted from 0, in whole numbers.")
    return int(value)


def _find_files(path: Path) -> dict[str, list[Answer]]:
    files = [path] if path.is_file() else sorted(path.rglob("[!.]*"))
    # What lies beside a sequence's truth, or beside a folder of masks, is the data itself.
    data = {file.parent for file in files if file.stem in BY_FOLDER}
    data |= {file.with_name("images") for file in files if file.name == "masks"}
    entries: dict[str, list[Answer]] = defaultdict(list)
    for file in files:
        suffix, by_folder = file.suffix.lower(), file.stem in BY_FOLDER
        form = MapFile if suffix in PICTURES else MaskVideo if suffix in VIDEOS else TrackFile
        readable = file.is_file() and (form is not TrackFile or suffix == ".txt")
        if readable and (by_folder or file.parent not in data):
            home = file.resolve().parent
            home = home.parent if home.name == "gt" else home  # MOTChallenge keeps gt/gt.txt
            entries[name_key(home.name if by_folder else file.name)].append(form(file))
    return entries
