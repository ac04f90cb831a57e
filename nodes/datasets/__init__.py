"""Readers of public data sets, each in the layout in which it is shipped."""

from collections.abc import Callable
from pathlib import Path

from tectum import Dataset, hook

from . import avenue, cameras, cat2000, cdnet, mit1003, motchallenge, salicon, shanghaitech, ucsd


@hook
def tectum_readers() -> list[Callable[[Path], Dataset | None]]:
    layouts = (mit1003, cat2000, salicon, cdnet, ucsd, avenue, shanghaitech, motchallenge, cameras)
    return [layout.read for layout in layouts]
