"""Burlone's claims about ICA and still pictures (2.2, 3.1, 4.1 and 4.2)."""

from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from scipy.signal import sawtooth
from sklearn.decomposition import FastICA

import tectum
from benchmarks.claims.claim import Claim
from benchmarks.claims.figures import contact_sheet, curves, panels, read, table
from scenes import Pass, peak, search_array, traffic
from tectum.nodes.filters.gabor import gabor
from tectum.nodes.ica.bank import read_bank
from tectum.nodes.ica.selection import orientations

HUES = {
    "R-G": ("rg+", (220, 40, 40)),
    "G-R": ("rg-", (40, 180, 40)),
    "B-Y": ("by+", (40, 40, 220)),
    "Y-B": ("by-", (220, 220, 40)),
}


def correlation(a, b):
    return np.corrcoef(a.ravel(), b.ravel())[0, 1]


def unmixing(material):
    time = np.linspace(0, 1, 8001)
    sources = np.c_[np.sin(2 * np.pi * 7 * time), sawtooth(2 * np.pi * 11 * time)]
    mixtures = sources @ np.array([[0.5, 0.5], [0.7, 0.3]]).T
    found = FastICA(2, random_state=0).fit_transform(mixtures)
    likeness = np.abs(np.corrcoef(sources.T, found.T)[:2, 2:]).max(axis=1).min()
    low, high = np.sort(np.abs(found).max(axis=0))
    return Claim(
        "Fig. 3: ICA separates two signals",
        "A sine and a sawtooth are recovered from two mixtures, but reach ±1.98 instead of ±1.",
        f"The FastICA that learns our filters recovers both, with a correlation of at least "
        f"{likeness:.3f}. They reach ±{low:.2f} and ±{high:.2f}.",
        "the correlation is over 0.99, and the scale is lost",
        likeness > 0.99 and low > 1.1,
        curves("seconds", time, {"sources": sources, "mixtures": mixtures, "recovered": found}),
    )


def fusions(material):
    names = "sum", "amplified", "iterative"
    models = {name: tectum.load("itti", {"*fusion": f"fusion.{name}"}) for name in names}
    hits = {name: [0, 0] for name in names}
    for seed in material.seeds:
        clean, odd, reach = search_array(("colour", "orientation")[seed % 2], seed)
        random = np.random.default_rng(seed)
        specks = np.kron(random.random((120, 160, 1)) < 0.05, np.ones((4, 4, 1), bool))
        noisy = np.where(
            specks, np.kron(random.integers(0, 256, (120, 160, 3)), np.ones((4, 4, 1))), clean
        )
        noisy = noisy.astype(np.uint8)
        row = {"noisy array": noisy}
        for name, model in models.items():
            for index, picture in enumerate((clean, noisy)):
                row[name] = model(picture)["saliency"]
                hits[name][index] += np.linalg.norm(peak(row[name]) - odd) < reach
    return Claim(
        "Fig. 7: Itti's fusions, in noise",
        "The plain sum suffers from noise. Amplification and iteration favour a lone peak.",
        f"With coloured specks on 5% of {material.trials} search arrays, the peak is on the odd "
        f"item in {hits['sum'][1]} by the sum, {hits['amplified'][1]} by amplification and "
        f"{hits['iterative'][1]} by iteration.",
        "both beat the sum",
        min(hits["amplified"][1], hits["iterative"][1]) > hits["sum"][1],
        panels(row),
        table(["fusion", "found, clean", "found, noisy"], [[f"`{n}`", *hits[n]] for n in names]),
    )


def learned_filters(material):
    with TemporaryDirectory() as folder:
        tectum.run("learn-filters", material.photos, folder)
        bank = read_bank(file=Path(folder, "filters.npz"))
    angles, selectivity = orientations(bank.filters["intensity"])
    picks = bank.chosen["intensity"].items()
    error = max(abs((angles[index] - int(role[:-1]) + 90) % 180 - 90) for role, index in picks)
    gabors = np.array([one.weights for one in gabor()])
    noise = np.random.default_rng(0).normal(size=bank.filters["intensity"].shape)
    of_gabors, of_noise = (np.median(orientations(stack)[1]) for stack in (gabors, noise))
    titles = {"intensity": "intensity", "rg": "red-green", "by": "blue-yellow"}
    return Claim(
        "Figs. 2, 12 and 13: ICA learns oriented filters",
        "12,000 patches of 9x9 from 600 photographs give 30 filters that resemble Gabor's. Some "
        "answer to 0°, 45°, 90° and 135°.",
        f"From as many patches of {len(material.photos)} photographs, the median selectivity for "
        f"orientation is {np.median(selectivity):.2f}, where Gabor filters have {of_gabors:.2f} "
        f"and noise {of_noise:.2f}. The four chosen are within {error:.0f}° of those angles.",
        "the selectivity is nearer Gabor's than noise's, and the angles are within 15°",
        np.median(selectivity) > (of_gabors + of_noise) / 2 and error <= 15,
        panels({title: contact_sheet(bank.filters[name], 6) for name, title in titles.items()}),
    )


def like_gabor(material):
    learned = tectum.load("burlone-saliency", save=["edges"])
    made = tectum.load("burlone-saliency", {"edge_filters": "filters.gabor"}, save=["edges"])
    likeness = []
    for photo in material.photos:
        ours, theirs = (model(photo)["edges"] for model in (learned, made))
        likeness += [correlation(ours[name], theirs[name]) for name in ours if name.endswith(" 9")]
    shown = material.shown[0]
    ours, theirs = (model(shown)["edges"]["intensity 0° 9"] for model in (learned, made))
    return Claim(
        "Fig. 16: a learned filter acts like a designed one",
        "A learned filter and a difference of Gaussians of the same orientation give very similar "
        "maps. The text also names Gabor filters as the baseline.",
        f"Over four orientations and {len(material.photos)} photographs, the maps of the learned "
        f"and Gabor filters have a median correlation of {np.median(likeness):.2f}.",
        "it is over 0.7",
        np.median(likeness) > 0.7,
        panels({"picture": read(shown), "learned, 0°": ours, "Gabor, 0°": theirs}),
    )


