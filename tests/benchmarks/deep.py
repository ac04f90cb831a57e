"""Times the graphs of the extra `deep` beside their peers, on one core.

uv run --extra deep tests/benchmarks/deep.py DATA_FOLDER [saliency] [naming]
"""

import os
import shutil
import sys
from pathlib import Path

os.environ.update(OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1", LOKY_MAX_CPU_COUNT="1")

import cv2
import torch
from timing import WORK, cli, cpu, peer, row, table
from transformers import AutoModel

import tectum
from tectum.nodes.deep.detector import Detector

DATA = Path(sys.argv[1]).resolve()
FILES = sorted((DATA / "fixations/osie/images").iterdir())[:20]
PICTURES = [cv2.imread(path, cv2.IMREAD_COLOR_RGB) for path in FILES]
DETECTIONS = 5  # frames a second, for the detector that naming is set against


def each_picture(work):
    return cpu(lambda: [work(picture) for picture in PICTURES], len(PICTURES))


def saliency():
    """Whole graphs at 800x600. PyTorch runs the backbone alone, on as many pixels as ours does."""
    torch.set_num_threads(1)
    original = AutoModel.from_pretrained("facebook/dinov2-small")
    with torch.inference_mode():
        pixels = torch.rand(1, 3, 392, 518)
        in_pytorch = each_picture(lambda _: original(pixels))
    peers = {
        "saliency-deep": ("FineGrained", peer("FineGrained", PICTURES)),
        "saliency-large": ("DINOv2 in float32 PyTorch", in_pytorch),
    }
    table("graph", "CPU ms", "peer", "x peer", "one picture from a cold start, s", "MB")
    for graph, (name, theirs) in peers.items():
        ours = each_picture(tectum.load(graph))
        row(f"`{graph}`", ours, name, theirs / ours, *cli("run", graph, FILES[0]))


def naming():
    """The seconds in `describe`, against the same detector on whole frames."""
    detector = Detector()
    frame = cpu(lambda: detector(PICTURES[0])) / 1000
    done = tectum.run("novelty-deep", DATA / "cameras/clips", WORK / "out", profile=True, clips=0)
    costs = {
        r.name: (r.profile.get("describe", 0), DETECTIONS * frame * r.seconds) for r in done.inputs
    }
    dearest = max(costs, key=lambda name: costs[name][0] / costs[name][1])
    totals = map(sum, zip(*costs.values(), strict=True))
    table("footage", "naming, s", "the detector at 5 frames a second, s", "share")
    for name, (ours, theirs) in {"all the cameras": totals, dearest: costs[dearest]}.items():
        row(name, ours, round(theirs), f"1/{theirs / ours:.0f}")


if __name__ == "__main__":
    try:
        for part in (saliency, naming):
            if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
                part()
    finally:
        shutil.rmtree(WORK)
