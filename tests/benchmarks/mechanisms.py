"""What each mechanism of `novelty` adds: mechanisms.py SHARED_FOLDER [NAME...]

Each row switches one off, and scores the real cameras, the labelled sets, the rendered scenes, and
three clips of nuisances in which nobody comes.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np

import tectum

sys.path.insert(0, str(Path(__file__).parent.parent))
from scenes import backdrop, save_video

SETS = ("ped2", "ped1_odd", "umn_indoor", "avenue")
CANDIDATE, NORMALITY = "tectum.nodes.visits.candidate.", "tectum.nodes.normality."


def without(*scores):
    return {"surprise.weights": dict.fromkeys(scores, (0, 0))}


#: Settings, or constants by their full names. These share one observation of the footage.
JUDGING = {
    "nothing": {},
    "scarcity": without("objects.scarcity"),
    "place": without("objects.place"),
    "heading": without("objects.heading"),
    "first": without("objects.first"),
    "speed and pace of objects": without("objects.speed", "objects.pace"),
    "size": without("objects.size"),
    "colour": without("objects.red", "objects.blue"),
    "speed of tiles": without("motion.speed"),
    "lingering": without("motion.lingering"),
    "stays": without("stays.stopped", "stays.left", "stays.taken"),
    "steady traffic earning sooner": {NORMALITY + "traffic.STEADY": 1e-3},
    "doubt where little is known": {
        NORMALITY + "model.UNSEEN": 1e-6,
        NORMALITY + "model.FEW": 1e-6,
    },
    "joining incidents": {"tectum.nodes.novelty.incident.APART": -1},
}
OBSERVING = {
    "stabilising": {"steady": "off"},
    "lasting changes": {"changes": "off"},
    "the outline and glow tests": {
        CANDIDATE + "SHARP": 0,
        CANDIDATE + "BLURRED": 0,
        CANDIDATE + "GLOWING": 2,
    },
    "camouflage": {CANDIDATE + "FOLIAGE": 0},
    "doubtful visitors": {CANDIDATE + "Candidate.is_plausible": lambda *_: False},
}


def nuisances(folder, shared):
    """A pool of light, moths, and a tree in wind."""
    ground = backdrop((320, 240))[..., [1, 1, 1]] * 0.4
    y, x = np.mgrid[:240, :320]

    def glow(at, radius):
        return np.exp(-((x - at[0]) ** 2 + (y - at[1]) ** 2) / radius**2)[..., None]

    def moth(t):
        return 160 + 120 * np.sin(1.3 * t) + 12 * np.sin(9 * t), 120 + 70 * np.sin(2.9 * t)

    times = np.arange(150) / 10
    light = (ground * (1 + 4 * glow((40 * t - 100, 130), 50)) for t in times)
    moths = (ground + 200 * glow(moth(t), 6) * (t % 2 < 0.8) for t in times)
    for name, frames in (("light", light), ("moths", moths)):
        save_video(folder / f"{name}.mp4", (f.clip(0, 255).astype(np.uint8) for f in frames), 10)
    tree = cv2.VideoCapture(str(shared / "data/change/waving_trees/input.mp4"))
    save_video(folder / "tree.mp4", (tree.read()[1][..., ::-1].copy() for _ in range(235)), 25)


def scored(script, *arguments):
    done = subprocess.run([sys.executable, script, *arguments], capture_output=True, text=True)
    return done.stdout.splitlines()[-1]


def keep_only_observations(out):
    for path in [*out.glob("*"), *out.glob(".tectum/*")]:
        if path.is_file():
            path.unlink()
        elif path.name not in (".tectum", "observations"):
            shutil.rmtree(path)


def measure(name, shared, work):
    changes = (JUDGING | OBSERVING)[name]
    settings = {key: value for key, value in changes.items() if not key.startswith("tectum.")}
    out = work / ("judging" if name in JUDGING else name)

    def run(inputs, folder, apart=True):
        keep_only_observations(out / folder)  # a finished result knows nothing of a patch
        tectum.run("novelty", inputs, out / folder, settings, apart=apart, clips=0, workers=1)

    with ExitStack() as stack:
        for key in changes.keys() - settings.keys():
            stack.enter_context(patch(key, changes[key]))
        cameras = shared / "data/cameras"
        run(cameras / "clips", "cameras", apart=False)
        run(work / "scenes", "scenes")
        run(work / "nuisances", "nuisances")
        aucs = []
        for data in (shared / "data/novelty" / one for one in SETS):
            given = {"train": data / "train", "truth": data / "labels.csv", "workers": 1}
            rows = tectum.compare("novelty", data / "test", out / data.name, settings, **given)
            aucs += [row["mean"] for row in rows if row["metric"] == "frame_auc"]
    figures = json.loads(scored(shared / "tools/score_cameras.py", cameras, out / "cameras"))
    scenes = scored(shared / "tools/score_scenes.py", work / "scenes", out / "scenes").split()[0]
    visits = sum(len(json.loads(f.read_text())) for f in out.glob("nuisances/activity/*.json"))
    cells = [f"{figures[key]:.2f}" for key in ("found", "first", "pieces", "flagged", "seen")]
    cells += [f"{np.mean(aucs):.3f}", scenes, str(visits)]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def measure_all(names, shared, work):
    cv2.setNumThreads(1)
    for name in names:
        measure(name, shared, work)


def main():
    shared = Path(sys.argv[1]).resolve()
    wanted = sys.argv[2:] or [*JUDGING, *OBSERVING]
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(2) as pool:
        work = Path(folder)
        scored(shared / "tools/make_scenes.py", work / "scenes")
        nuisances(work / "nuisances", shared)
        print(
            "| without | found | first | pieces | flagged | seen | mean AUC | scenes | nuisances |"
        )
        print("|---" * 9 + "|", flush=True)
        groups = [[name for name in wanted if name in JUDGING]]
        groups += [[name] for name in wanted if name in OBSERVING]
        for done in [pool.submit(measure_all, names, shared, work) for names in groups]:
            done.result()


if __name__ == "__main__":
    main()
