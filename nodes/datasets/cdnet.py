"""CDnet (Goyette et al. 2012, Wang et al. 2014)."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from tectum import Dataset, InputError, Mask, Sample, Truth, resize
from tectum.nodes.datasets.files import Size, numbered_pictures, read_grey


def read(folder: Path) -> Dataset | None:
    """One video: input/in000001.jpg, groundtruth/gt000001.png, temporalROI.txt and ROI.bmp."""
    frames = folder / "input"
    masks = folder / "groundtruth"
    if not frames.is_dir():
        return None
    if not ((folder / "temporalROI.txt").is_file() or any(masks.glob("gt[0-9]*"))):
        return None
    sample = Sample(frames, partial(_truth, folder), masks, name=folder.name)
    return Dataset([sample], [masks, *folder.glob("ROI*")])


def _truth(folder: Path, size: Size) -> Iterator[Truth]:
    first, last = _scored_frames(folder / "temporalROI.txt")
    frames = numbered_pictures(folder / "input")
    masks = numbered_pictures(folder / "groundtruth")
    for name, files in ("input", frames), ("groundtruth", masks):
        if missing := next((n for n in range(first, last + 1) if n not in files), None):
            raise InputError(
                f"{folder / name} has no frame {missing}, which temporalROI.txt scores"
            )
    region = _region(folder / "ROI.bmp", size)
    for number in frames:
        if not first <= number <= last:
            yield Truth()
            continue
        truth = Truth.from_levels(read_grey(masks[number], size), size)
        if region is not None and truth.mask is not None and truth.scored is not None:
            truth = replace(truth, mask=truth.mask & region, scored=truth.scored & region)
        yield truth


def _scored_frames(file: Path) -> tuple[int, int]:
    if not file.is_file():
        raise InputError(f"{file} is missing: it gives the first and the last scored frame")
    words = file.read_text(encoding="utf-8-sig", errors="replace").replace(",", " ").split()
    numbers = [int(word) for word in words if word.isdecimal()]
    if not (len(words) == len(numbers) == 2 and 1 <= numbers[0] <= numbers[1]):
        raise InputError(f"{file} must hold the first and the last scored frame, counted from 1")
    return numbers[0], numbers[1]


def _region(file: Path, size: Size) -> Mask | None:
    """The masks mark what lies outside it too, so one that does not fit is done without."""
    try:
        return resize(read_grey(file, size) > 0, size[::-1])
    except InputError:
        return None
