"""Times rescans and new days against first scans, and measures the store.

uv run tests/benchmarks/history.py QUIET_VIDEO BUSY_VIDEO [FILES]

FILES is the size of the made-up recorder; with 0, it is left out.
"""

import shutil
import sys
from datetime import datetime, timedelta
from pathlib import Path

import av
from timing import WORK, row, table, wall

sys.path.insert(0, str(Path(__file__).parent.parent))
from recorder import film
from scenes import Pass

CAMERAS, DAYS = ("Door", "Yard", "Gate"), 31
SECONDS = 5  # of each made-up file
ZONE = "zones.ignore=[[[0,0],[1,0],[1,0.2],[0,0.2]]]"


def scan(*arguments, out="out"):
    return wall(sys.executable, "-m", "tectum", "run", "novelty", *arguments, "-o", out)


def rescans(videos):
    table("footage", "first scan, s", "new zone and sensitivity, s", "share", "store, MB an hour")
    for number, video in enumerate(videos):
        out = f"rescan{number}"
        first = scan(video, out=out)[0]
        size = sum(file.stat().st_size for file in (WORK / out / ".tectum").rglob("*.zip"))
        again = scan(video, "--set", ZONE, "--set", "events.sensitivity=1.3", out=out)[0]
        with av.open(video) as file:
            hours = file.duration / av.time_base / 3600
        row(video.name, first, again, f"1/{first / again:.1f}", size / 1e6 / hours)


def record(folder, day, count):
    """A day of each camera's files. One in three has a visitor; a last box makes each distinct."""
    for camera, name in enumerate(CAMERAS):
        for number in range(count):
            source = WORK / f"{name}{number % 9}.mp4"
            if not source.exists():
                passes = [Pass(0.5, 0.6 + 0.02 * (number % 9), 0.35)] * (number % 3 == 0)
                film(source, passes, SECONDS, camera=camera)
            start = datetime(2026, 3, 1) + timedelta(days=day + number / count)
            path = folder / name / f"{start:%Y-%m-%d}/{name}_{start:%Y%m%d%H%M%S}.mp4"
            path.parent.mkdir(parents=True, exist_ok=True)
            box = b"free" + path.name.encode()
            path.write_bytes(source.read_bytes() + (4 + len(box)).to_bytes(4) + box)


def month(files):
    count = -(-files // (DAYS * len(CAMERAS)))
    table("job", "files", "seconds", "MB", "x one day alone")
    record(WORK / "one", DAYS - 1, count)
    daily = count * len(CAMERAS)
    alone = scan("one", out="alone")
    row("one day alone", daily, *alone, 1.0)
    for day in range(DAYS - 1):
        record(WORK / "nvr", day, count)
    for job, days in [("30 days", DAYS - 1), ("a day is added", DAYS), ("nothing is new", DAYS)]:
        if job == "a day is added":
            record(WORK / "nvr", DAYS - 1, count)
        seconds, memory = scan("nvr")
        row(job, days * daily, seconds, memory, seconds / alone[0])


if __name__ == "__main__":
    try:
        scan(film(WORK / "warm.mp4", [Pass(1)]), out="warm")  # so that no figure includes compiling
        rescans([Path(name).resolve() for name in sys.argv[1:3]])
        if files := int(sys.argv[3]) if sys.argv[3:] else 5000:
            month(files)
    finally:
        shutil.rmtree(WORK)
