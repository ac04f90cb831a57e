"""MIT1003 (Judd, Ehinger, Durand and Torralba 2009)."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tectum import Dataset, InputError, Sample, Truth
from tectum.nodes.datasets.files import Size, dots_truth, files_in, read_grey


def read(folder: Path) -> Dataset | None:
    """ALLSTIMULI/NAME.jpeg, and ALLFIXATIONMAPS/NAME_fixPts.jpg."""
    maps = folder / "ALLFIXATIONMAPS"
    if not (folder / "ALLSTIMULI").is_dir():
        return None
    samples = []
    for picture in files_in(folder / "ALLSTIMULI"):
        file = maps / f"{picture.stem}_fixPts.jpg"
        samples.append(Sample(picture, partial(_truth, file), file))
    return Dataset(samples, [maps, folder / "DATA", folder / "DatabaseCode"])


def _truth(file: Path, size: Size) -> Iterator[Truth]:
    if not file.is_file():
        raise InputError(f"its truth {file} is missing")
    yield dots_truth(read_grey(file, size) > 127, file)  # JPEG leaves ripples around each dot
