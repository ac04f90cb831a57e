"""Milanese, Gil and Pun's claims about moving objects (sections 1 and 2)."""

from itertools import pairwise, product

import cv2
import numpy as np

import tectum
from benchmarks.claims.claim import Claim
from benchmarks.claims.figures import outlined, panels
from scenes import Pass, backdrop, place_object, traffic

SIZE = 384, 288
TEXTURE = 0.6  # the most by which an object's shading darkens it
DEEPER = {"pyramid.levels": 5, "hulls.start": 3}  # the paper shows hulls from level 3
THRESHOLDS = {"estimate.theta1": 50, "relax.theta2": 25, "hulls.theta3": 25, "hulls.theta4": 30}


def two_frames(seed, texture):
    """An object that moves by 5 pixels, and its convex hull in the second frame."""
    random, kind = np.random.default_rng(seed), ("star", "bottle")[seed % 2]
    centre = random.uniform(100, 190, 2)
    angle, heading = random.uniform(0, 2 * np.pi, 2)
    sprite = place_object(np.zeros((*SIZE[::-1], 3), np.uint8), kind, centre, angle, 1.3)
    cover = sprite.any(axis=2).view(np.uint8)
    shading = cv2.resize(random.uniform(1 - texture, 1, (36, 48)), SIZE)[..., None]
    layers = np.dstack([sprite * shading, cover])
    back = np.c_[np.eye(2), 5 * np.array([np.cos(heading), np.sin(heading)])]
    frames = [
        (backdrop(SIZE, seed) * (1 - laid[..., 3:]) + laid[..., :3]).astype(np.uint8)
        for laid in (cv2.warpAffine(layers, back, SIZE), layers)
    ]
    hull = cv2.convexHull(cv2.findNonZero(cover))
    return frames, cv2.fillConvexPoly(np.zeros_like(cover), hull, 1).view(bool)


def moving_objects(seeds, texture=TEXTURE):
    return [two_frames(seed, texture) for seed in seeds]


def alerted(model, frames):
    *_, last = model.stream(frames, fps=10)
    return last


def mean_iou(masks, scenes):
    pairs = zip(masks, scenes, strict=True)
    return np.mean([(mask & hull).sum() / (mask | hull).sum() for mask, (_, hull) in pairs])


def one_hull(steps):
    return np.mean([len(step["hulls"]) == 1 for step in steps])


def stages(scene, step):
    frame = scene[0][1]
    return {"second frame": frame, "mask": step["mask"], "hull": outlined(frame, step["hulls"])}


def outlines(material):
    model, scenes = tectum.load("milanese-alerting"), moving_objects(material.seeds)
    steps = [alerted(model, frames) for frames, _ in scenes]
    of_masks = mean_iou([step["mask"] for step in steps], scenes)
    of_hulls = mean_iou([step["hulls"].mask for step in steps], scenes)
    return Claim(
        "Fig. 2: two frames outline a moving object",
        "Each moving object gets one mask, which its convex hull then improves on.",
        f"{one_hull(steps):.0%} of {len(scenes)} textured objects get exactly one hull. IoU with "
        f"the true hull is {of_masks:.2f} for the mask, and {of_hulls:.2f} for our hull. "
        "[The benchmarks](benchmarks.md) have real footage.",
        "nine in ten get one hull, and it fits better than the mask",
        one_hull(steps) >= 0.9 and of_hulls > of_masks,
        panels(stages(scenes[0], steps[0])),
    )


def plain_objects(material):
    scenes = moving_objects(material.seeds, texture=0)
    models = (tectum.load("milanese-alerting", settings) for settings in (None, DEEPER))
    usual, deeper = ([alerted(model, frames) for frames, _ in scenes] for model in models)
    options = " ".join(f"--set {name}={value}" for name, value in DEEPER.items())
    return Claim(
        "Section 2: coarse levels fill in a plain object",
        "Only the edges of a plain object change, and the pyramid joins them into one mask.",
        f"Without texture, {one_hull(usual):.0%} of the same objects get exactly one hull. With "
        f"`{options}`, {one_hull(deeper):.0%} do, but a deeper pyramid loses small objects.",
        "nine in ten get one hull by default",
        one_hull(usual) >= 0.9,
        panels(stages(scenes[0], usual[0])),
    )


def thresholds(material):
    sets, ious = [moving_objects(material.seeds, texture) for texture in (TEXTURE, 0)], []
    for factors in product((0.95, 1.05), repeat=len(THRESHOLDS)):
        values = np.multiply(factors, list(THRESHOLDS.values())).tolist()
        model = tectum.load("milanese-alerting", dict(zip(THRESHOLDS, values, strict=True)))
        hulls = ([alerted(model, pair)["hulls"].mask for pair, _ in scenes] for scenes in sets)
        ious.append(list(map(mean_iou, hulls, sets)))
    textured, plain = np.transpose(ious)
    return Claim(
        "Section 2: the four thresholds are not critical",
        "Moving them by 5% from 50, 25, 25 and 30 changes little.",
        f"With each moved up or down by 5%, in all {len(ious)} ways, the hulls' mean IoU runs "
        f"from {textured.min():.2f} to {textured.max():.2f} on textured objects, and from "
        f"{plain.min():.2f} to {plain.max():.2f} on plain ones.",
        "on textured objects it varies by under 0.05",
        np.ptp(textured) < 0.05,
    )


def priority(material):
    crossing = Pass(0)
    frames = list(traffic([crossing], 2.1))[15:]
    steps = list(tectum.load("milanese").stream(frames + frames[-1:] * 4, fps=10))
    moving = [step["regions"] for step in steps[1 : len(frames)]]
    still = [step["regions"].mask for step in steps[-3:]]
    places = [np.multiply(crossing.centre(n / 10), (160, 120)) for n in range(16, 21)]
    reach = crossing.size * 160
    followed = sum(
        bool(regions) and all(np.abs(region.outline - place).max() < reach for region in regions)
        for regions, place in zip(moving, places, strict=True)
    )
    fresh = sum(now.any() and not (now & before).any() for before, now in pairwise(still))
    return Claim(
        "Fig. 1: motion comes first",
        "A robot attends to what moves, and explores the scene when nothing does.",
        f"All regions are on a moving object in {followed} of {len(moving)} frames. Once it "
        f"stops, {fresh} of {len(still) - 1} steps go to new regions.",
        "all do",
        followed == len(moving) and fresh == len(still) - 1,
    )


CLAIMS = priority, outlines, plain_objects, thresholds
