"""UCSD Ped1 and Ped2 (Mahadevan, Li, Bhalodia and Vasconcelos 2010)."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tectum import Dataset, InputError, Sample, Truth, resize
from tectum.nodes.datasets.files import Size, numbered_pictures, read_grey, subfolders


def read(folder: Path) -> Dataset | None:
    """Train/Train001/, Test/Test001/, masks in Test/Test001_gt/, and ranges in Test/UCSDped1.m."""
    tests = [clip for clip in subfolders(folder / "Test") if re.fullmatch(r"Test\d{3}", clip.name)]
    if not tests:
        return None
    script = min((folder / "Test").glob("[!.]*.m"), default=None)
    masks = {clip: clip.with_name(f"{clip.name}_gt") for clip in tests}
    samples = [Sample(clip, training=True) for clip in subfolders(folder / "Train")]
    for clip, own in masks.items():
        samples.append(Sample(clip, partial(_truth, clip, own, script), script or own))
    return Dataset(samples, list((folder / "Test").glob("Test*_gt")))


def _truth(clip: Path, mask_folder: Path, script: Path | None, size: Size) -> Iterator[Truth]:
    frames = numbered_pictures(clip)
    masks = numbered_pictures(mask_folder)
    if script is None and not masks:
        raise InputError(f"{clip.parent} has neither a .m file of ranges nor {mask_folder.name}")
    ranges = _ranges(script, int(clip.name[-3:])) if script else []
    last = max(frames, default=0)
    if script and (end := max((end for _, end in ranges), default=0)) > last:
        raise InputError(f"{script.name} marks frames up to {end}, but its last is {last}")
    if masks and (missing := frames.keys() - masks.keys()):
        raise InputError(f"{mask_folder} has no mask for frame {min(missing)}")
    for number in frames:
        mask = resize(read_grey(masks[number], size) > 0, size[::-1]) if masks else None
        abnormal = any(start <= number <= end for start, end in ranges)
        if script is None and mask is not None:
            abnormal = bool(mask.any())
        yield Truth(abnormal=abnormal, mask=mask)


def _ranges(script: Path, clip: int) -> list[tuple[int, int]]:
    """The nth `gt_frame = [5:90, 140:200]` is of the nth clip. Both count from 1."""
    text = re.sub(r"%.*", "", script.read_text(encoding="utf-8-sig", errors="replace"))
    lists = re.findall(r"gt_frame\s*=\s*\[?([^\]\n]*)", text)
    if not 1 <= clip <= len(lists):
        raise InputError(f"{script} has no gt_frame for clip {clip}: it lists {len(lists)}")
    ranges = []
    for word in re.findall(r"[^\s,;]+", re.sub(r"\s*:\s*", ":", lists[clip - 1])):
        found = re.fullmatch(r"(\d+)(?::(\d+))?", word)
        if not found or int(found[1]) > int(found[2] or found[1]):
            raise InputError(f'in {script}, "{word}" is not a range of frames')
        ranges.append((int(found[1]), int(found[2] or found[1])))
    return ranges
