"""The claims of docs/papers.md, on rendered input alone."""

import re
from pathlib import Path

import cv2
import numpy as np
import pytest

from benchmarks.claims.claim import Material
from benchmarks.claims.page import remake, write_page
from scenes import backdrop, place_object, save_picture

PAGE = Path(__file__).parent.parent / "docs/papers.md"


def dead_leaves(seed):
    """Overlapping discs of all sizes, whose statistics are like a photograph's."""
    random, picture = np.random.default_rng(seed), np.zeros((576, 576, 3), np.uint8)
    for radius in np.geomspace(200, 4, 1500):
        centre, colour = (
            random.integers(0, 576, 2),
            random.uniform(40, 200) + random.normal(0, 20, 3),
        )
        cv2.circle(picture, centre.tolist(), round(radius), colour.tolist(), -1, cv2.LINE_AA)
    return picture


@pytest.fixture
def material():
    photos = [save_picture(f"leaves{seed}.png", dead_leaves(seed)) for seed in range(3)]
    pictures, masks = [], []
    for seed, kind in enumerate(["bottle", "cup", "star", "pen"]):
        pose = kind, (90 + 40 * seed, 120), seed, 1.5
        pictures.append(
            save_picture(f"{kind}.png", place_object(backdrop((320, 240), seed), *pose))
        )
        alone = place_object(np.zeros((240, 320, 3), np.uint8), *pose).any(axis=2)
        masks.append(save_picture(f"masks/{kind}.png", alone * np.uint8(255)))
    return Material(photos, photos[:2], pictures, masks, trials=4, fps=10)


def outline(page):
    return re.findall(r"^(?:#|!\[).*", page.read_text(encoding="utf-8"), re.M)


def test_what_agrees_on_the_page_agrees_on_rendered_input(material):
    papers = remake(material)
    write_page(papers, Path("papers.md"))
    assert outline(Path("papers.md")) == outline(PAGE), "run: uv run tests/benchmarks/papers.py"
    agreed = re.findall(r"^### (.*)\n\n.*\n.*\n.*\*\*Agrees", PAGE.read_text("utf-8"), re.M)
    claims = {claim.title: claim for one in papers.values() for claim in one.values()}
    assert agreed
    assert {title: claims[title].ours for title in agreed if not claims[title].agrees} == {}
