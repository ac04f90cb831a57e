"""Tables as spreadsheets save them, and MOTChallenge files."""

import csv
import math
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tectum.errors import UsageError

HEADER_WITHIN = 20  # lines; titles may stand above it


def read_lines(path: Path) -> Iterator[str]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield from (line.rstrip("\n") for line in file)
    except UnicodeDecodeError:
        raise UsageError(f'{path} is not UTF-8 text: save it as "CSV UTF-8".') from None
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from None


def read_table(path: Path, columns: Sequence[str]) -> Iterator[tuple[str, list[str]]] | None:
    """Each row's place and its cells in these columns, or None if the file has no such header."""
    lines = enumerate(read_lines(path), 1)
    for number, line in islice(lines, HEADER_WITHIN):
        for delimiter in ",;\t|":
            header = _names(_cells(line, delimiter))
            if set(columns) <= set(header):
                if twice := [name for name in columns if header.count(name) > 1]:
                    raise UsageError(f'{path}:{number}: the column "{twice[0]}" is there twice.')
                return _rows(path, lines, delimiter, header, columns)
    return None


def _cells(line: str, delimiter: str) -> list[str]:
    """Line by line, so that a stray quote spoils only its own row."""
    cells = next(
        csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True)
    )
    return [cell.strip() for cell in cells]


def _names(cells: list[str]) -> list[str]:
    return [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells]


def _rows(
    path: Path,
    lines: Iterator[tuple[int, str]],
    delimiter: str,
    header: list[str],
    columns: Sequence[str],
) -> Iterator[tuple[str, list[str]]]:
    places = [header.index(name) for name in columns]
    for index, line in lines:
        cells, where = _cells(line, delimiter), f"{path}:{index}"
        if not any(cells) or (_names(cells[:1]) == header[:1] and _names(cells) == header):
            continue
        if any(cells[len(header) :]):
            raise UsageError(f"{where}: the row has more cells than the header.")
        picked = [cells[place] if place < len(cells) else "" for place in places]
        if not picked[0]:
            raise UsageError(f'{where}: "{columns[0]}" is empty.')
        yield where, picked


def read_number(text: str, where: str) -> float:
    """A decimal comma is accepted, except where it could as well be a thousands mark."""
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        options = f"{text.replace(',', '')} or {text.replace(',', '.')}"
        raise UsageError(f'{where}: "{text}" could be {options}: write it as one of those.')
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise UsageError(
            f'{where}: "{text}" is not a number.' if text else f"{where}: a number is missing."
        )
    return value


def read_mot(path: Path, *, classes: bool = False) -> dict[int, NDArray[np.float64]]:
    """Rows of (identity, x0, y0, x1, y1, confidence) in pixels, by frame, counted from 0.

    `classes` adds each row's class, or -1. Only rows of nine cells have one, as from MOT16 on.
    """
    frames: dict[int, list[list[float]]] = {}
    for index, line in enumerate(read_lines(path), 1):
        semicolons = ";" in line or "\t" in line
        cells = [
            c.strip('" ') for c in re.split(r"[;\t]" if semicolons else r" *, *| +", line.strip())
        ]
        if not any(cells) or line.startswith("#") or (not frames and cells[0].lower() == "frame"):
            continue
        where = f"{path}:{index}"
        if len(cells) < 6:
            raise UsageError(f"{where}: a row is frame, id, left, top, width, height, confidence.")
        row = [read_number(cell, where) for cell in cells[:7]]
        frame, identity, x, y, w, h, confidence = [*row, 1][:7]
        if frame < 1 or frame % 1:
            raise UsageError(f"{where}: frames are counted from 1, in whole numbers.")
        box = [identity, x, y, x + w, y + h, confidence]
        if classes:
            box.append(_mot_class(cells))
        frames.setdefault(int(frame) - 1, []).append(box)
    if not frames:
        raise UsageError(f"{path} holds no boxes.")
    return {frame: np.array(rows) for frame, rows in frames.items()}


def _mot_class(cells: list[str]) -> float:
    has_nine = len(cells) >= 9 and not any(cells[9:])
    return float(cells[7]) if has_nine and re.fullmatch(r"\d+(\.0*)?", cells[7]) else -1
