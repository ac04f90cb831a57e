"""What a claim is tried on, and what comes of it."""

from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure

FIRST_SEED = 5000  # no default was tuned on a seed from here on


@dataclass(frozen=True)
class Material:
    photos: list[Path]
    shown: list[Path]  # those of the photos that the page shows
    pictures: list[Path]  # measured, and never shown
    masks: list[Path]  # of the object in each of the pictures
    trials: int  # rendered scenes of each kind
    fps: float  # of rendered footage

    @property
    def seeds(self) -> range:
        return range(FIRST_SEED, FIRST_SEED + self.trials)


@dataclass(frozen=True)
class Claim:
    title: str
    paper: str  # what the paper reports
    ours: str
    bar: str  # what ours must show to agree, as a clause
    agrees: bool
    figure: Figure | None = None
    more: str = ""  # Markdown, to go under the comparison
