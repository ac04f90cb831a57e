"""What a search costs beside a plain run, and its memory as the inputs grow.

uv run tests/benchmarks/tuning.py OSIE [time] [memory]

OSIE is a folder with `images` and `fixations.csv`. Times are CPU seconds, with one worker.
"""

import csv
import resource
import shutil
import sys
from pathlib import Path

import cv2
from timing import WORK, row, table, wall

import tectum

TRIALS = 100
LAST_STAGES = {"itti": ("blur", "sigma=0..0.1"), "saliency": ("prior", "weight=0..1")}
SHRINK = 4  # the pictures of the memory test are this many times smaller, to be quick


def measure(*arguments):
    """The CPU seconds of a command, and its peak memory in MB."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    _, peak = wall(sys.executable, "-m", "tectum", *arguments, "--workers", 1)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, peak


def stage_seconds(graph, stage, pictures):
    """The stage's own time in one run, from the median of some of the pictures."""
    done = tectum.run(graph, pictures[:21], WORK / f"{graph}-profile", profile=True, workers=1)
    return sorted(record.profile[stage] for record in done.inputs[1:])[10] * len(pictures)


def times(osie):
    images, truth = osie / "images", ["--truth", osie / "fixations.csv"]
    table("Graph", "run", f"stage x {TRIALS}", "allowed", "tune", "compare", "compare, new stage")
    for graph, (stage, search) in LAST_STAGES.items():
        plain, _ = measure("run", graph, images, "-o", f"{graph}-run")
        own = TRIALS * stage_seconds(graph, stage, sorted(images.iterdir()))
        options = ["--search", f"{stage}.{search}", "--trials", TRIALS, "-o", f"{graph}-tune"]
        tuned, _ = measure("tune", graph, images, *truth, *options)
        compare = ["compare", graph, images, *truth, "-o", f"{graph}-compare"]
        first, _ = measure(*compare)
        second, _ = measure(*compare, "--set", f"{stage}.{search.partition('=')[0]}=0.05")
        row(graph, plain, own, 3 * plain + own, tuned, first, second)


def copies(osie, count):
    """Small copies of the pictures, no two alike, with all their fixations."""
    folder = WORK / f"copies-{count}"
    folder.mkdir()
    with (osie / "fixations.csv").open() as file:
        looks = list(csv.DictReader(file))
    for file in (osie / "images").iterdir():
        small = cv2.resize(cv2.imread(file), None, fx=1 / SHRINK, fy=1 / SHRINK)
        for copy in range(count):
            cv2.imwrite(
                folder / f"c{copy}-{file.name}", small, [cv2.IMWRITE_JPEG_QUALITY, 95 - copy]
            )
    lines = (
        f"c{copy}-{look['image']},{look['subject']},"
        f"{int(look['x']) // SHRINK},{int(look['y']) // SHRINK}\n"
        for copy in range(count)
        for look in looks
    )
    folder.with_suffix(".csv").write_text("image,subject,x,y\n" + "".join(lines))
    return folder


def memory(osie):
    table("Inputs", "`tune`, MB", "`compare`, MB")
    for count in (1, 10):
        folder = copies(osie, count)
        given = ["itti", folder, "--truth", folder.with_suffix(".csv")]
        search = ["--search", "blur.sigma=0..0.1", "--trials", 25]
        vary = ["--vary", "fusion=fusion.sum,fusion.amplified,fusion.max_normalized"]
        _, tuned = measure("tune", *given, *search, "-o", f"tune-{count}")
        _, compared = measure("compare", *given, *vary, "-o", f"compare-{count}")
        row(len(list(folder.iterdir())), tuned, compared)


if __name__ == "__main__":
    parts = {"time": times, "memory": memory}
    try:
        for name in sys.argv[2:] or parts:
            parts[name](Path(sys.argv[1]).resolve())
    finally:
        shutil.rmtree(WORK)
