import json
from pathlib import Path

import pytest

import tectum
from recorder import cameras, film, rows, scan
from scenes import Pass


def test_a_recorders_files_are_sorted_into_cameras_by_day_and_by_night(cli):
    for camera, name in enumerate(["Door", "Yard"]):
        film(f"nvr/2026-03-14/{name}_20260314140000.mp4", camera=camera)
        film(f"nvr/2026-03-15/{name}_20260315030000.mp4", camera=camera, night=True)
    printed = cli("run", "novelty", "nvr", "-o", "out").stdout
    assert cameras() == {
        "Door": ["Door_20260314140000", "Door_20260315030000"],
        "Yard": ["Yard_20260314140000", "Yard_20260315030000"],
    }
    assert "Cameras: 2" in printed and "Door  2 files" in printed


def test_cameras_with_the_same_file_names_are_named_by_their_folders():
    for camera, name in enumerate(["door", "yard"]):
        film(f"f/{name}/input.mp4", [Pass(1)], camera=camera)
    scan("f")
    assert {row["camera"] for row in rows()} == {"door", "yard"}
    page = Path("out/report.html").read_text()
    assert "f/door/input.mp4" in page and ". yard</b>" in page


def test_unrelated_clips_in_one_folder_stay_apart_and_those_of_one_view_do_not():
    for name, camera in {"a": 0, "b": 1, "c": 0, "d": 2}.items():
        film(f"f/{name}.mp4", camera=camera)
    scan("f")
    assert sorted(cameras().values()) == [["a", "c"], ["b"], ["d"]]


def test_two_cameras_that_record_one_view_at_the_same_time_are_two():
    film("f/20260314_140000.mp4")
    film("f/20260314_140001.mp4")
    scan("f")
    assert len(cameras()) == 2


def test_the_user_can_join_and_part_files_without_decoding(decoded):
    for camera in range(2):
        film(f"f/{camera}.mp4", camera=camera)
    scan("f")
    decoded.clear()
    scan("f", camera="gate")
    scan("f")
    assert cameras() == {"gate": ["0", "1"]}
    scan("f", apart=True)
    assert len(cameras()) == 2 and not decoded


def test_apart_gives_what_each_input_gives_alone():
    for number in range(3):
        film(f"f/{number}.mp4", [Pass(1, y=0.3 + 0.2 * number)])
    scan("f", apart=True)
    scan("f/1.mp4", out="alone")
    for file in ("events/1.json", "novelty/1.csv", "activity/1.json"):
        assert Path("out", file).read_text() == Path("alone", file).read_text()


def test_a_memory_refuses_another_cameras_footage_unless_the_user_insists():
    scan(film("door.mp4"), memory="m.npz")
    before = Path("m.npz").read_bytes()
    other = film("yard.mp4", [Pass(1)], camera=1)
    (record,) = scan(other, memory="m.npz").inputs
    assert record.status == "failed" and "--camera" in record.message
    assert Path("m.npz").read_bytes() == before and list(cameras()) == ["door"]
    assert scan(other, memory="m.npz", camera="door").ok and len(rows()) == 1


def test_a_visit_that_spans_two_files_is_one_visit_under_the_first():
    for second in (0, 8):
        film(f"cam/2026-03-14_03-00-{second:02}.mp4", [Pass(6)], since=second)
    scan("cam")
    (event,), (visit,) = rows(), rows("activity")
    assert event["input"] == visit["input"] == "cam/2026-03-14_03-00-00.mp4"
    assert float(visit["start"]) < 7 and float(visit["end"]) > 9
    assert json.loads(Path("out/events/2026-03-14_03-00-08.json").read_text()) == []


def test_a_camera_is_judged_over_all_its_files():
    for minute in range(12):
        passes = [Pass(0.5), Pass(4.5, y=0.25 if minute == 3 else 0.7), Pass(8.5)]
        film(f"cam/20260314_14{minute:02}00.mp4", passes, 13)
    scan("cam")
    assert len(rows("activity")) == 36
    assert [row["input"] for row in rows()] == ["cam/20260314_140300.mp4"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"camera": "a", "apart": True}, "give one"),
        ({"apart": True, "memory": "m.npz"}, "--frozen"),
        ({"camera": " "}, "needs a name"),
        ({"interval": 0}, "above 0"),
        ({"interval": float("nan")}, "above 0"),
    ],
)
def test_options_that_cannot_hold_are_refused(clip, options, message):
    with pytest.raises(tectum.UsageError, match=message):
        scan(clip, **options)
