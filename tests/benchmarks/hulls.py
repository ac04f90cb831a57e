"""How often alerting gives exactly one hull to an object that stands apart from the others.

uv run tests/benchmarks/hulls.py DATA_FOLDER
"""

import sys
from pathlib import Path

import av
import cv2
import numpy as np

import tectum


def separate(boxes, size, margin=0.02, least=0.002):
    """The boxes that cover `least` of the frame, and have no other within `margin` of its width."""
    grown = boxes + margin * size[0] * np.array([-1, -1, 1, 1])
    alone = (overlap(grown, boxes) > 0).sum(axis=1) == 1
    return boxes[alone & (area(boxes) >= least * size[0] * size[1])]


def area(boxes):
    return (boxes[..., 2:] - boxes[..., :2]).clip(0).prod(axis=-1)


def overlap(a, b):
    corners = np.maximum(a[:, None, :2], b[:, :2]), np.minimum(a[:, None, 2:], b[:, 2:])
    return area(np.concatenate(corners, axis=-1))


def true_boxes(data, name):
    if name == "highway":
        with av.open(data / "change/highway/truth.mkv") as video:
            for frame in video.decode():
                mask = (frame.to_ndarray(format="gray") == 255).view(np.uint8)
                stats = cv2.connectedComponentsWithStats(mask)[2][1:, :4]
                yield np.c_[stats[:, :2], stats[:, :2] + stats[:, 2:]].astype(float)
    else:
        frames = tectum.read_mot(data / "tracking" / name / "gt.txt")
        yield from (frames[index][:, 1:5] for index in sorted(frames))


def hull_counts(data, name, settings=None):
    """The shares of separate objects with no hull, one of their own, several, or a shared one."""
    video = "change/highway/input.mp4" if name == "highway" else f"tracking/{name}/video.mp4"
    steps, counts = tectum.load("milanese-alerting", settings).stream(data / video), np.zeros(4)
    for step, boxes in zip(steps, true_boxes(data, name), strict=True):
        hulls = np.reshape([hull.box for hull in step["hulls"]], (-1, 4))
        for box in separate(boxes, step["mask"].shape[::-1]):
            met = hulls[overlap(box[None], hulls)[0] > 0.3 * np.minimum(area(hulls), area(box))]
            shared = len(met) == 1 and (overlap(met, boxes) > 0.5 * area(boxes)).sum() > 1
            counts[3 if shared else min(len(met), 2)] += 1
    return counts / counts.sum()


if __name__ == "__main__":
    for clip in ("highway", "PETS09-S2L1"):
        shares = hull_counts(Path(sys.argv[1]), clip)
        print("{}: none {:.0%}, one {:.0%}, several {:.0%}, shared {:.0%}".format(clip, *shares))
