import hashlib
import json
from pathlib import Path

import av
import pytest

import tectum
from recorder import film, rows, scan
from scenes import Pass


@pytest.fixture
def walk():
    files = [film(f"cam/20260314_0300{at:02}.mp4", [Pass(6)], since=at) for at in (0, 8)]
    scan("cam", clips=1)
    return files


def pictures(path):
    with av.open(str(path)) as file:
        return [frame.to_ndarray().tobytes() for frame in file.decode(video=0)]


def test_an_event_is_copied_across_files_untouched_with_its_record(walk, cli):
    cli("export", "out", "--event", 1, "-o", "given")
    (file,) = Path("given").glob("*.json")
    record = json.loads(file.read_text())
    assert record["camera"] == "cam" and record["wall_clock"] == rows()[0]["wall_clock"]
    hashes = [hashlib.sha256(one.read_bytes()).hexdigest() for one in walk]
    assert [source["sha256"] for source in record["sources"]] == hashes
    (video,) = record["videos"]
    copied, first = (
        pictures(Path("given", video["file"])),
        round(10 * record["sources"][0]["start"]),
    )
    assert copied == (pictures(walk[0]) + pictures(walk[1]))[first : first + len(copied)]
    assert first <= 10 * record["start"] and first + len(copied) >= 10 * record["end"]


def test_the_clip_of_an_event_goes_on_into_the_next_file(walk):
    (clip,) = Path("out/report_files").rglob("clip-*.mp4")
    assert len(pictures(clip)) > 55


def test_a_second_export_overwrites_nothing(walk):
    first, second = (tectum.export("out", "given").records[0] for _ in range(2))
    assert first != second and len(list(Path("given").iterdir())) == 4


def test_footage_that_has_gone_or_changed_is_not_passed_off_as_the_event(walk, cli):
    film(walk[1], seed=5)
    assert "is gone, or has changed" in cli("export", "out", "-o", "given", status=1).stderr
    assert not list(Path("given").iterdir())


def test_a_wrong_rank_or_folder_is_refused(walk):
    with pytest.raises(tectum.UsageError, match="no event 2"):
        tectum.export("out", "given", [2])
    with pytest.raises(tectum.UsageError, match="has no catalogue"):
        tectum.export("cam", "given")
