"""Burlone's claims about motion, novelty and habituation (3.2, 4.3 and 4.4)."""

import cv2
import numpy as np

import tectum
from benchmarks.claims.claim import Claim
from benchmarks.claims.figures import OUTLINE, curves, panels
from scenes import Pass, traffic

WIDTH, HEIGHT = 160, 120
NTSC = 29.97  # the thesis counts frames at this rate


def played(graph, passes, seconds, fps, wires):
    """Each frame with its step."""
    frames = list(traffic(passes, seconds, fps))
    return list(zip(frames, tectum.load(graph, save=wires).stream(frames, fps=fps), strict=True))


def halfway(one, fps):
    return round((one.start + (0.5 + one.size) / abs(one.speed)) * fps)


def venus(material):
    passes = [Pass(1), Pass(1 + (1237 - 937) / NTSC)]
    steps = played("venus", passes, 15, 10, ["map", "habituation.novelty"])
    moments = [steps[halfway(one, 10)] for one in passes]
    first, second = (step["map"].sum() for _, step in moments)
    moved, moved_again = (step["habituation.novelty"].sum() for _, step in moments)
    row = {}
    for name, (frame, step) in zip(("first", "second"), moments, strict=True):
        row |= {f"{name} walker": frame, f"{name}: novelty": step["map"]}
    return Claim(
        "Fig. 11: VENUS habituates after one crossing",
        "The first people on a lawn fill the novelty map. For the next, 300 frames later, it is "
        "blank.",
        f"The second walker's map holds {second / first:.0%} of the first one's novelty. Of "
        f"motion novelty alone it holds {moved_again / moved:.0%}; the rest is still novelty.",
        "it holds under a tenth",
        second < 0.1 * first,
        panels(row),
    )


def segmentation(material):
    walker = Pass(1, size=0.2)
    steps = played("burlone-novelty", [walker], 5, material.fps, ["background", "tracker"])
    middle, ious, speeds = halfway(walker, material.fps), [], []
    for _, step in steps[middle - round(material.fps) : middle + round(material.fps)]:
        x, y = np.multiply(walker.centre(step.time), (WIDTH, HEIGHT))
        rows, columns = np.ogrid[:HEIGHT, :WIDTH]
        half = walker.size * WIDTH / 2
        truth = (abs(columns - x) < half) & (abs(rows - y) < 0.75 * half)
        ious.append((truth & step["background"]).sum() / (truth | step["background"]).sum())
        speeds += list(step["tracker"].velocities[:, 0] / WIDTH)
    frame, step = steps[middle]
    boxed = frame.copy()
    for left, top, right, bottom in step["tracker"].boxes.astype(int).tolist():
        cv2.rectangle(boxed, (left, top), (right, bottom), OUTLINE)
    return Claim(
        "Fig. 21: a moving object is segmented and tracked",
        "The mask covers the object, and its box gives its velocity.",
        f"The mask's mean IoU is {np.mean(ious):.2f}. The median speed is {np.median(speeds):.2f} "
        f"frame widths a second, where the truth is {walker.speed:.2f}. Eq. 14 learns a plain "
        "interior into the background, which leaves a trail.",
        "the IoU is over 0.7, and the speed is within a tenth",
        np.mean(ious) > 0.7 and abs(np.median(speeds) / walker.speed - 1) < 0.1,
        panels({"frame": frame, "masked": frame * step["background"][..., None], "box": boxed}),
    )


def stopping(material):
    walker = Pass(1, halt=4)
    steps = played("burlone-novelty", [walker], 6, material.fps, ["tracker"])
    stop = halfway(walker, material.fps)
    last = max(step.time for _, step in steps if len(step["tracker"]))
    lost = last - steps[stop][1].time
    return Claim(
        "Section 4.3.2: an object that stops is lost",
        "The tracker follows only what moves.",
        f"Its track ends {abs(lost):.1f} s from when it stops, as the background absorbs it.",
        "that is under a second",
        abs(lost) < 1,
    )


