"""MOTChallenge (Leal-Taixé et al. 2015, Milan et al. 2016, Dendorfer et al. 2020)."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tectum import Dataset, InputError, Sample, Truth, UsageError, read_mot_truth, read_number
from tectum.nodes.datasets.files import Size, numbered_pictures


def read(folder: Path) -> Dataset | None:
    """One sequence: seqinfo.ini, img1/, gt/gt.txt and det/det.txt."""
    info = folder / "seqinfo.ini"
    truth = folder / "gt/gt.txt"
    detections = folder / "det/det.txt"
    if not (
        info.is_file() or ((folder / "img1").is_dir() and (truth.is_file() or detections.is_file()))
    ):
        return None
    stated = _read_info(info) if info.is_file() else {}
    rate = _positive(stated, "frameRate", info) if info.is_file() else None
    length = _positive(stated, "seqLength", info) if "seqlength" in stated else None
    frames = folder / stated.get("imdir", "img1")
    if not truth.is_file() and (folder / truth.name).is_file():
        truth = folder / truth.name
    is_withheld = folder.parent.name == "test" and not truth.is_file()
    sample = Sample(
        frames,
        None if is_withheld else partial(_truth, truth, frames, length),
        truth,
        name=folder.name,
        rate=rate,
        sidecars=(info, detections),
    )
    return Dataset([sample], [folder / "gt", folder / "det"])


def _read_info(file: Path) -> dict[str, str]:
    text = file.read_text(encoding="utf-8-sig", errors="replace")
    pairs = re.findall(r"^[ \t]*(\w+)[ \t]*[=:](.*)", text, re.MULTILINE)
    return {key.lower(): value.strip() for key, value in pairs}


def _positive(stated: dict[str, str], key: str, file: Path) -> float:
    value = read_number(stated.get(key.lower(), ""), f"{file}, {key}")
    if value <= 0:
        raise UsageError(f"{file}: {key} must be above 0, not {value:g}.")
    return value


def _truth(file: Path, frames: Path, length: float | None, size: Size) -> Iterator[Truth]:
    count = len(numbered_pictures(frames))
    if length and count and count != length:
        raise InputError(f"{frames} has {count} frames, and seqinfo.ini says {length:g}")
    return read_mot_truth(file, size)
