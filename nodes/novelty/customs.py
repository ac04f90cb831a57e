"""Learns what is usual at each place, and scores what passes against that."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from tectum import Clock, Image, Map, Memory, NonNegative, Seconds, node
from tectum.nodes.motion.tiles import TileMotion
from tectum.nodes.novelty.surprise import ODD, Surprise, judge
from tectum.nodes.novelty.tallies import FIELDS, TURNS, Norms, Passes, Tallies
from tectum.nodes.novelty.traits import STILL, TRAVEL, VX, VY, Traits

OVERRUN = 10.0  # seconds kept past the warm-up, so that an event that straddles its end is whole
MOST_KEPT, VIEWS = 2000, 60  # frames of the warm-up, and pictures of it


class Judged(NamedTuple):
    surprise: Surprise
    #: The motion of the tiles that are out of the way, for pools to habituate to.
    odd: TileMotion


@dataclass(frozen=True, eq=False)
class WarmUp:
    """The frames that came before the scene was known, and the norms to judge them by again."""

    end: float = -math.inf
    frames: tuple[tuple[Clock, Traits, Image | None], ...] = ()
    norms: Norms | None = None
    #: The seconds of activity seen, if they fell short of the warm-up.
    unfinished: float | None = None

    def replay(self) -> Iterator[tuple[Clock, Surprise, Image | None]]:
        for clock, traits, image in self.frames:
            assert self.norms is not None
            yield clock, judge(traits, self.norms, clock.time)[0], image


class Learned(NamedTuple):
    norms: Norms
    warm_up: WarmUp


@node("novelty.customs")
class Customs:
    """Keep, for each tile, Gaussians of speed, size and colour, and counts of headings and stops.

    What it has learned fades by 63% in `forget` seconds of footage. The first `warm_up` seconds of
    activity that a memory sees are kept, to be judged again at the end of their recording.
    """

    forget: Seconds = 86_400.0
    warm_up: NonNegative = 20.0
    memory: Memory
    _passes: Passes | None = field(default=None, init=False)
    _norms: Norms = field(init=False)
    _refreshed: float = field(default=0.0, init=False)
    _kept: list[tuple[Clock, Traits, Image | None]] = field(default_factory=list, init=False)
    _end: float = field(default=-math.inf, init=False)
    _early: Tallies | None = field(default=None, init=False)

    def __call__(self, traits: Traits, clock: Clock, image: Image | None = None) -> Judged:
        tallies = self.memory.array("tallies", (*traits.grid, FIELDS))
        if self._passes is None:
            self._passes, self._norms, self._refreshed = (
                Passes(traits.grid),
                Norms.of(tallies),
                clock.time,
            )
        elif not self.memory.frozen and clock.time >= self._refreshed + self._period:
            fading = math.exp((self._refreshed - clock.time) / self.forget)
            for counts in (tallies, self._early) if self._early is not None else (tallies,):
                counts *= fading
            self._passes.commit(tallies)
            self._norms, self._refreshed = Norms.of(tallies), clock.time
        surprise, tamed = judge(traits, self._norms, clock.time)
        odd = surprise.scores.max(axis=1) > ODD
        if not self.memory.frozen:
            self._passes.observe(traits, tamed, odd, clock.dt)
            if self._early is None:
                self._keep(traits, clock, image, tallies)
        velocity = np.zeros((*traits.grid, 2), np.float32)
        velocity[*traits.tiles[odd].T] = traits.values[odd, VX : VY + 1]
        return Judged(surprise, TileMotion(velocity))

    @property
    def _period(self) -> float:
        """Seconds between two updates of the norms, which change slowly once a scene is known."""
        return 1.0 if self._early is None else 2.5

    def end_input(self) -> Learned:
        tallies = self.memory["tallies"]
        if self._passes is not None and not self.memory.frozen:
            self._passes.commit(tallies, everything=True)
        if not self._kept:
            return Learned(Norms.of(tallies), WarmUp())
        # Nothing may vouch for itself: each early count loses a pass, and each Gaussian weight.
        early = tallies if self._early is None else self._early
        others = (tallies - early).clip(min=0)
        others[..., :TURNS] = (tallies - 0.85 * early)[..., :TURNS]
        others[..., TURNS:] += (early[..., TURNS:] - 1).clip(min=0)
        seen = float(self.memory["activity"][0])
        unfinished = seen if seen < self.warm_up else None
        return Learned(
            Norms.of(tallies), WarmUp(self._end, tuple(self._kept), Norms.of(others), unfinished)
        )

    def _keep(self, traits: Traits, clock: Clock, image: Image | None, tallies: Tallies) -> None:
        activity = self.memory.array("activity", (1,))
        busy = bool((traits.values[:, TRAVEL] > 0.02).any())
        if activity[0] < self.warm_up and len(self._kept) < MOST_KEPT:
            activity += clock.dt * busy
            self._end = clock.time
        elif clock.time > self._end + OVERRUN:
            self._early = tallies.copy()
            return
        if (busy or traits.values[:, STILL].any()) and not clock.live:
            shown = (
                len(self._kept) % max(1, round((self.warm_up + OVERRUN) / VIEWS / clock.dt)) == 0
            )
            self._kept.append((clock, traits, image if shown else None))


@node("novelty.discount")
def discount(surprise: Surprise, habituation: Map) -> Surprise:
    """An oddity that keeps coming back surprises less: scale by 1 - habituation."""
    interest = 1 - habituation[*surprise.traits.tiles.T]
    return replace(surprise, scores=surprise.scores * interest[:, None])
