"""Fits the readout of a saliency graph to OSIE and to rendered search arrays.

python tests/benchmarks/fit_saliency.py OSIE_FOLDER OUT_FOLDER [--graph NAME] [--mirror] [--folds N]

With --folds, it also cross-validates that fit.
"""

import argparse
import csv
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

import tectum
from tectum.comparison.fitted import picture_hash
from tectum.nodes.fusion.network import fit, read_network, write_network

ARRAYS = 90


def search_array(random):
    """Bars, discs or squares, in any colours and layout, of which one differs in hue or tilt."""
    width, height = random.choice([(800, 600), (640, 640), (480, 640), (900, 500)])
    cell = np.sqrt(width * height / random.uniform(16, 90))
    columns, rows = int(width / cell), int(height / cell)
    by_tilt, hue = random.random() < 0.6, random.uniform(0, 180)

    def colour(hue, saturation):
        hsv = np.uint8([[[hue % 180, saturation, random.uniform(150, 255)]]])
        return cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)[0, 0].tolist()

    ground = random.choice([0, 30, 110, 128, 220, 255])
    usual, rare = colour(hue, 220), colour(hue + random.uniform(45, 135), 220)
    if by_tilt:
        usual = rare = usual if random.random() < 0.4 else [0 if ground > 120 else 255] * 3
    picture = np.full((height, width, 3), ground, np.uint8)
    angle, length = random.uniform(0, 180), cell * random.uniform(0.35, 0.75)
    thin = random.uniform(0.12, 0.3) if by_tilt or random.random() < 0.5 else 1
    odd, jitter, sway = (
        random.integers(columns * rows),
        random.uniform(0, 0.15),
        random.uniform(0, 4),
    )
    for index in range(columns * rows):
        place = (
            np.array([index % columns, index // columns]) + 0.5 + random.uniform(-jitter, jitter, 2)
        )
        centre = place * (width / columns, height / rows)
        tilt = (
            angle
            + random.normal(0, sway)
            + (by_tilt and index == odd) * random.choice([45, 60, 90, 90])
        )
        shape, ink = (
            (centre, (length * thin**-0.1 * 0.8, length * thin * 0.8), tilt),
            rare if index == odd else usual,
        )
        if hue % 2 < 1:
            cv2.ellipse(picture, shape, ink, -1, cv2.LINE_AA)
        else:
            cv2.fillConvexPoly(picture, np.int32(cv2.boxPoints(shape) * 16), ink, cv2.LINE_AA, 4)
        if index == odd:
            target = centre
    noise = random.normal(0, random.choice([0, 0, 3]), picture.shape)
    return (picture + noise).clip(0, 255).astype(np.uint8), target


def note_pictures(file, pictures):
    """So that `compare` can warn whoever scores the network on these."""
    header, arrays = tectum.read_archive(file, "readout", 1)
    hashes = [picture_hash(cv2.imread(str(path))[..., ::-1].copy()) for path in pictures]
    tectum.write_archive(file, "readout", 1, header | {"fitted_to": hashes}, arrays)


def training_set(osie, out, mirror):
    """The pictures, each of OSIE's followed by its mirror image if so asked; and their truth."""
    (out / "made").mkdir(parents=True)
    with (osie / "fixations.csv").open() as file:
        looks = [(r["image"], r["subject"], int(r["x"]), int(r["y"])) for r in csv.DictReader(file)]
    pictures = []
    for path in sorted((osie / "images").iterdir()):
        pictures.append(path)
        if mirror:
            flipped = cv2.imread(path)[:, ::-1]
            pictures.append(out / f"made/mirrored-{path.stem}.png")
            cv2.imwrite(pictures[-1], flipped)
            own = [look for look in looks if look[0] == path.name]
            looks += [(pictures[-1].name, who, flipped.shape[1] - 1 - x, y) for _, who, x, y in own]
    random = np.random.default_rng(0)
    for number in range(ARRAYS):
        picture, (x, y) = search_array(random)
        pictures.append(out / f"made/array{number}.png")
        cv2.imwrite(pictures[-1], picture[..., ::-1])
        looks.append((pictures[-1].name, 0, round(x), round(y)))
    tectum.write_csv(out / "fixations.csv", ["image", "subject", "x", "y"], looks)
    return pictures, out / "fixations.csv"


def cross_validate(args, pictures, originals):
    """The memory holds each picture's sample, in order, so only the fit is repeated."""
    with np.load(args.out / "memory.npz") as memory:
        numbered = {int(n.rpartition(" ")[2]): memory[n] for n in memory if "picture " in n}
    whole = read_network(args.out / "fit/fusion.network.npz")
    settings = tectum.load(args.graph).graph.nodes["fusion"].parameters
    schedule = [settings[name] for name in ("units", "epochs", "decay")]
    scores = {}
    for fold in range(args.folds):
        test = originals[fold :: args.folds]
        stems = {path.stem for path in test}
        train = [n for n, p in enumerate(pictures) if p.stem.removeprefix("mirrored-") not in stems]
        network = fit(whole.names, [numbered[n] for n in train], *schedule)
        file = args.out / f"fold{fold}.npz"
        write_network(file, replace(network, backbone=whole.backbone), None)
        options = {"truth": args.osie, "vary": {"prior": ["maps.center_prior", "off"]}}
        for row in tectum.compare(args.graph, test, None, {"fusion.file": file}, **options):
            scores.setdefault((row["variant"], row["metric"]), []).append(row["mean"])
    for (variant, metric), means in sorted(scores.items()):
        print(f"{variant:26}{metric:18}{np.mean(means):.4f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("osie", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--graph", default="saliency")
    parser.add_argument("--mirror", action="store_true")
    parser.add_argument("--folds", type=int, default=0)
    args = parser.parse_args()
    pictures, truth = training_set(args.osie, args.out, args.mirror)
    originals = sorted((args.osie / "images").iterdir())
    options = {"truth": truth, "memory": args.out / "memory.npz", "save": ["fusion.network"]}
    tectum.run(args.graph, pictures, args.out / "fit", {"fusion.file": None}, **options)
    note_pictures(args.out / "fit/fusion.network.npz", originals)
    print(f"The network is {args.out / 'fit/fusion.network.npz'}", flush=True)
    if args.folds:
        cross_validate(args, pictures, originals)


if __name__ == "__main__":
    main()
