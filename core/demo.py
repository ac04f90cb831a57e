"""Renders the street of `tectum demo`."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from tectum.media.encoder import Encoder
from tectum.media.files import atomic
from tectum.values.arrays import Image

WIDTH, HEIGHT, RATE, SECONDS = 480, 320, 15, 100
EAST, WEST, LAWN = 225, 165, 60  # rows of pixels
SPEED = 110  # pixels a second
COLOURS = [(200, 204, 210), (150, 165, 190), (185, 180, 165), (140, 150, 160)]


@dataclass(frozen=True)
class _Vehicle:
    start: float
    row: int
    speed: float
    colour: tuple[int, int, int]
    length: int = 44

    def draw(self, frame: Image, time: float) -> None:
        x = round((-60 if self.speed > 0 else WIDTH + 60) + self.speed * (time - self.start))
        if time < self.start or not -60 <= x <= WIDTH + 60:
            return
        half, side = self.length // 2, self.length // 4
        cv2.rectangle(
            frame, (x - half, self.row - side), (x + half, self.row + side), self.colour, -1
        )
        for window in (x - half // 2, x + half // 3):
            corners = (window, self.row - side + 2), (window + half // 4, self.row + side - 2)
            cv2.rectangle(frame, *corners, (35, 45, 60), -1)


ODDITIES = [
    _Vehicle(48, LAWN, SPEED, COLOURS[0]),  # across the lawn
    _Vehicle(66, EAST, -SPEED, COLOURS[1]),  # the wrong way
    _Vehicle(86, WEST, -3 * SPEED, COLOURS[2]),  # far too fast
]


def render_street(path: Path) -> None:
    random = np.random.default_rng(7)
    street, vehicles = _street(random), list(ODDITIES)
    for row, sign in ((EAST, 1), (WEST, -1)):
        for start in np.cumsum(random.uniform(2, 3.5, SECONDS // 2)):
            if not any(odd.row == row and abs(odd.start - start) < 5 for odd in ODDITIES):
                speed = sign * SPEED * random.uniform(0.9, 1.1)
                vehicles.append(_Vehicle(start, row, speed, COLOURS[random.integers(len(COLOURS))]))
    with atomic(path) as draft, Encoder(draft, (WIDTH, HEIGHT), RATE) as video:
        for time in np.arange(SECONDS * RATE) / RATE:
            frame = street.copy()
            for vehicle in vehicles:
                vehicle.draw(frame, time)
            video.add(cv2.GaussianBlur(frame, (3, 3), 0), time)


def _street(random: np.random.Generator) -> Image:
    grain = cv2.resize(random.normal(0, 5, (HEIGHT // 5, WIDTH // 5)), (WIDTH, HEIGHT))
    ground = np.full((HEIGHT, WIDTH, 3), (88, 128, 72), float)
    ground[122:268], ground[132:258] = (150, 148, 140), (72, 74, 78)
    ground[194:197, np.arange(WIDTH) % 48 < 26] = 215
    return np.asarray((ground + grain[..., None]).clip(0, 255), np.uint8)
