"""Fits the readout of `saliency` to OSIE and to rendered search arrays, or cross-validates that.

python tests/benchmarks/fit_saliency.py OSIE_FOLDER OUT_FOLDER [--folds N]
"""

import argparse
import shutil
from pathlib import Path

import cv2
import numpy as np

import tectum
from tectum.comparison.fitted import picture_hash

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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("osie", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--folds", type=int, default=0)
    args, random = parser.parse_args(), np.random.default_rng(0)
    truth, arrays = args.out / "fixations.csv", args.out / "arrays"
    arrays.mkdir(parents=True)
    shutil.copyfile(args.osie / "fixations.csv", truth)
    with truth.open("a") as file:
        for number in range(ARRAYS):
            picture, (x, y) = search_array(random)
            cv2.imwrite(str(arrays / f"array{number}.png"), picture[..., ::-1])
            print(f"array{number}.png,0,{x:.0f},{y:.0f}", file=file)
    pictures, blank = sorted((args.osie / "images").iterdir()), {"fusion.file": None}
    if not args.folds:
        options = {"truth": truth, "memory": args.out / "memory.npz", "save": ["fusion.network"]}
        tectum.run("saliency", [*pictures, arrays], args.out / "fit", blank, **options)
        note_pictures(args.out / "fit/fusion.network.npz", pictures)
        print(f"The network is {args.out / 'fit/fusion.network.npz'}")
        return
    scores = {}
    for fold in range(args.folds):
        test = pictures[fold :: args.folds]
        options = {"truth": truth, "train": [*(p for p in pictures if p not in test), arrays]}
        vary = {"prior": ["maps.center_prior", "off"]}
        for row in tectum.compare("saliency", test, None, blank, vary=vary, **options):
            scores.setdefault((row["variant"], row["metric"]), []).append(row["mean"])
    for (variant, metric), means in sorted(scores.items()):
        print(f"{variant:26}{metric:10}{np.mean(means):.3f}")


if __name__ == "__main__":
    main()
