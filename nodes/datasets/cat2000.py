"""CAT2000 (Borji and Itti 2015)."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tectum import Dataset, Sample, Truth
from tectum.nodes.datasets.files import Size, as_mask, dots_truth, files_in, read_matlab, subfolders


def read(folder: Path) -> Dataset | None:
    """Stimuli/CATEGORY/NAME.jpg, and FIXATIONLOCS/CATEGORY/NAME.mat.

    Each category's Output folder holds a model's maps. The test set's fixations are withheld.
    """
    locations = folder / "FIXATIONLOCS"
    is_named = folder.name in ("trainSet", "testSet")
    if not ((folder / "Stimuli").is_dir() and (is_named or locations.is_dir())):
        return None
    samples = []
    categories = subfolders(folder / "Stimuli")
    for picture in (picture for category in categories for picture in files_in(category)):
        file = locations / picture.parent.name / f"{picture.stem}.mat"
        if folder.name == "testSet" and not locations.is_dir():
            samples.append(Sample(picture))
        else:
            samples.append(Sample(picture, partial(_truth, file), file))
    outputs = [category / "Output" for category in categories]
    return Dataset(
        samples, [locations, folder / "FIXATIONMAPS", folder / "allFixData.mat", *outputs]
    )


def _truth(file: Path, size: Size) -> Iterator[Truth]:
    yield dots_truth(as_mask(read_matlab(file, "fixLocs"), size, file), file)