def new_speed(material):
    passes = [*(Pass(1 + 5 * n, speed=0.25) for n in range(7)), Pass(36, speed=1)]
    steps = played("burlone-novelty", passes, 39, material.fps, ["habituation.novelty"])
    maps = np.array([step["habituation.novelty"].max() for _, step in steps])
    first, *_, usual, fast = (maps[halfway(one, material.fps)] for one in passes)
    return Claim(
        "Figs. 10 and 24: four times the speed is new",
        "Like passes merge into one Gaussian. One that is four times as fast starts another, and "
        "is novel.",
        f"Halfway across, the highest novelty is {first:.2f} for the first pass, {usual:.2f} for "
        f"the seventh, and {fast:.2f} for the fast one.",
        "the first and the fast are over 0.5, and the seventh is under it",
        usual < 0.5 < min(first, fast),
    )


def habituation_curve(material):
    passes, seconds = [Pass(1 + 20 * n) for n in range(5)], 105
    stream = tectum.load("burlone-novelty", save=["tile_habituation"]).stream(
        traffic(passes, seconds, material.fps), fps=material.fps
    )
    row = round(passes[0].y * HEIGHT)
    levels = np.array([step["tile_habituation"][row, WIDTH // 2] for step in stream])
    second = round(material.fps)
    middles = np.array([halfway(one, material.fps) for one in passes])
    rises = levels[middles + second] - levels[middles - second]
    falls = levels[middles + second] - levels[middles + 19 * second]
    return Claim(
        "Fig. 25: a tile's habituation over time",
        "It jumps at each pass and decays between them, more slowly each time.",
        f"It rises at {(rises > 0).sum()} of {len(passes)} passes. Before the next, 20 s on, "
        f"it falls by {', '.join(f'{fall:.2f}' for fall in falls)}. Eq. 15 as printed moves "
        "the other way, so [ours is turned over](models.md#burlone-itti-and-venus).",
        "it rises at each, and each fall is less than the one before",
        (rises > 0).all() and (falls > 0).all() and (np.diff(falls) < 0).all(),
        curves("seconds", np.arange(len(levels)) / material.fps, {"habituation": levels}),
    )


def hot_map(material):
    far, near = 0.25, 0.7
    path = [Pass(1 + 12.5 * n, y=far, speed=0.15, size=0.08) for n in range(7)]
    pair = [Pass(start, y=near, speed=speed) for start, speed in ((38, 0.3), (45, -0.3))]
    busy, moving, end = (round(frames / NTSC * material.fps) for frames in (1415, 2600, 9000))
    frames = list(traffic(path + pair, moving / material.fps, material.fps))
    frames += frames[-1:] * (end - moving)
    model = tectum.load("burlone-novelty", save=["tile_habituation"])
    steps = enumerate(model.stream(frames, fps=material.fps))
    early, late = (step["tile_habituation"] for n, step in steps if n in (busy, end - 1))
    on_path, elsewhere = (np.median(late[round(y * HEIGHT)]) for y in (far, near))
    return Claim(
        "Fig. 26: a path stays habituated, and rare events fade",
        "Seven people take a path, and two go to and fro elsewhere, in 2,600 frames. After 6,400 "
        "more without motion, only the path is still habituated.",
        f"With seven on a path and two elsewhere, habituation ends at {on_path:.2f} on the path "
        f"and {elsewhere:.2f} where the two went. The thesis gives no values, and our `rate` was "
        "chosen for this behaviour.",
        "the path is over 0.5, and the rest under half of it",
        on_path > 0.5 and elsewhere < on_path / 2,
        panels(
            {"frame 1,415": frames[busy], "habituation then": early, "at frame 9,000": late},
            colours="jet",
        ),
    )


CLAIMS = venus, segmentation, stopping, new_speed, habituation_curve, hot_map
