import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from commands import command_line
from distributed import LocalCluster

import tectum
from scenes import Pass, save_picture, save_video, spot, traffic
from tectum.runner.batch import Watcher

KILLS = int(os.environ.get("TECTUM_KILLS", 6))


def results(out, memory):
    with np.load(memory) as stored:
        arrays = {name: stored[name].tobytes() for name in stored if name != "header"}
    files = [*Path(out).glob("events/*"), *Path(out).glob("novelty/*"), Path(out, "events.csv")]
    return arrays, {file.name: file.read_bytes() for file in files}


def test_kills_at_random_moments_change_nothing(cli):
    for n in range(6):
        save_video(f"in/{n}.mp4", traffic([Pass(0, y=0.15 + 0.13 * n), Pass(4)], 9), 10)
    cli("run", "novelty", "in", "-o", "whole", "--memory", "whole.npz")
    expected, random, kills = results("whole", "whole.npz"), np.random.default_rng(0), 0
    for trial in range(20 * KILLS):
        out, memory = Path(f"out{trial}"), f"m{trial}.npz"
        command = command_line("run", "novelty", "in", "-o", out, "--memory", memory)
        for number in (signal.SIGKILL, signal.SIGINT, signal.SIGKILL):
            with subprocess.Popen(
                command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            ) as run:
                before = len(list(out.glob("novelty/*")))
                while run.poll() is None and len(list(out.glob("novelty/*"))) == before:
                    time.sleep(0.002)  # past start-up, to where there is something to lose
                time.sleep(random.exponential(0.04))
                kills += run.poll() is None
                run.send_signal(number)
            assert all(
                file.read_bytes() == expected[1][file.name] for file in out.glob("novelty/*")
            )
        cli(*command[3:])
        assert results(out, memory) == expected
        if kills >= KILLS:
            return
    pytest.fail("the runs ended before they could be killed")


def test_a_full_disk_stops_the_run_and_the_same_command_resumes(cli):
    save_picture("in/a.png", spot(size=(32, 24)))
    save_picture("in/b.png", spot(size=(1600, 1200)))
    limited = (
        "import resource as r, tectum.cli as c; r.setrlimit(r.RLIMIT_FSIZE, (99999,) * 2); c.main()"
    )
    arguments = ["run", "center", "in", "-o", "out"]
    done = subprocess.run(
        [sys.executable, "-c", limited, *arguments], capture_output=True, text=True
    )
    assert (
        done.returncode == 1
        and "cannot be written" in done.stderr
        and "Traceback" not in done.stderr
    )
    assert [file.name for file in Path("out/saliency").iterdir()] == ["a.png"]
    assert "1 kept from an earlier run" in cli(*arguments).stdout


def test_two_runs_cannot_share_an_output_folder():
    class Intruder(Watcher):
        def start(self, inputs):
            with pytest.raises(tectum.UsageError, match="in use by another run"):
                tectum.run("center", "a.png", "out")

    assert tectum.run("center", save_picture("a.png", spot()), "out", watcher=Intruder()).ok


DIES_ONCE = """
import os
from pathlib import Path
from tectum import Map, node

@node("fragile.copy")
def copy(values: Map, *, mark: Path) -> Map:
    if not mark.exists():
        mark.touch()
        os._exit(1)
    return values
"""


@pytest.mark.filterwarnings("ignore")
def test_a_cluster_gives_the_same_results_even_if_a_worker_dies(write):
    for n in range(8):
        save_picture(f"in/{n}.png", spot(0.1 + 0.1 * n))
    options = {
        "settings": {"blur": "fragile.copy", "blur.mark": "died"},
        "plugins": write("f.py", DIES_ONCE),
    }
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        assert tectum.run("itti", "in", "far", cluster=cluster.scheduler_address, **options).ok
        far = tectum.compare("itti", "in", against="center", cluster=cluster.scheduler_address)
    assert Path("died").exists() and [record.status for record in far.inputs] == ["ok"] * 8
    tectum.run("itti", "in", "near", **options)
    for file in Path("near/saliency").iterdir():
        assert file.read_bytes() == Path("far/saliency", file.name).read_bytes()
