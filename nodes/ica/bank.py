"""The filter file, and its contact sheet."""

from collections.abc import Mapping
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from tectum import (
    FilterBank,
    Image,
    InputInfo,
    UsageError,
    node,
    read_archive,
    write_archive,
    write_picture,
)

FORMAT_VERSION = 1
CELL, PER_ROW = 72, 10


@node("ica.bank")
def read_bank(*, file: Path) -> FilterBank:
    """A filter file, as `tectum run learn-filters` writes it."""
    header, filters = read_archive(file, "filter", FORMAT_VERSION)
    for name, stack in filters.items():
        square = stack.ndim in (3, 4) and stack.shape[1] == stack.shape[2] and stack.shape[1] % 2
        if not (square and stack.dtype == np.float32 and np.isfinite(stack).all()):
            raise UsageError(f'{file} is damaged: "{name}" is not a stack of filters.')
    return FilterBank(filters, header.get("chosen", {}))


def write_bank(path: Path, bank: FilterBank, info: InputInfo) -> None:
    write_archive(path, "filter", FORMAT_VERSION, {"chosen": bank.chosen}, bank.filters)
    sheets = [
        _sheet(name, stack, bank.chosen.get(name, {})) for name, stack in bank.filters.items()
    ]
    write_picture(path.with_suffix(".png"), np.vstack(sheets))


def _sheet(title: str, stack: NDArray[np.float32], chosen: Mapping[str, int]) -> Image:
    step, rows = CELL + 22, -(-len(stack) // PER_ROW)
    sheet = np.full((rows * step + 36, PER_ROW * (CELL + 10) + 10, 3), 255, np.uint8)
    cv2.putText(sheet, title, (10, 22), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (0, 0, 0), 1, cv2.LINE_AA)
    roles = {index: role.replace("°", " deg") or "chosen" for role, index in chosen.items()}
    for index, weights in enumerate(stack):
        x, y = 10 + index % PER_ROW * (CELL + 10), 34 + index // PER_ROW * step
        shades = np.atleast_3d(127.5 + 127 * weights / np.abs(weights).max())
        large = cv2.resize(shades[..., :3], (CELL, CELL), interpolation=cv2.INTER_NEAREST)
        sheet[y : y + CELL, x : x + CELL] = np.atleast_3d(large)
        ink = (220, 40, 20) if index in roles else (110, 110, 110)
        if index in roles:
            cv2.rectangle(sheet, (x - 2, y - 2), (x + CELL + 1, y + CELL + 1), ink, 2)
        label = f"{index} {roles.get(index, '')}"
        cv2.putText(
            sheet, label, (x, y + CELL + 14), cv2.FONT_HERSHEY_SIMPLEX, 0.38, ink, 1, cv2.LINE_AA
        )
    return sheet
