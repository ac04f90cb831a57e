"""CUHK Avenue (Lu, Shi and Jia 2013)."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tectum import Dataset, InputError, Sample, Truth
from tectum.nodes.datasets.files import VIDEOS, Size, as_mask, files_in, read_matlab

DEMO = "ground_truth_demo"
MASKS = "testing_label_mask"


def read(folder: Path) -> Dataset | None:
    """training_videos/01.avi, testing_videos/01.avi, and testing_label_mask/1_label.mat.

    The masks are a download of their own, which may be unpacked in the videos' folder or beside it.
    """
    homes = [folder, *(folder.iterdir() if (folder / DEMO).is_dir() else ())]
    home = next((home for home in homes if (home / "testing_videos").is_dir()), None)
    if home is None:
        return None
    places = [home / DEMO / MASKS, home / MASKS, home.parent / DEMO / MASKS]
    masks = next(filter(Path.is_dir, places), places[0])
    samples = [Sample(video, training=True) for video in files_in(home / "training_videos", VIDEOS)]
    for video in files_in(home / "testing_videos", VIDEOS):
        file = masks / f"{video.stem.lstrip('0')}_label.mat"
        samples.append(Sample(video, partial(_truth, file), file, length=partial(_length, file)))
    others = [home / "training_vol", home / "testing_vol", home / DEMO, folder / DEMO]
    return Dataset(samples, [masks, *others])


def _truth(file: Path, size: Size) -> Iterator[Truth]:
    cells = read_matlab(file, "volLabel")
    if cells.dtype != object:
        raise InputError(f'"volLabel" in {file} is not a cell array with a mask for each frame')
    for cell in cells.ravel():
        mask = as_mask(cell, size, file)
        yield Truth(abnormal=bool(mask.any()), mask=mask)


def _length(file: Path) -> int:
    from scipy.io import whosmat

    return next(int(max(shape)) for name, shape, _ in whosmat(file) if name == "volLabel")
