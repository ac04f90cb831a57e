"""Says why a tile is surprising, and what its place has learned."""

import math

import numpy as np

from tectum.nodes.novelty.surprise import (
    COLOUR,
    DIRECTION,
    FAST,
    LARGE,
    PLACE,
    SLOW,
    Surprise,
    gaussian,
    heading_share,
)
from tectum.nodes.novelty.tallies import PASSES, STOPS, TURNS, heading
from tectum.nodes.novelty.traits import BLUE, CRAWL, RED, SIZE, SPEED, STILL, VX, VY

WAYS = (
    "right",
    "down and right",
    "down",
    "down and left",
    "left",
    "up and left",
    "up",
    "up and right",
)
#: By angle in the plane of Cb and Cr, in degrees.
HUES = {
    "blue": -9,
    "purple": 50,
    "red": 109,
    "orange": 145,
    "yellow": 171,
    "green": -128,
    "cyan": -71,
}


def explain(surprise: Surprise, index: int, reason: int) -> str:
    """For the tile at `index`, in words and figures. Figures are medians over its neighbours."""
    traits, norms = surprise.traits, surprise.norms
    near, own = norms.near[*traits.tiles[index]], traits.values[index]
    distance = np.abs(traits.tiles - traits.tiles[index]).max(axis=1)
    around = traits.values[distance <= 1]

    def typical(feature: int) -> float:
        known = around[~np.isnan(around[:, feature]), feature]
        return float(np.median(known)) if len(known) else usual(feature)

    def usual(feature: int) -> float:
        return gaussian(near, norms.scene, feature)[0]

    if reason in (FAST, SLOW):
        now, before = (
            max(math.exp(value) - CRAWL, 1e-3) for value in (typical(SPEED), usual(SPEED))
        )
        return f"{now / before:.1f}x the usual speed here"
    if reason == LARGE:
        return f"{math.exp(typical(SIZE) - usual(SIZE)):.1f}x the usual size here"
    if reason == COLOUR:
        angle = math.degrees(math.atan2(typical(RED), typical(BLUE)))
        hue = min(HUES, key=lambda name: abs((HUES[name] - angle + 180) % 360 - 180))
        out = math.hypot(
            *((typical(f) - usual(f)) / gaussian(near, norms.scene, f)[1] for f in (RED, BLUE))
        )
        return f"an unusual colour here: {hue}, {out:.0f} deviations from the usual"
    if reason == PLACE:
        return f"motion in a new place, with {near[PASSES]:.0f} earlier passes"
    if reason == DIRECTION:
        alike = surprise.scores[:, reason] > surprise.scores[index, reason] / 2
        whole = traits.values[alike & (distance <= 3)]
        way = WAYS[heading(*whole[:, VX : VY + 1].sum(axis=0).tolist())]
        share = heading_share(near, own)
        record = f"{share:.0%} of the motion in {near[PASSES]:.0f} passes"
        return f"a new direction here: {way}, as {record}"
    return f"stopped for {around[:, STILL].max():.0f} s, where {near[STOPS]:.0f} stopped before"


def usual_here(surprise: Surprise, index: int) -> str:
    near = surprise.norms.near[*surprise.traits.tiles[index]]
    if near[PASSES] < 0.5:
        return "This place had seen no motion."
    speed = max(0, math.exp(gaussian(near, surprise.norms.scene, SPEED)[0]) - CRAWL)
    turns = near[TURNS:STOPS]
    way = (
        f" {turns.max() / turns.sum():.0%} of the motion went {WAYS[turns.argmax()]}."
        if turns.any()
        else ""
    )
    return (
        f"This place had seen {near[PASSES]:.0f} passes, at {speed:.0%} of the frame a second.{way}"
    )
