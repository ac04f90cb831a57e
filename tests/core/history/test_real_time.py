import json
import re
from pathlib import Path

import pytest

import tectum
from recorder import film, query, rows, scan
from scenes import Pass, save_video, traffic


def test_times_are_local_with_their_offset_in_winter_and_in_summer(in_berlin):
    for day in ("20260314", "20260714"):
        film(f"cam/{day}_030000.mp4", [Pass(1)])
    scan("cam")
    times = [row["wall_clock"] for row in rows("activity")]
    assert times == ["2026-03-14 03:00:01+01:00", "2026-07-14 03:00:01+02:00"]
    assert "Sat 2026-03-14 03:00:01+01:00" in Path("out/report.html").read_text()


def test_the_visits_of_all_cameras_are_in_order_of_time():
    for camera, name, hour in [(0, "a", 9), (1, "b", 10), (0, "a", 11)]:
        film(f"f/{name}/20260314_{hour:02}0000.mp4", [Pass(1)], camera=camera)
    scan("f")
    assert [row["camera"] for row in rows("activity")] == ["a", "b", "a"]


def test_the_manuals_query_counts_visits_by_the_hour(in_berlin):
    manual = (Path(__file__).parents[3] / "docs/formats.md").read_text()
    scan(film("door/20260314_030000.mp4", [Pass(1)]))
    assert query(re.search("```sql(.*?)```", manual, re.S)[1]) == [("door", "03", 1)]


def test_an_ambiguous_date_gets_a_message_and_no_time():
    with pytest.warns(UserWarning, match="day.*month|month.*day"):
        scan(film("cam/04-03-2026 14-00-00.mp4", [Pass(1)]))
    assert rows()[0]["wall_clock"] == ""


def test_the_visit_at_night_outranks_the_daily_ones():
    for day in range(9, 16):
        film(f"cam/202603{day:02}_140000.mp4", [Pass(1)])
        film(f"cam/202603{day:02}_030000.mp4", [Pass(1)] * (day == 15))
    scan("cam")
    assert rows()[0]["input"] == "cam/20260315_030000.mp4"


def test_a_time_lapse_has_its_real_times():
    frames = traffic([Pass(40, speed=0.08)], 80, fps=1)
    outcome = scan(save_video("lapse.mp4", frames, 25), interval=1, clips=1)
    (event,) = rows()
    assert 39 < float(event["start"]) < 45 and outcome.inputs[0].seconds == 80
    assert len(list(Path("out/report_files").rglob("clip-*.mp4"))) == 1


@pytest.mark.parametrize(
    ("graph", "options", "option"),
    [
        ("novelty", {"fps": 5}, "--fps"),
        ("novelty", {"fps": 5, "interval": 1}, "--fps"),
        ("collins", {"apart": True}, "--apart"),
        ("collins", {"camera": "door"}, "--camera"),
        ("collins", {"digest": True}, "--digest"),
    ],
)
def test_an_option_that_has_no_effect_says_so(clip, graph, options, option):
    with pytest.warns(UserWarning, match=f"{option} has no effect"):
        tectum.run(graph, clip, "out", **options)


def test_only_what_was_scanned_is_counted(clip):
    scan(clip, {"image.start": 4, "image.end": 10})
    (listed,) = json.loads(Path("out/run.json").read_text())["inputs"]
    assert listed["seconds"] == pytest.approx(6, abs=0.11) and abs(listed["frames"] - 60) <= 1
    assert "0:00:06." in Path("out/report.html").read_text()
    assert all(4 <= float(row["start"]) < 10 for row in rows("activity")) and rows("activity")
