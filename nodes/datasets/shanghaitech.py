"""ShanghaiTech Campus (Liu, Luo, Lian and Gao 2018)."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tectum import Dataset, InputError, Sample, Truth, read_array
from tectum.nodes.datasets.files import VIDEOS, Size, as_mask, files_in, subfolders


def read(folder: Path) -> Dataset | None:
    """training/videos/, testing/frames/CLIP/, and testing/test_{frame,pixel}_mask/CLIP.npy."""
    labels = folder / "testing/test_frame_mask"
    masks = folder / "testing/test_pixel_mask"
    if not (labels.is_dir() or masks.is_dir()):
        return None
    samples = [Sample(clip, training=True) for clip in _clips(folder / "training")]
    for clip in _clips(folder / "testing"):
        file = labels / f"{clip.stem}.npy"
        truth = partial(_truth, file, masks / file.name)
        samples.append(Sample(clip, truth, file, length=partial(_length, file)))
    used = {sample.path.parent for sample in samples}
    copies = {folder / split / "frames" for split in ("training", "testing")} - used
    return Dataset(samples, [labels, masks, *copies])


def _clips(split: Path) -> list[Path]:
    """Frames that were taken out of the videos are not read a second time."""
    return files_in(split / "videos", VIDEOS) or subfolders(split / "frames")


def _truth(label_file: Path, mask_file: Path, size: Size) -> Iterator[Truth]:
    labels = read_array(label_file)
    if labels.size != len(labels):
        raise InputError(f"{label_file} must hold one label for each frame")
    masks = read_array(mask_file) if mask_file.is_file() else None
    if masks is not None and masks.shape == (size[1], size[0], len(labels)):
        masks = masks.transpose(2, 0, 1)
    if masks is not None and (masks.ndim != 3 or len(masks) != len(labels)):
        raise InputError(f"{mask_file} must hold a mask for each of the {len(labels)} labels")
    for frame, label in enumerate(labels.ravel()):
        mask = None if masks is None else as_mask(masks[frame], size, mask_file)
        yield Truth(abnormal=bool(label), mask=mask)


def _length(file: Path) -> int:
    return len(read_array(file))
