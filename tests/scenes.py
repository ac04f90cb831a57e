"""Rendered pictures and footage whose truth is known."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from tectum.media.encoder import Encoder

OBJECTS = ["pen", "bottle", "cup", "star", "key"]


@dataclass
class Pass:
    """A textured object that crosses the frame. Speeds are in frame widths a second."""

    start: float
    y: float = 0.7
    speed: float = 0.3
    size: float = 0.12
    colour: tuple = (205, 210, 220)
    halt: float = 0  # seconds spent standing half way

    def centre(self, time):
        since = time - self.start - (0.5 + self.size) / abs(self.speed)
        return 0.5 + self.speed * (since - min(max(since, 0), self.halt)), self.y


def backdrop(size, seed=0):
    noise = np.random.default_rng(seed).normal(0, 9, (30, 40, 1)) + np.array([85, 95, 80])
    return cv2.resize(noise, size, interpolation=cv2.INTER_CUBIC).clip(0, 255).astype(np.uint8)


def traffic(passes, seconds, fps=10, size=(160, 120), noise=1.0, seed=0):
    ground, random = backdrop(size, seed), np.random.default_rng(seed)
    pattern = cv2.resize(random.uniform(0.7, 1.1, (3, 4)), (64, 48))[..., None]
    grain = random.normal(0, noise, (8, *ground.shape)).astype(np.float32)
    for index in range(round(seconds * fps)):
        frame = ground.astype(np.float32)
        for one in passes:
            x, y = one.centre(index / fps)
            if -one.size < x < 1 + one.size:
                scale = one.size * size[0] / 64
                shift = x * size[0] - 32 * scale, y * size[1] - 24 * scale
                move = np.array([[scale, 0, shift[0]], [0, scale, shift[1]]])
                sprite = np.dstack([pattern * one.colour, np.ones((48, 64))]).astype(np.float32)
                laid = cv2.warpAffine(sprite, move, size)
                frame = frame * (1 - laid[..., 3:]) + laid[..., :3]
        yield (frame + grain[random.integers(8)]).clip(0, 255).astype(np.uint8)


def save_video(path, frames, fps):
    frames = list(frames)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with Encoder(Path(path), frames[0].shape[1::-1], fps) as video:
        for index, frame in enumerate(frames):
            video.add(frame, index / fps)
    return Path(path)


def save_picture(path, rgb):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), rgb[..., ::-1] if rgb.ndim == 3 else rgb)
    return Path(path)


def spot(x=0.3, y=0.6, size=(160, 120), colour=(230, 40, 40)):
    picture = backdrop(size)
    cv2.circle(picture, (round(x * size[0]), round(y * size[1])), size[0] // 16, colour, -1)
    return picture


def search_array(kind, seed, size=(640, 480)):
    """A grid of like items and an odd one. Gives it, the odd place and a tolerance."""
    random = np.random.default_rng(seed)
    columns, rows = random.choice([(6, 5), (7, 5), (8, 6)])
    ground = int(random.choice([0, 110, 255]))
    ink = (30,) * 3 if ground == 255 else (235,) * 3
    picture = np.full((size[1], size[0], 3), ground, np.uint8)
    cell = np.array(size) / (columns + 1, rows + 1)
    pairs = [
        ((40, 170, 40), (220, 40, 40)),
        ((220, 40, 40), (40, 170, 40)),
        ((60, 80, 230), (220, 200, 30)),
    ]
    usual, rare = pairs[random.integers(3)]
    odd, angle, reach = random.integers(columns * rows), random.uniform(0, np.pi), 0.3 * cell.min()
    for index in range(columns * rows):
        centre = (
            np.array([index % columns, index // columns]) + 1 + random.uniform(-0.08, 0.08, 2)
        ) * cell
        turn = angle + np.pi / 2 * (kind == "orientation" and index == odd)
        along = np.linspace(-1, 1, 15)
        bend = 0.9 * (along**2 - 0.5) * (kind == "curvature" and index == odd)
        points = centre + reach * (
            np.outer(along, [np.cos(turn), np.sin(turn)])
            + np.outer(bend, [-np.sin(turn), np.cos(turn)])
        )
        colour = (rare if index == odd else usual) if kind == "colour" else ink
        width = max(2, round(reach * (0.5 if kind == "colour" else 0.3)))
        cv2.polylines(
            picture, [np.rint(points * 16).astype(np.int32)], False, colour, width, cv2.LINE_AA, 4
        )
        if index == odd:
            target = centre
    return picture, target, cell.min() * 0.6


def peak(values):
    return np.array(np.unravel_index(values.argmax(), values.shape)[::-1])


def place_object(picture, kind, centre, angle=0.0, scale=1.0):
    """Paint a pen, a bottle, a key, a cup or a star, about 90 pixels long at scale 1."""

    def box(x0, y0, x1, y1):
        return [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]

    def disc(x, y, radii, count=40):
        turn = np.linspace(0, 2 * np.pi, count, endpoint=False)
        return (x, y) + np.resize(radii, count)[:, None] * np.c_[np.cos(turn), np.sin(turn)]

    parts = {
        "pen": [(box(-45, -6, 35, 6), (40, 50, 110)), ([(35, -6), (50, 0), (35, 6)], (20, 20, 20))],
        "bottle": [(box(-30, -18, 15, 18), (225, 225, 215)), (box(15, -8, 38, 8), (50, 50, 50))],
        "key": [
            (disc(-25, 0, 16), (60, 60, 60)),
            (box(-12, -4, 42, 4), (60, 60, 60)),
            (box(26, 0, 40, 15), (60, 60, 60)),
        ],
        "cup": [
            (box(25, -8, 52, 8), (250, 30, 20)),
            (disc(0, 0, 36), (250, 30, 20)),
            (disc(0, 0, 24), (255, 230, 40)),
        ],
        "star": [(disc(0, 0, [42, 17], 10), (245, 245, 235))],
    }[kind]
    turn = scale * np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    for points, colour in parts:
        corners = np.rint(16 * (np.array(points) @ turn + centre)).astype(np.int32)
        cv2.fillPoly(picture, [corners], colour, cv2.LINE_AA, 4)
    return picture


def desk(kinds, seed):
    """The objects, each turned and scaled at random, and their centres."""
    random = np.random.default_rng(seed)
    picture = random.normal(135, 2, (480, 640, 3)).astype(np.uint8)
    return picture, _scatter(picture, kinds, random)


def _scatter(picture, kinds, random):
    places = [(x, y) for x in (115, 320, 525) for y in (125, 355)]
    centres = random.permutation(places)[: len(kinds)] + random.integers(-20, 20, (len(kinds), 2))
    for kind, centre in zip(kinds, centres, strict=True):
        place_object(picture, kind, centre, random.uniform(0, 2 * np.pi), random.uniform(0.7, 1.4))
    return centres


def save_crops(folder, kinds):
    for kind in kinds:
        crop = place_object(np.full((128, 128, 3), 135, np.uint8), kind, (64, 64))
        save_picture(Path(folder, kind, "example.png"), crop)
    return folder


def cluttered_desk(kinds, seed, scraps=40, ground=None):
    """A desk with scraps of paper and wires under the objects, on a mottled or a given ground."""
    random = np.random.default_rng([seed, 1])
    if ground is None:
        mottle = cv2.resize(
            random.normal(0, 6, (12, 16, 1)), (640, 480), None, 0, 0, cv2.INTER_CUBIC
        )
        ground = mottle[..., None] + random.normal(135, 2, (480, 640, 3)) + random.normal(0, 10, 3)
    picture = cv2.resize(
        ground.clip(0, 255).astype(np.uint8), (640, 480), None, 0, 0, cv2.INTER_AREA
    )
    for _ in range(scraps):
        place, colour = random.uniform(0, (640, 480)), random.uniform(60, 210, 3).tolist()
        if random.random() < 0.6:
            corners = cv2.boxPoints((place, random.uniform(8, 36, 2), random.uniform(0, 180)))
            cv2.fillPoly(picture, [corners.astype(np.int32)], colour, cv2.LINE_AA)
        else:
            path = place + random.normal(0, 22, (4, 2)).cumsum(axis=0)
            cv2.polylines(picture, [path.astype(np.int32)], False, colour, 2, cv2.LINE_AA)
    return picture, _scatter(picture, kinds, random)


def reached(regions, centres):
    """The indices of a desk's objects that have part of a region near their centre."""
    ys, xs = np.nonzero(regions.mask)
    return {i for i, (x, y) in enumerate(centres) if (np.hypot(xs - x, ys - y) < 35).any()}


def count_names(regions, kinds, centres, reach=45):
    """How many of a desk's objects have a region with their name, and how many names are wrong."""
    right, wrong = set(), 0
    for region in (region for region in regions if region.label is not None):
        distances = np.linalg.norm(centres - region.outline.mean(axis=0), axis=1)
        nearest = distances.argmin()
        if distances[nearest] < reach and kinds[nearest] == region.label:
            right.add(nearest)
        else:
            wrong += 1
    return len(right), wrong
