import random
import time
import uuid
from datetime import datetime
from pathlib import Path

import pytest

from tectum.media.start_times import parse_path, parse_paths


@pytest.fixture(autouse=True)
def _in_berlin(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


def parse(path):
    return parse_path(Path("/nvr", path))


@pytest.mark.parametrize(
    ("path", "name", "folder"),
    [
        ("Door_ch1_main_20260315030000_20260315030031.mp4", "Door_ch1_main", ""),
        ("192.168.1.64_01_20260315030000000.mp4", "192.168.1.64", ""),
        ("DS-2CD2143G0-I20190315AAWRD12345678_20260315030000.mp4", None, ""),
        ("2026-03-15/001/dav/03/03.00.00-03.15.00[R][0@0][0].dav", "", ""),
        ("2026-03-15/001/jpg/03/00/00[M][0@0][0].jpg", "", ""),
        ("RecM01_20260315_030000_030031.mp4", "RecM01", ""),
        ("RecM02_DST20260315_030000_030031_6D28808_1A468F9.mp4", "RecM02", ""),
        ("2026/03/15/Door_00_20260315030000.mp4", "Door", ""),
        ("2026-03-15/02/door/00.00.mp4", "", "door"),
        ("Camera1/2026-03-15/03-00-00.mp4", "", "Camera1"),
        ("2026/03/15/cam2_030000.mp4", "cam2", ""),
        ("12-20260315030000.mkv", "", ""),
        ("events/26/03/15/03/00/00/1234-video.mp4", "video", "events"),
        ("cam.20260315_020000Z.mp4", "cam", ""),
        ("2026-03-15T03-00-00.mp4", "", ""),
        ("2026-03-14T18_00_00-0800.mp4", "", ""),
        ("2026-03-15T02_00_00+00_00.mp4", "", ""),
        ("Door - 2026-03-15 - 07.30.00+0530.mp4", "Door", ""),
        ("Front Door - 3-15-2026, 3.00.00am.mp4", "Front Door", ""),
        ("G4 Pro 3-14-2026, 9.00.00 PM GMT-5 - 3-14-2026, 9.05.00 PM GMT-5.mp4", "G4 Pro", ""),
        ("Yard/20260315AM/Yard-20260315-030000-1773540000.mp4", "Yard", "Yard"),
        ("record/20260315/03/00.mp4", "", "record"),
        ("2026031503/00M00S_1773540000.mp4", "", ""),
        ("2026Y03M15D03H/00M00S60.mp4", "", ""),
        (
            "20260315/03/20260315_025500_1A2B_ACCC8E123456/20260315_03/20260315_030000_AB12.mkv",
            "",
            "",
        ),
        ("camera_3_20260315-0300.ts", "camera_3", ""),
        ("20260315-030000-0100.ts", "", ""),
        ("2026_0315_030000_001R.MP4", "R", ""),
        ("FILE260315-030000.MP4", "FILE", ""),
        ("2026-03-15_03-10-00/2026-03-15_03-00-00-front.mp4", "front", ""),
        ("2026-03-15_03-00-00/000001.jpg", "", ""),
        ("door-1773540000.mp4", "door", ""),
        ("1773540000000_1773540060000.mp4", "", ""),
        ("15.03.2026 03.00.00.mp4", "", ""),
        ("cam_01_02_2026_03_15_03_00_00.mp4", "cam_01", ""),
        ("cam1_2026-03-15_03h00m00s (2).mp4", "cam1", ""),
    ],
)
def test_the_layouts_of_common_recorders_give_a_local_start(path, name, folder):
    named = parse(path)
    assert named.start.isoformat() == "2026-03-15T03:00:00+01:00"
    assert name in (None, named.name) and named.folder == Path("/nvr", folder)


@pytest.mark.parametrize(
    "path",
    [
        "2026-03-15.mp4",
        "2026-03-15/door.mp4",
        "2026-03-15/1234/1234-video.mp4",
        "2026-03-15/000001.jpg",
        "2026-03-15/clip_010203.mp4",
        "20260315_0001.mp4",
        "20260315_1920x1080.mp4",
        "2026-03-15_2048p.mp4",
        "2026-13-45_03-00-00.mp4",
        "2026-03-15_25-00-00.mp4",
        "03-00-00.mp4",
        "ab20260315030000cd.mp4",
        "serial_1773540000.mp4",
        "1234567890.mp4",
        "ch01_00000000123000000.mp4",
        "backup_2026-03-15_0300/door.mp4",
    ],
)
def test_what_is_no_time_of_day_gives_no_start(path):
    assert (parse(path).start, parse(path).doubt) == (None, "")


def test_hashes_are_never_times():
    draw = random.Random(0).getrandbits
    for _ in range(1000):
        for name in (f"{draw(128):032x}", uuid.UUID(int=draw(128))):
            named = parse(f"2026-03-15/door_{name}.mp4")
            assert (named.start, named.name) == (None, "door")


def test_counters_and_periods_are_no_part_of_a_camera():
    names = [parse(f"{stem}.mp4").name for stem in ("clip_007", "part2", "cam2", "GOPR0012")]
    assert names == ["clip", "part", "cam2", "GOPR"]
    assert parse("week 3/Monday/cam2/day1/today/03/a.mp4").folder == Path("/nvr/cam2")


def test_an_ambiguous_date_is_settled_only_by_siblings_that_agree():
    def beside(*others):
        return parse_paths(Path(f"{day}-2026_03-00-00.mp4") for day in ("04-03", *others))[0]

    assert beside().start is None and "4 March 2026 or 3 April 2026" in beside().doubt
    assert beside("15-03").start.month == 3 and beside("03-15").start.month == 4
    assert beside("15-03", "03-15").doubt
    assert parse("03-03-2026_03-00-00.mp4").start


def test_siblings_show_that_a_small_number_is_a_time():
    first, _ = parse_paths(map(Path, ["20260315_0015.ts", "20260315_0915.ts"]))
    assert first.start.replace(tzinfo=None) == datetime(2026, 3, 15, 0, 15)


def test_numbered_parts_do_not_all_start_at_their_folders_time():
    found = parse_paths(Path(f"2026-03-15_03-00-00/{n}.mp4") for n in ("part1", "part2", "rear"))
    assert [bool(named.start) for named in found] == [False, False, True]


def test_the_repeated_hour_is_taken_as_the_first():
    assert parse("20261025_023000.mp4").start.isoformat() == "2026-10-25T02:30:00+02:00"
