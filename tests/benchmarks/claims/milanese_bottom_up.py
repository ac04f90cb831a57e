"""Milanese, Gil and Pun's claims about bottom-up attention (3.1 and 3.2)."""

from functools import cache
from itertools import accumulate, islice

import numpy as np

import tectum
from benchmarks.claims.claim import Claim
from benchmarks.claims.figures import outlined, panels, read, table
from scenes import OBJECTS, desk, reached, search_array
from tectum.nodes.features.milanese import conspicuity, features
from tectum.nodes.fusion.relaxation import (
    SETTLED,
    Iteration,
    Weights,
    descent,
    relax,
    relaxation,
    starting_maps,
)

SIDE, NEIGHBOURHOOD, ITERATIONS = 192, 0.15, 12  # as in milanese-saliency
QUARTERS = Weights(0.25, 0.25, 0.25, 0.25)


@cache
def conspicuity_of(path):
    picture = read(path)
    shape = tuple(round(side * SIDE / max(picture.shape)) for side in picture.shape[:2])
    return conspicuity(features(tectum.resize(picture, shape)))


def in_a_fixed_range(stack):
    """The paper's weights, with [m, M] left as it was at the start."""
    while True:
        delta = descent(stack, int(NEIGHBOURHOOD * SIDE) | 1, QUARTERS)
        update = delta * np.where(delta >= 0, 1 - stack, stack)
        stack = stack + update
        yield Iteration(stack, np.abs(update).max())


READINGS = {
    "equal weights, fixed range": in_a_fixed_range,
    "equal weights, range anew": lambda s: relax(s, NEIGHBOURHOOD, weights=lambda _: QUARTERS),
    "ours": lambda stack: relax(stack, NEIGHBOURHOOD),
}


def relaxed(path, reading):
    """The largest update of the last iteration, and the saliency map."""
    run = READINGS[reading](starting_maps(conspicuity_of(path)))
    last = next(islice(run, ITERATIONS - 1, None))
    return last.largest_update, last.stack.mean(axis=0)


def convergence(material):
    rows, figures = [], {}
    for reading in READINGS:
        updates, maps = zip(*(relaxed(path, reading) for path in material.pictures), strict=True)
        high, higher = (np.array([(m > level).mean() for m in maps]) for level in (0.5, 0.9))
        settled = np.mean(np.less(updates, SETTLED))
        binary = higher.sum() / high.sum() if high.any() else 0
        figures[reading] = settled, binary
        shares = settled, (high > 0).mean(), binary
        row = [reading, f"{np.median(updates):.4f}", *(f"{share:.0%}" for share in shares)]
        rows.append([*row, f"{high.mean():.2%}"])
    settled, binary = figures["ours"]
    header = ["", "largest update, median", "pictures settled", "pictures with a region"]
    header += ["over 0.9, of the pixels over 0.5", "area over 0.5"]
    shown = material.shown[0]
    maps = {reading: relaxed(shown, reading)[1] for reading in READINGS}
    return Claim(
        "Section 3.2: twelve iterations give a binary map",
        "On most of about a hundred pictures, twelve iterations bring the updates under 0.01. "
        "The map is then nearly binary.",
        f"The largest update is under 0.01 on {settled:.0%} of {len(material.pictures)} pictures. "
        f"Of the pixels over 0.5, {binary:.1%} are over 0.9. This needs weights of our own.",
        "most settle, and nine in ten of those pixels are over 0.9",
        settled > 0.5 and binary > 0.9,
        panels({"picture": read(shown)} | maps),
        "The paper scales each energy's gradient so that its largest is a quarter. E3's is nearly "
        "the same everywhere, so it takes about a quarter from every place. E4 gives a quarter "
        "back only at the very top of the range, so regions fade. We keep the four gradients and "
        "Eq. 4, and change [the weights](models.md#milanese): E4's starts small and grows.\n\n"
        + table(header, rows),
    )


