"""The files that several data sets have in common."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tectum import Image, InputError, Mask, Truth, read_truth_frames, resize

Size = tuple[int, int]
PICTURES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff")
VIDEOS = (".avi", ".mp4", ".mkv")


def entries(folder: Path) -> list[Path]:
    """Without hidden ones. A folder that is not there has none."""
    return sorted(folder.glob("[!.]*")) if folder.is_dir() else []


def subfolders(folder: Path) -> list[Path]:
    return [entry for entry in entries(folder) if entry.is_dir()]


def files_in(folder: Path, suffixes: tuple[str, ...] = PICTURES) -> list[Path]:
    return [entry for entry in entries(folder) if entry.suffix.lower() in suffixes]


def numbered_pictures(folder: Path) -> dict[int, Path]:
    """By the number that ends each name, in order."""
    numbers = ((re.search(r"\d+$", file.stem), file) for file in files_in(folder))
    return dict(sorted((int(number[0]), file) for number, file in numbers if number))


def read_grey(file: Path, size: Size) -> Image:
    (grey,) = read_truth_frames(file, size)
    return grey


def read_density(file: Path, size: Size) -> Iterator[Truth]:
    yield Truth(density=resize(read_grey(file, size), size[::-1]).astype(np.float32))


def read_matlab(file: Path, name: str) -> NDArray[Any]:
    """One variable of a .mat file."""
    from scipy.io import loadmat

    if not file.is_file():
        raise InputError(f"its truth {file} is missing")
    try:
        variables = loadmat(file, variable_names=[name])
    except NotImplementedError:
        raise InputError(f"{file} is in MATLAB's format 7.3: save it with -v7") from None
    except Exception as error:  # SciPy has no one error for a damaged file
        raise InputError(f"{file} is damaged, or is not a MATLAB file") from error
    if name not in variables:
        raise InputError(f'{file} has no variable "{name}"')
    value = variables[name]
    return np.asarray(value.toarray() if hasattr(value, "toarray") else value)


def as_mask(values: NDArray[Any], size: Size, file: Path) -> Mask:
    """Where an array is not 0. It must be the size of its input."""
    if values.shape != size[::-1] or values.dtype.kind not in "buif":
        shape = "x".join(map(str, values.shape[::-1]))
        raise InputError(f"its truth in {file.name} is {shape}, and it is {size[0]}x{size[1]}")
    return np.asarray(values != 0)


def dots_truth(dots: Mask, file: Path) -> Truth:
    if not dots.any():
        raise InputError(f"its truth {file.name} has no fixations")
    return Truth.from_dots(dots)