def colour_channels(material):
    picture = np.full((192, 256, 3), 110, np.uint8)
    centres = np.array([(64, 50), (192, 50), (64, 142), (192, 142)])
    for centre, (_, colour) in zip(centres.tolist(), HUES.values(), strict=True):
        cv2.circle(picture, centre, 24, colour, -1)
    found = tectum.load("burlone-saliency", save=["color_responses"])(picture)["color_responses"]
    maps = {title: found[f"{name} 17"] for title, (name, _) in HUES.items()}
    nearest = [np.linalg.norm(centres - peak(values), axis=1).argmin() for values in maps.values()]
    right = np.equal(nearest, range(len(HUES))).sum()
    pairs = zip(maps.values(), centres, strict=True)
    middle = np.mean([values[y, x] for values, (x, y) in pairs])
    return Claim(
        "Fig. 17: each colour channel picks out its colour",
        "At 17x17, R-G marks red chairs, G-R grass, B-Y the sky, and Y-B yellow flags.",
        f"Among a red, a green, a blue and a yellow disc, {right} of {len(HUES)} channels peak on "
        f"their own. But they mark its outline: in its middle they give {middle:.0%} of their "
        "peak, since our colour filters sum to about 0.",
        "all peak on their own disc, and give half of that in its middle",
        right == len(HUES) and middle > 0.5,
        panels({"picture": picture} | maps),
    )


def any_colour_filter(material):
    usual, likeness = tectum.load("burlone-saliency", save=["color_fusion"]), []
    for seed, photo in zip(material.seeds, cycle(material.photos), strict=False):
        rg, by = np.random.default_rng(seed).integers(30, size=2).tolist()
        settings = {"color_filters.indices": {"rg": [rg], "by": [by]}}
        other = tectum.load("burlone-saliency", settings, save=["color_fusion"])
        likeness.append(correlation(*(model(photo)["color_fusion"] for model in (usual, other))))
    return Claim(
        "Section 4.2.2: any colour filter will do",
        "All the colour filters give similar maps, so two are taken at random.",
        f"With {len(likeness)} random pairs, the colour map's median correlation with that of our "
        f"chosen pair is {np.median(likeness):.2f}, and the lowest is {min(likeness):.2f}. We "
        "choose the filters that are most like a Gaussian.",
        "the median is over 0.7",
        np.median(likeness) > 0.7,
    )


def summed_maps(material):
    model = tectum.load("burlone-saliency", save=["color_fusion", "orientation_fusion", "fusion"])
    wires = {"colour": "color_fusion", "orientation": "orientation_fusion", "complete": "fusion"}
    on_object = []
    for picture, mask in zip(material.pictures, material.masks, strict=True):
        found, truth = model(picture), read(mask)[..., 0] > 127
        on_object.append([*(truth.flat[found[w].argmax()] for w in wires.values()), truth.mean()])
    colour, orientation, complete, chance = np.mean(on_object, axis=0)
    shown = [(read(photo), model(photo)) for photo in material.shown[-2:]]
    rows = [{"picture": p} | {title: found[w] for title, w in wires.items()} for p, found in shown]
    return Claim(
        "Figs. 18 and 19: colour and orientation add up",
        "The sum of the two maps peaks on an object of interest, and is more selective than the "
        "colour map.",
        f"Of {len(on_object)} pictures, the peak is on the main object in {colour:.0%} for colour, "
        f"{orientation:.0%} for orientation and {complete:.0%} for the sum. Chance gives "
        f"{chance:.0%}.",
        "the sum's is on it in most, and no less often than colour's",
        complete > 0.5 and complete >= colour,
        panels(*rows, colours="jet"),
    )


def sign_beside_walker(lettered):
    """The share of frames whose peak is on a red sign, and one frame with its map."""
    frames = list(traffic([Pass(0, colour=(60, 60, 65))], 3, size=(256, 192)))[10:]
    for frame in frames:
        cv2.rectangle(frame, (176, 30, 32, 18), (220, 40, 30), -1)
        if lettered:
            cv2.putText(frame, "STOP", (178, 43), cv2.FONT_HERSHEY_SIMPLEX, 0.4, (255, 255, 255))
    maps = [step["saliency"] for step in tectum.load("burlone").stream(frames, fps=10)]
    on_sign = np.mean([np.linalg.norm(peak(values) - (192, 39)) < 24 for values in maps])
    return on_sign, frames[10], maps[10]


def signs(material):
    lettered, frame, saliency = sign_beside_walker(lettered=True)
    blank, blank_frame, blank_saliency = sign_beside_walker(lettered=False)
    row = {"lettered": frame, "map, lettered": saliency}
    row |= {"blank": blank_frame, "map, blank": blank_saliency}
    return Claim(
        "Fig. 20: in video, a coloured sign outranks a person",
        "In the still pathway's map of a frame, coloured signs are more salient than a person.",
        f"While a dark figure crosses, the peak is on a lettered red sign in {lettered:.0%} of the "
        f"frames. On a blank one, as bright as the ground, it is in {blank:.0%}.",
        "each sign wins in nine frames of ten",
        min(lettered, blank) >= 0.9,
        panels(row, colours="jet"),
    )


CLAIMS = (
    unmixing,
    fusions,
    learned_filters,
    like_gabor,
    colour_channels,
    any_colour_filter,
    summed_maps,
    signs,
)
