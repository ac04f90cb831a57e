"""Times Tectum beside its peers and baselines, and prints Markdown tables.

uv run tests/benchmarks/speed.py DATA_FOLDER [SECTION...]

It needs ffmpeg on the path. The peers run in environments that uv makes.
"""

import os
import shutil
import sys
from itertools import islice
from pathlib import Path

os.environ.update(OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")

import av
import cv2
import numpy as np
from timing import PEERS, WORK, cli, cpu, peer, row, table, wall

import tectum
from tectum.graph.plan import Plan
from tectum.graph.scheduler import Scheduler
from tectum.nodes.track.kalman import Kalman

DATA = Path(sys.argv[1]).resolve()
PETS, OSIE = DATA / "tracking/PETS09-S2L1/video.mp4", DATA / "fixations/osie"
STILL = ["saliency", "itti", "burlone-saliency", "milanese-saliency", "milanese-top-down"]
VIDEO = [
    "novelty",
    "motion",
    "video-saliency",
    "burlone-novelty",
    "venus",
    "burlone",
    "milanese-alerting",
    "milanese",
]
FUSIONS = ["sum", "max_normalized", "weighted", "amplified", "iterative", "venus", "relaxation"]


def footage(name, *options, source=PETS, loops=0):
    if not (WORK / name).exists():
        wall("ffmpeg", "-v", "error", "-stream_loop", loops, "-i", source, *options, name)
    return WORK / name


def decoded(path, count):
    with av.open(path) as video:
        return [frame.to_ndarray(format="rgb24") for frame in islice(video.decode(video=0), count)]


def scaled(size, rate, frames):
    filters = f"setpts=N/{rate}/TB,scale={size}"
    options = ["-vf", filters, "-r", rate, "-frames", frames, "-preset", "veryfast"]
    return footage(f"{size}-{frames}.mp4", *options, loops=frames // 795)


def scan():
    """The whole run with its report, against DVR-Scan."""
    table(
        "footage", "graph", "seconds", "MB", "x DVR-Scan", "x DVR-Scan -b CNT", "x decoding alone"
    )
    wall(*PEERS, "dvr-scan", "--version")
    clips = {
        "768x576, 7 a second, 7,155 frames": footage("loop.mp4", "-c", "copy", loops=8),
        "768x576, 25 a second, 7,155 frames": scaled("768x576", 25, 7155),
        "1920x1080, 25 a second, 2,385 frames": scaled("1920x1080", 25, 2385),
    }
    for name, clip in clips.items():
        default, fastest = (
            wall(*PEERS, "dvr-scan", "-i", clip, "-so", "-q", *b)[0] for b in ([], ["-b", "CNT"])
        )
        decoding = wall("ffmpeg", "-v", "error", "-i", clip, "-f", "null", "-")[0]
        for graph in ("novelty", "burlone-novelty"):
            seconds, memory = cli("run", graph, clip)
            row(
                name,
                f"`{graph}`",
                seconds,
                memory,
                default / seconds,
                fastest / seconds,
                decoding / seconds,
            )


def stills():
    """Python calls at 800x600, and each fusion within `itti`."""
    pictures = [
        cv2.imread(str(path))[..., ::-1].copy() for path in sorted(OSIE.glob("images/*"))[:30]
    ]
    baseline = peer("FineGrained", pictures)
    table("graph", "CPU ms", "x FineGrained")
    cases = [(f"`{graph}`", graph, {}) for graph in STILL]
    cases += [(f"`itti` with `fusion.{f}`", "itti", {"*fusion": f"fusion.{f}"}) for f in FUSIONS]
    for name, graph, settings in cases:
        model = tectum.load(graph, settings)
        cost = cpu(lambda model=model: [model(picture) for picture in pictures], len(pictures))
        row(name, cost, baseline / cost)


def videos():
    """Python streams of decoded frames at 320x240, 25 a second."""
    frames = decoded(DATA / "change/highway/input.mp4", 500)
    mog2, gsoc = peer("MOG2", frames), peer("GSOC", frames)
    table("graph", "CPU ms a frame", "x MOG2", "x GSOC")
    for graph, save in [("motion", ["mask"]), *((graph, []) for graph in VIDEO)]:
        model = tectum.load(graph, save=save)
        cost = cpu(lambda model=model: sum(1 for _ in model.stream(frames, fps=25)), len(frames))
        row(f"`{graph}`" + ", segmentation alone" * bool(save), cost, mog2 / cost, gsoc / cost)


def sizes():
    """Every video graph through the command line, from tiny to 4K, empty and crowded."""
    crowd = DATA / "novelty/ped2/test/12.mp4"
    clips = {
        "160x120": (scaled("160x120", 25, 795), 795),
        "3840x2160": (scaled("3840x2160", 25, 100), 100),
        "empty": (
            footage("empty.mp4", "-vf", "select=not(n),loop=794:1", "-r", 25, "-frames", 795),
            795,
        ),
        "crowd": (
            footage("crowd.mp4", "-vf", "crop=360:90:0:100,scale=640:480", source=crowd, loops=3),
            720,
        ),
    }
    table("ms a frame, start-up and report included", *clips)
    row(
        "decoding alone",
        *(
            1000 * wall("ffmpeg", "-v", "error", "-i", c, "-f", "null", "-")[0] / n
            for c, n in clips.values()
        ),
    )
    for graph in VIDEO:
        row(
            f"`{graph}`",
            *(1000 * cli("run", graph, clip)[0] / count for clip, count in clips.values()),
        )


def pictures():
    """Every still graph through the command line, from a thumbnail to 24 megapixels."""
    source = cv2.imread(str(OSIE / "images/1002.jpg"))
    sides = {"64x48": (64, 48), "800x600": (800, 600), "6000x4000": (6000, 4000)}
    for name, size in sides.items():
        cv2.imwrite(str(WORK / f"{name}.jpg"), cv2.resize(source, size))
    table("seconds (MB) for one picture", *sides)
    for graph in STILL:
        row(
            f"`{graph}`",
            *("{:.2f} ({})".format(*cli("run", graph, WORK / f"{n}.jpg")) for n in sides),
        )


def batches():
    """Many inputs, more workers, and a comparison against its parts."""
    table("job", "seconds", "MB", "against")
    for name, count, size in (
        ("large", 1000, "800x600"),
        ("few", 1000, "64x48"),
        ("many", 10_000, "64x48"),
    ):
        (WORK / name).mkdir()
        for n, path in enumerate((sorted(OSIE.glob("images/*")) * 30)[:count]):
            target = WORK / name / f"{n}.jpg"
            if n >= 350 or size == "800x600":
                shutil.copyfile(path if n < 350 else WORK / name / f"{n - 350}.jpg", target)
            else:
                cv2.imwrite(str(target), cv2.resize(cv2.imread(str(path)), (64, 48)))
        seconds, memory = cli("run", "saliency", WORK / name)
        row(
            f"`saliency`, {count:,} JPEGs of {size}",
            seconds,
            memory,
            f"{count / seconds:.0f} a second",
        )
        if name == "large":
            alone = cli("run", "saliency", WORK / name, "--workers", 1, pin=["taskset", "-c", "0"])
            row(
                "the same on one core", *alone, f"two workers are {alone[0] / seconds:.2f}x as fast"
            )
    row("`learn-filters`, 20 photographs", *cli("run", "learn-filters", DATA / "photos"), "")
    options = [OSIE / "images", "--truth", OSIE, "--workers", 1]
    vary = ",".join(f"fusion.{f}" for f in FUSIONS)
    one, two, whole = (
        cli("compare", "itti", *options, "--vary", f"fusion={v}")
        for v in ("fusion.sum", "fusion.sum,fusion.weighted", vary)
    )
    own = np.loadtxt(WORK / "out/costs.csv", delimiter=",", skiprows=1, usecols=1)[:7]
    budget = one[0] + 6 * (two[0] - one[0]) + 0.35 * (own - own.min()).sum()
    row(
        "`compare`, 7 fusions, 350 pictures",
        *whole,
        f"{whole[0] / budget:.2f}x shared stages once, plus each variant's own",
    )


def length():
    """Ten times the length must cost no more a frame, and no more memory."""
    table("graph", "footage", "frames", "ms a frame", "MB")
    small = footage("small.mp4", "-vf", "scale=256:192,fps=2", "-preset", "veryfast")
    for graph, source, frames, loops in (
        ("burlone-novelty", PETS, 795, 9),
        ("novelty", small, 227, 8),
    ):
        for times in (loops, 10 * loops):
            seconds, memory = cli(
                "run",
                graph,
                footage(f"{graph}{times}.mp4", "-c", "copy", source=source, loops=times - 1),
            )
            row(
                f"`{graph}`",
                f"{times * 113.6 / 3600:.1f} h",
                frames * times,
                1000 * seconds / (frames * times),
                memory,
            )


def overheads():
    """The scheduler, the tracker and start-up."""

    @tectum.node("bench.next")
    def following(value: float) -> float:
        return value

    graph = tectum.Graph()
    last = graph.input("x", float)
    for n in range(100):
        last = graph.add(f"n{n}", following, {"value": last})
    graph.output(y=last)
    flat = tectum.load(graph).graph
    scheduler = Scheduler(plan := Plan(flat))
    scheduler.begin({"y": plan.tap(flat.outputs["y"])})
    fed = [(scheduler.feeds[0].slot, 1.0)]
    corners = np.argwhere(np.ones((20, 10))) / (21, 11)

    def track():
        tracker = Kalman()
        for n in range(100):
            boxes = np.c_[corners, corners + 0.03] + 0.0004 * n
            tracker(tectum.Boxes(boxes, np.ones(200)), tectum.Clock(n, n / 25, 0.04))

    table("what", "time")
    row(
        "the scheduler, a node",
        f"{cpu(lambda: [scheduler.step(fed) for _ in range(10_000)], 1000):.2f} µs",
    )
    row("tracking 200 objects, a frame", f"{cpu(track, 100):.2f} ms")
    row("`tectum --help`", f"{wall(sys.executable, '-m', 'tectum', '--help')[0]:.2f} s")


if __name__ == "__main__":
    sections = [overheads, stills, videos, pictures, scan, sizes, batches, length]
    try:
        for graph in VIDEO:  # so that no figure includes compiling
            cli("run", graph, footage("warm.mp4", "-t", 10))
        for section in (s for s in sections if s.__name__ in sys.argv[2:] or not sys.argv[2:]):
            print(f"\n### {section.__doc__}")
            section()
    finally:
        shutil.rmtree(WORK)
