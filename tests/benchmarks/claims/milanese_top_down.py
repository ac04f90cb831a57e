"""Milanese, Gil and Pun's claims about attention to taught objects (3.3)."""

from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import tectum
from benchmarks.claims.claim import Claim
from benchmarks.claims.figures import outlined, panels, read, table
from scenes import cluttered_desk, count_names, desk, place_object, reached, save_crops

TAUGHT = ["pen", "bottle", "key", "star"]
STRANGER = "cup"


@contextmanager
def taught(kinds):
    """The model, having seen one upright example of each kind on plain grey."""
    with TemporaryDirectory() as folder:
        memory, crops = Path(folder, "objects.npz"), save_crops(Path(folder, "crops"), kinds)
        tectum.run("milanese-top-down", crops, Path(folder, "out"), memory=memory)
        wires = ["named", "matches", "top_down"]
        yield tectum.load("milanese-top-down", memory=memory, frozen=True, save=wires)


def invariance(material):
    r2s, right = [], 0
    with taught(TAUGHT) as model:
        for seed in material.seeds:
            random, kind = np.random.default_rng(seed), TAUGHT[seed % len(TAUGHT)]
            angle, scale = random.uniform(0, 2 * np.pi), 2 ** random.uniform(-1, 1.5)
            ground = np.full((480, 640, 3), 135, np.uint8)
            best = model(place_object(ground, kind, (320, 240), angle, scale))["matches"][0]
            r2s.append(best.r2)
            right += best.label == kind
    return Claim(
        "Section 3.3: turning and scaling do not matter",
        "The spectrum of the log-polar view is the same for an object at any angle and size.",
        f"From one example each, {right} of {len(r2s)} objects are named, at any angle and at 0.5 "
        f"to 2.8 times the size. The lowest R² is {min(r2s):.2f}.",
        "all are named",
        right == len(r2s),
    )


def suppression(material):
    kinds, bottom_up = ["pen", "bottle", STRANGER], tectum.load("milanese-saliency")
    known, unknown, chosen, guided = [], [], 0, 0
    with taught(kinds[:2]) as model:
        for seed in material.seeds:
            picture, centres = desk(kinds, seed)
            alone, found = bottom_up(picture)["regions"], model(picture)
            chosen += 2 in reached(alone, centres)
            guided += reached(found["named"], centres) == {0, 1}
            for kind, centre in zip(kinds, centres / (640, 480), strict=True):
                near = [m.r2 for m in found["matches"] if np.hypot(*(centre - (m.x, m.y))) < 0.08]
                (unknown if kind == STRANGER else known).append(max(near, default=0))
    row = {
        "bottom-up alone": outlined(picture, alone),
        "top-down map, stretched": found["top_down"],
        "both": outlined(picture, found["named"]),
    }
    return Claim(
        "Fig. 5: an unknown object is suppressed",
        "Taught a pen and a bottle, the memory gives a cup a very low R². Bottom-up attention "
        "selects the cup; with the top-down map, the pen and the bottle are selected instead.",
        f"Bottom-up attention selects the cup on {chosen} of {material.trials} desks. With the "
        f"top-down map, only the pen and the bottle are selected on {guided}. Their mean R² is "
        f"{np.mean(known):.2f}. The cup's is {np.mean(unknown):.2f}, which is not very low, since "
        "we take the best of many views; so we leave weak matches out of Eq. 5.",
        "the selection changes so on nine desks in ten",
        min(chosen, guided) >= 0.9 * material.trials,
        panels(row),
    )


def naming(model, scenes):
    """The share of the taught objects that are named, the wrong names, and a picture."""
    counts = []
    for picture, centres in scenes:
        regions = model(picture)["named"]
        counts.append(count_names(regions, [*TAUGHT, STRANGER], centres))
    right, wrong = np.sum(counts, axis=0)
    return right / (len(TAUGHT) * len(counts)), wrong, outlined(picture, regions)


def clutter(material):
    kinds, seeds = [*TAUGHT, STRANGER], material.seeds
    desks = {
        f"{scraps} scraps": [cluttered_desk(kinds, seed, scraps) for seed in seeds]
        for scraps in (15, 40, 100)
    }
    grounds = zip(seeds, cycle(material.photos), strict=False)
    desks["a photograph"] = [cluttered_desk(kinds, seed, 0, read(path)) for seed, path in grounds]
    with taught(TAUGHT) as model:
        results = {name: naming(model, scenes) for name, scenes in desks.items()}
    rows = [[name, f"{named:.0%}", wrong] for name, (named, wrong, _) in results.items()]
    named = results["40 scraps"][0]
    return Claim(
        "Abstract: it works in clutter",
        "The results are from cluttered, noisy scenes. No rate is given.",
        f"Among 40 scraps, {named:.0%} of {len(TAUGHT) * len(seeds)} taught objects are selected "
        "and named. They were taught on grey, and the spectrum includes the ground, so far fewer "
        "are named on photographs.",
        "four in five are named among 40 scraps",
        named >= 0.8,
        panels({name: picture for name, (*_, picture) in list(results.items())[:3]}),
        table(["under the objects", "named", f"wrong names in {len(seeds)} scenes"], rows),
    )


CLAIMS = invariance, suppression, clutter
