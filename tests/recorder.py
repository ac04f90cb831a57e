"""Made-up recorders, and what an output folder says of their footage."""

import csv
import sqlite3
from contextlib import closing
from pathlib import Path

import av
import cv2
import numpy as np

import tectum
from scenes import Pass, backdrop, traffic

RATE = 10


def view(camera, size=(160, 120)):
    """Gains that lay a camera's own walls and kerbs over its ground."""
    random = np.random.default_rng([7, camera])
    gains = np.ones(size[::-1], np.float32)
    for _ in range(14):
        corners = (random.uniform(0, 1, (2, 2)) * size).astype(int)
        cv2.rectangle(gains, *map(tuple, corners), random.uniform(0.4, 1.0), -1)
    return gains[..., None]


def film(path, passes=(), seconds=8, *, camera=0, since=0, seed=0, night=False, size=(160, 120)):
    """One recording. Its time 0 is `since` on the clock of the passes."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    shifted = [Pass(**vars(one) | {"start": one.start - since}) for one in passes]
    gains, ground = view(camera, size), backdrop(size, camera)
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", RATE, {"preset": "ultrafast", "g": "10", "crf": "20"})
        stream.width, stream.height = size
        stream.codec_context.thread_count = 1
        file.metadata["comment"] = f"{path.name} {seed}"  # no two recordings are the same bytes
        for frame in traffic(shifted, seconds, RATE, size, noise=1 + seed / 1000, seed=camera):
            is_ground = cv2.absdiff(frame, ground).max(axis=2, keepdims=True) < 10
            pixels = np.where(is_ground, frame * gains, frame).clip(0, 255).astype(np.uint8)
            if night:
                pixels = np.dstack([pixels[..., 1] // 2] * 3)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        file.mux(stream.encode())
    return path


def scan(inputs, settings=None, out="out", **options):
    return tectum.run("novelty", inputs, out, settings, **{"clips": 0} | options)


def rows(name="events", out="out"):
    with Path(out, f"{name}.csv").open(errors="replace") as file:
        return list(csv.DictReader(file))


def query(sql, out="out"):
    with closing(sqlite3.connect(Path(out, "catalogue.sqlite"))) as catalogue:
        return catalogue.execute(sql).fetchall()


def cameras(out="out"):
    """By name: the stems of each camera's files."""
    found = {}
    pairs = "SELECT cameras.name, path FROM files JOIN cameras ON camera = cameras.id ORDER BY path"
    for name, path in query(pairs, out):
        found.setdefault(name, []).append(Path(path).stem)
    return found
