"""What the benchmarks share: timing a command, and printing Markdown tables."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

WORK = Path(tempfile.mkdtemp())
PEERS = ["uv", "run", "-q", "--isolated", "--no-project", "--with", "dvr-scan"]
PEERS += ["--with", "opencv-contrib-python-headless"]


def table(*header):
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")


def row(*cells):
    print(
        "|",
        " | ".join(f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells),
        "|",
        flush=True,
    )


def wall(*command):
    """The seconds that a command takes, and the peak memory of its largest process in MB."""
    # A small process stands between, or the peak would include this one's memory at the fork.
    launch = (
        "import resource, subprocess as s, sys; s.run(sys.argv[1:], check=True, stdout=s.DEVNULL)"
    )
    launch += "; print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    start = time.perf_counter()
    peak = subprocess.check_output([sys.executable, "-c", launch, *map(str, command)], cwd=WORK)
    return time.perf_counter() - start, int(peak) // 1024


def cli(*arguments, pin=()):
    shutil.rmtree(WORK / "out", ignore_errors=True)
    return wall(*pin, sys.executable, "-m", "tectum", *arguments, "-o", "out")


def cpu(work, count=1):
    """Milliseconds of CPU time for each of `count` items, once warm."""
    work()
    start = time.process_time()
    work()
    return 1000 * (time.process_time() - start) / count


def peer(name, frames):
    np.save(WORK / "frames.npy", frames)
    script = Path(__file__).with_name("peers.py")
    return 1000 * float(
        subprocess.check_output([*PEERS, "python", script, name, WORK / "frames.npy"])
    )
