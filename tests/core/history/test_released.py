import shutil
from pathlib import Path

import numpy as np
import pytest

import tectum
from recorder import film, query, rows, scan
from scenes import Pass
from tectum.media.inputs import find_inputs
from tectum.runner.scene import Scene
from tectum.runner.source import Task

RELEASED = Path(__file__).parents[2] / "released/0.1.0"
OLD_REASON = "motion in a new place, with 0 earlier passes"


@pytest.fixture(autouse=True)
def _old_folder():
    shutil.copytree(RELEASED / "scanned", "out")


def recorded(name, y):
    steady = [Pass(start) for start in np.arange(0.5, 40, 3)]
    return film(f"cam/{name}.mp4", [*steady, Pass(30, y=y)], 40)


def test_the_events_of_a_released_folder_stay_listed_with_their_files():
    before = {f: f.read_bytes() for f in Path("out").glob("*/**/*") if f.is_file()}
    del before[Path("out/.tectum/summaries.json")]
    scan(film("other/new.mp4", [Pass(1)], camera=1))
    old = {row["input"]: row["reasons"] for row in rows() if "new" not in row["input"]}
    assert old == {"cam/monday.mp4": OLD_REASON, "cam/tuesday.mp4": OLD_REASON}
    assert all(file.read_bytes() == data for file, data in before.items())
    assert "report_files/monday/clip-0.mp4" in Path("out/report.html").read_text()


def test_they_can_be_exported_and_a_new_scan_of_the_same_file_replaces_them():
    recorded("monday", 0.25)
    scan(film("other/new.mp4", camera=1))
    assert len(tectum.export("out", "given", [1]).records) == 1
    scan("cam/monday.mp4")
    reasons = [row["reasons"] for row in rows() if row["input"] == "cam/monday.mp4"]
    assert len(reasons) == 1 and OLD_REASON not in reasons
    assert sorted(f.stem for f in Path("out/events").iterdir()) == ["monday", "new", "tuesday"]
    assert query("SELECT count(*) FROM files") == [(3,)]


def test_a_released_memory_that_holds_the_footage_does_not_erase_its_events():
    graph = tectum.load("novelty").graph
    (item,) = find_inputs([recorded("monday", 0.25)], video_graph=True)
    memory = Scene(graph, Path(shutil.copy(RELEASED / "road.npz", "m.npz")))
    memory.keep(memory.borrow(), Task(item).key(graph))
    memory.save()
    scan("cam/monday.mp4", {"events.sensitivity": 0.01}, memory="m.npz")
    assert [row["reasons"] for row in rows() if row["input"] == "cam/monday.mp4"] == [OLD_REASON]
