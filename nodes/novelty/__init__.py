"""Learning what is usual at each place, and reporting what is not."""

from . import (
    customs,
    episodes,
    events,
    habituation,
    moments,
    pools,
    surprise,
    tallies,
    traits,
    wording,
)

__all__ = [
    "customs",
    "episodes",
    "events",
    "habituation",
    "moments",
    "pools",
    "surprise",
    "tallies",
    "traits",
    "wording",
]
