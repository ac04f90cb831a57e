"""Remakes the figures and claims of the two papers, and writes docs/papers.md and its pictures.

uv run tests/benchmarks/papers.py [DATA_FOLDER]

The folder, ../shared/data by default, holds photos/ and objects/ecssd/{images,masks}/.
"""

import argparse
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests"))  # for the rendered scenes

from benchmarks.claims.claim import Material  # noqa: E402
from benchmarks.claims.page import remake, write_page  # noqa: E402

SHOWN = "dog", "guitar", "pixel", "flowers"  # photographs with an object in the foreground


def material_in(data):
    photos = sorted(data.glob("photos/*.png"))
    shown = [photo for photo in photos if photo.name.startswith(SHOWN)]
    pictures = sorted(data.glob("objects/ecssd/images/*.jpg"))
    masks = [data / "objects/ecssd/masks" / f"{picture.stem}.png" for picture in pictures]
    if not (shown and masks and all(mask.exists() for mask in masks)):
        sys.exit(f"{data} lacks photos/ or objects/ecssd/. Give the folder that holds them.")
    return Material(photos, shown, pictures, masks, trials=40, fps=29.97)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=ROOT.parent / "shared/data")
    claims = remake(material_in(parser.parse_args().data))
    write_page(claims, ROOT / "docs/papers.md")