def pop_out(material):
    model, hits, rows = tectum.load("milanese-saliency"), {}, [{}, {}]
    for kind in ("colour", "orientation", "curvature"):
        hits[kind] = 0
        for seed in material.seeds:
            picture, odd, reach = search_array(kind, seed)
            found = model(picture)
            hits[kind] += np.linalg.norm(found["regions"][0].outline.mean(axis=0) - odd) < reach
        rows[0][kind] = outlined(picture, found["regions"])
        rows[1][f"saliency: {kind}"] = found["saliency"]
    counts = ", ".join(f"{count} by {kind}" for kind, count in hits.items())
    return Claim(
        "Fig. 3: the odd one pops out",
        "In arrays from experiments on visual search, the regions fall on what pops out.",
        f"Of {material.trials} arrays of each kind, the strongest region is the odd item in "
        f"{counts}.",
        "it is in nine in ten of each kind",
        min(hits.values()) >= 0.9 * material.trials,
        panels(*rows),
    )


def foreground(material):
    model, measures = tectum.load("milanese-saliency"), []
    for picture, mask in zip(material.pictures, material.masks, strict=True):
        found, truth = model(picture)["regions"].mask, read(mask)[..., 0] > 127
        common = (found & truth).sum()
        measures.append(
            [common > 0, common / max(found.sum(), 1), common / truth.sum(), truth.mean()]
        )
    touched, precision, recall, chance = np.mean(measures, axis=0)
    shown = {p.stem.split("-")[0]: outlined(read(p), model(p)["regions"]) for p in material.shown}
    return Claim(
        "Fig. 4: regions lie on objects in the foreground",
        "In real pictures, the regions are on some of the main objects.",
        f"A region touches the main object in {touched:.0%} of {len(measures)} pictures. "
        f"{precision:.0%} of the regions' area is on it, where chance gives {chance:.0%}. "
        f"They cover {recall:.0%} of it.",
        "most of their area is on the object",
        precision > 0.5,
        panels(shown),
    )


def limited_area(material):
    def area(side):
        maps = (relaxation(conspicuity_of(path), neighbourhood=side) for path in material.pictures)
        return np.mean([(saliency > 0.5).mean() for saliency in maps])

    narrow, usual, wide = map(area, (0.05, NEIGHBOURHOOD, 0.8))
    return Claim(
        "Section 3.2: E3 limits the regions' area",
        "Each place competes with all outside its neighbourhood, which keeps the regions few.",
        f"The regions cover {usual:.1%} of a picture. With a neighbourhood of 0.05 of its side "
        f"they cover {narrow:.1%}, and with 0.8, {wide:.1%}.",
        "the wide neighbourhood gives a quarter more area than the narrow one",
        wide > 1.25 * narrow,
    )


def history(material):
    model, visited = tectum.load("milanese-history"), []
    for seed in material.seeds:
        picture, centres = desk(OBJECTS, seed)
        steps = [step["regions"] for step in model.stream([picture] * 5, fps=10)]
        visits = [reached(regions, centres) for regions in steps]
        visited.append([len(seen) for seen in accumulate(visits, set.union)])
    so_far = np.mean(visited, axis=0)
    return Claim(
        "Section 3.2: the history map moves attention on",
        "One pass selects only a few objects. Inhibiting them brings out the rest.",
        f"On desks with {len(OBJECTS)} objects, five steps have reached "
        f"{', '.join(f'{count:.1f}' for count in so_far)} of them, on average. Once none is left, "
        "the regions fall on bare ground.",
        "one step leaves some, and five reach nine in ten",
        so_far[0] < so_far[-1] and so_far[-1] >= 0.9 * len(OBJECTS),
        panels({f"step {n}": outlined(picture, regions) for n, regions in enumerate(steps, 1)}),
    )


CLAIMS = convergence, limited_area, pop_out, foreground, history
