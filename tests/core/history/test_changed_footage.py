"""Footage that changes between two runs loses no event, and doubles none."""

import shutil
from pathlib import Path

import av
import pytest

import tectum
from recorder import cameras, film, query, rows, scan
from scenes import Pass, save_picture, traffic
from tectum.runner.batch import Watcher

DATED = "cam/20260314_140000"
TWO = [Pass(1), Pass(12)]


def starts():
    return sorted(round(float(row["start"])) for row in rows())


def test_another_recording_at_a_dated_path_erases_nothing():
    scan(film(f"{DATED}.mp4", [Pass(1)]))
    scan(film(f"{DATED}.mp4", camera=1))
    assert starts() == [1] and len(cameras()) == 2


def test_a_recording_that_is_written_anew_when_it_closes_is_listed_once():
    scan(film(f"{DATED}.mp4", TWO, 8), memory="m.npz")
    scan(film(f"{DATED}.mp4", TWO, 18, seed=1), memory="m.npz")
    assert starts() == [1, 12] and query("SELECT count(*) FROM files") == [(1,)]
    assert "only one other" in rows()[0]["reasons"] and len(list(Path("out/events").iterdir())) == 1


@pytest.mark.parametrize("where", ["in place", "a later backup", "a backup in the same run"])
def test_the_first_part_of_a_recording_adds_nothing_and_takes_nothing(where):
    whole = film(f"f/{DATED}.ts", TWO, 18)
    if where != "a backup in the same run":
        scan("f")
    part = whole if where == "in place" else Path(f"f/backup/{DATED}.ts")
    part.parent.mkdir(parents=True, exist_ok=True)
    part.write_bytes(whole.read_bytes()[: whole.stat().st_size // 2])
    assert scan("f" if "same run" in where else part).ok
    assert starts() == [1, 12] and list(cameras()) == ["cam"]


def snapshots(first, last, name="20260314_14{minute:02}{second:02}"):
    shutil.rmtree("snap", ignore_errors=True)
    frames = list(traffic([Pass(at, speed=0.08) for at in (5, 45, 85)], last, fps=1))
    for time in range(first, last):
        stem = name.format(minute=time // 60, second=time % 60)
        save_picture(f"snap/{stem}.png", frames[time])


@pytest.mark.parametrize("options", [{}, {"interval": 1}], ids=["dated", "undated"])
def test_a_folder_that_drops_old_snapshots_as_it_gains_new_ones_keeps_every_visit_once(options):
    name = ["{minute}{second:02}"] * bool(options)
    for first, last, visits in [(0, 65, 2), (30, 65, 2), (30, 80, 2), (40, 110, 3), (40, 110, 3)]:
        snapshots(first, last, *name)
        assert scan("snap", **options).ok and len(rows()) == visits
    assert len(cameras()) == 1
    if not options:
        times = sorted(row["wall_clock"][11:18] for row in rows())
        assert times == ["14:00:0", "14:00:4", "14:01:2"]
    latest = max(rows(), key=lambda row: (row["wall_clock"], 15 < float(row["start"]) < 30))
    assert tectum.export("out", "given", [int(latest["rank"])]).records


def test_the_clip_of_footage_that_has_gone_outlasts_other_settings():
    film(f"{DATED}.mp4", [Pass(1)])
    later = film("cam/20260315_140000.mp4")
    scan("cam", clips=1)
    Path(f"{DATED}.mp4").unlink()
    for sensitivity in (0.1, 1):
        scan(later, {"events.sensitivity": sensitivity}, clips=1)
    (clip,) = Path("out/report_files").rglob("clip-*.mp4")
    assert clip.name in Path("out/report.html").read_text() and av.open(clip).duration


def test_a_stretch_or_another_graph_says_what_it_replaces():
    first = film(f"{DATED}.mp4", TWO, 18)
    scan(first)
    with pytest.warns(UserWarning, match="this stretch replaces"):
        scan(first, {"image.end": 5})
    scan(first)
    with pytest.warns(UserWarning, match="burlone-novelty replace those of novelty"):
        tectum.run("burlone-novelty", first, "out")
    first.unlink()
    scan(film("cam/20260315_140000.mp4"))
    assert starts() == [1, 12] and all("A visitor" in row["reasons"] for row in rows())


def test_a_camera_whose_folder_was_renamed_is_one_again_once_all_is_scanned():
    scan(film("r/cam1/2026-03-14/140000.mp4"))
    Path("r/cam1").rename("r/door")
    scan(film("r/door/2026-03-15/140000.mp4", seed=1))
    scan("r")
    assert list(cameras()) == ["door"]


def test_a_copy_under_another_date_does_not_move_the_event():
    original = film(f"{DATED}.mp4", [Pass(1)])
    scan("cam")
    scan([shutil.copy(original, "20260401_090000.mp4"), "cam"])
    assert [row["wall_clock"][:10] for row in rows()] == ["2026-03-14"]


def test_exports_within_the_scanned_folder_are_no_footage():
    scan(film(f"{DATED}.mp4", [Pass(1)]))
    tectum.export("out", "cam/evidence")
    with pytest.warns(UserWarning, match="copies that `tectum export` made: 1"):
        assert len(scan("cam").inputs) == 1


def test_two_streams_of_one_camera_are_said_to_count_twice():
    film(f"main/{DATED}.mp4", size=(320, 240))
    film(f"sub/{DATED}.mp4")
    with pytest.warns(UserWarning, match="at the same time"):
        scan(["main", "sub"], camera="door")


def test_an_interrupted_run_leaves_the_history_as_it_was():
    class Impatient(Watcher):
        def finish(self, item, record):
            raise KeyboardInterrupt

    scan(film(f"{DATED}.mp4", [Pass(1)]))
    with pytest.raises(KeyboardInterrupt):
        scan(film("cam/20260315_140000.mp4"), watcher=Impatient())
    assert (
        starts() == [1] and Path("out/report.html").exists() and not Path("out/run.json").exists()
    )


def test_a_message_tells_files_of_one_name_apart():
    film("f/a/140000.mp4", seconds=1)
    Path("f/b").mkdir()
    Path("f/b/140000.mp4").write_text("no video")
    assert scan("f").inputs[1].message.startswith("f/b/140000.mp4: ")
