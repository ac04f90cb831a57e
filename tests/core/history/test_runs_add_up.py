import shutil
from pathlib import Path

import numpy as np
import pytest
from distributed import LocalCluster
from street import TOP

import tectum
from recorder import cameras, film, query, rows, scan
from scenes import Pass
from tectum.history import judging, results, timeline


def day(number, passes=None):
    return film(f"nvr/{number:02}/202603{number:02}_140000.mp4", passes or [Pass(1)])


def learned():
    with np.load("m.npz") as stored:
        return {name: stored[name].tobytes() for name in stored if name != "header"}


def findings(name="events", out="out"):
    return [row | {"input": "", "camera": ""} for row in rows(name, out)]


def test_todays_folder_alone_adds_to_the_earlier_days(decoded):
    first = day(1)
    scan("nvr/01")
    decoded.clear()
    second = day(2)
    scan("nvr/02")
    assert list(decoded) == [second.name] and len(cameras()) == 1
    assert [row["input"] for row in rows("activity")] == [str(first), str(second)]
    assert first.name in Path("out/report.html").read_text()


def test_a_new_day_is_judged_without_the_earlier_ones_and_equals_a_clean_scan(monkeypatch):
    monkeypatch.setattr(timeline, "FIRST_DAYS", 2)
    for number in range(1, 6):
        day(number)
    scan("nvr")
    played, learn = [], judging.CameraJob._learn
    monkeypatch.setattr(
        judging.CameraJob, "_learn", lambda job, one, m: (played.append(one), learn(job, one, m))
    )
    day(6)
    outcome = scan("nvr")
    assert len(played) == 1 and [record.resumed for record in outcome.inputs] == [True] * 5 + [
        False
    ]
    scan("nvr", out="clean")
    assert rows() == rows(out="clean") and rows("activity") == rows("activity", "clean")


@pytest.mark.parametrize("change", [shutil.move, shutil.copytree])
def test_moved_or_copied_footage_is_neither_decoded_nor_learned_again(decoded, change):
    day(1)
    scan("nvr", memory="m.npz")
    before = learned(), findings()
    decoded.clear()
    change("nvr", "archive/nvr")
    assert scan([p for p in ("nvr", "archive") if Path(p).exists()], memory="m.npz").ok
    assert not decoded and (learned(), findings()) == before and len(rows("activity")) == 1


def test_a_renamed_file_takes_its_outputs_with_it(decoded):
    scan(film("a.mp4", [Pass(1)]))
    decoded.clear()
    scan(Path("a.mp4").rename("b.mp4"))
    assert not decoded and [row["input"] for row in rows()] == ["b.mp4"]
    assert [file.name for file in Path("out/events").iterdir()] == ["b.json"]


def test_another_recording_of_the_same_name_replaces_nothing():
    scan(film("card/cam.mp4", [Pass(1)]))
    scan(film("card/cam.mp4", [Pass(3)], seed=1))
    assert sorted(round(float(row["start"])) for row in rows("activity")) == [1, 3]
    assert len(list(Path("out/events").iterdir())) == 2


def test_a_file_that_has_grown_is_continued(decoded, monkeypatch):
    monkeypatch.setattr(results, "LEAD_IN", 8)
    whole = film("whole.ts", [Pass(2), Pass(27), Pass(42)], 50).read_bytes()
    Path("rec.ts").write_bytes(whole[: len(whole) * 6 // 10])
    scan("rec.ts", memory="m.npz")
    decoded.clear()
    Path("rec.ts").write_bytes(whole)
    (record,) = scan("rec.ts", memory="m.npz").inputs
    assert decoded["rec.ts"] < 350 and record.seconds == pytest.approx(50) and record.frames == 500
    scan("whole.ts", out="clean")
    for name in ("events", "activity"):
        ours, clean = (sorted(float(r["start"]) for r in rows(name, o)) for o in ("out", "clean"))
        assert ours == pytest.approx(clean, abs=0.21) and len(ours) == 3
    assert query("SELECT count(*) FROM files") == [(1,)]


def test_footage_that_is_absent_keeps_its_results_and_follows_new_settings():
    day(1, [Pass(1, y=0.2)])
    day(2)
    scan("nvr")
    before = rows()
    Path("nvr").rename("away")
    assert not scan("nvr").ok and rows() == before
    shutil.move("away/02", "nvr/02")
    scan("nvr", {"zones.ignore": [TOP]})
    assert len(rows()) == 1
    scan("nvr", clips=2)
    assert rows() == before


@pytest.mark.parametrize("options", [{}, {"frozen": True}], ids=["learning", "frozen"])
def test_footage_never_vouches_for_itself(options):
    for minute in range(10):
        passes = [Pass(0.5), Pass(4.5, y=0.25 if minute == 3 else 0.7), Pass(8.5)]
        film(f"cam/20260314_14{minute:02}00.mp4", passes, 13)
    scan("cam", memory="m.npz")
    before = learned(), rows()
    for sensitivity in (1.3, 1.0):
        scan("cam", {"events.sensitivity": sensitivity}, memory="m.npz", **options)
    assert (learned(), rows()) == before and len(rows()) == 1


def test_a_new_zone_decodes_only_for_clips(decoded):
    scan(film("a.mp4", [Pass(1, y=0.2), Pass(20)], 40))
    decoded.clear()
    scan("a.mp4", {"zones.ignore": [TOP], "events.sensitivity": 1.2})
    assert not decoded and len(rows()) == 1
    for _ in ("cut", "reused"):
        scan("a.mp4", {"zones.ignore": [TOP], "events.sensitivity": 1.2}, clips=5)
    assert 0 < decoded["a.mp4"] < 200


def test_pictures_and_clips_of_events_that_have_gone_are_removed():
    scan(film("a.mp4", [Pass(1, y=0.2)]), clips=1)
    scan("a.mp4", {"zones.ignore": [TOP]})
    assert not [file for file in Path("out/report_files").rglob("*") if file.is_file()]


def test_damaged_or_deleted_observations_are_made_again():
    day(1)
    day(2)
    scan("nvr")
    before = rows()
    one, other = Path("out/.tectum/observations").rglob("*.zip")
    one.write_bytes(one.read_bytes()[:200])
    other.unlink()
    assert scan("nvr", {"events.sensitivity": 1.0001}).ok and len(rows()) == len(before)


@pytest.mark.filterwarnings("ignore")
def test_workers_and_a_cluster_give_what_one_process_gives():
    for number in range(1, 4):
        day(number)
        film(f"nvr/yard/202603{number:02}_150000.mp4", [Pass(2)], camera=1)
    scan("nvr", workers=2)
    local = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, **local) as cluster:
        scan("nvr", out="far", cluster=cluster.scheduler_address)
    scan("nvr", out="one", workers=1)
    for name in ("events", "activity"):
        assert rows(name) == rows(name, "far") == rows(name, "one") != []


def test_a_graph_that_keeps_no_wires_adds_up_too():
    for number in (1, 2):
        tectum.run("burlone-novelty", day(number), "out", memory="m.npz")
    before = rows()
    with pytest.warns(UserWarning):
        tectum.run("burlone-novelty", "nvr", "out", {"events.min_length": 0.1}, memory="m.npz")
    assert rows() == before and "nvr/01/20260301_140000.mp4" in {row["input"] for row in before}
