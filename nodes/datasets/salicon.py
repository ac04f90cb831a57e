"""SALICON (Jiang, Huang, Duan and Zhao 2015), as shipped for the LSUN challenges."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from tectum import Dataset, InputError, Sample, Truth
from tectum.nodes.datasets.files import Size, files_in, read_density, read_matlab

SPLITS = ("train", "val", "test")


def read(folder: Path) -> Dataset | None:
    """images/SPLIT/NAME.jpg, and fixations/SPLIT/NAME.mat or else maps/SPLIT/NAME.png.

    The archives of fixations and maps may also be unpacked straight into the folder.
    """
    if not any((folder / "images" / split).is_dir() for split in SPLITS):
        return None
    homes = (home for home in (folder / "fixations", folder) if _has(home, ".mat"))
    fixations = next(homes, None)
    if fixations is None and not _has(folder / "maps", ".png"):
        return None
    samples = []
    for split in SPLITS:
        for picture in files_in(folder / "images" / split):
            if fixations:
                file = fixations / split / f"{picture.stem}.mat"
                truth = partial(_truth, file)
            else:
                file = folder / "maps" / split / f"{picture.stem}.png"
                truth = partial(read_density, file)
            is_withheld = split == "test"
            samples.append(Sample(picture, None if is_withheld else truth, file, split == "train"))
    unpacked = SPLITS if fixations == folder else ()
    return Dataset(samples, [folder / name for name in ("fixations", "maps", *unpacked)])


def _has(home: Path, suffix: str) -> bool:
    return any(any((home / split).glob(f"*{suffix}")) for split in SPLITS)


def _truth(file: Path, size: Size) -> Iterator[Truth]:
    """`gaze` has a record for each viewer, whose `fixations` are x and y, counted from 1."""
    gaze = read_matlab(file, "gaze")
    if "fixations" not in (gaze.dtype.names or ()):
        raise InputError(f'"gaze" in {file} has no field "fixations"')
    paths = [path for path in gaze["fixations"].ravel() if path.size]
    if any(path.shape[1:] != (2,) or path.dtype.kind not in "uif" for path in paths):
        raise InputError(f"the fixations in {file} are not rows of x and y")
    viewers = [viewer for viewer, path in enumerate(paths) for _ in path]
    yield Truth.from_fixations(np.concatenate([np.zeros((0, 2)), *paths]) - 1, size, viewers)
