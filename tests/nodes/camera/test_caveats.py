"""A recording that cannot be judged says so."""

import json
from pathlib import Path

import pytest
from street import scan, street

import tectum
from scenes import save_video


def caveats_of(seconds, fps):
    save_video("in.mp4", street([], seconds, fps=fps), fps)
    tectum.run("novelty", "in.mp4", "out")
    (record,) = json.loads(Path("out/run.json").read_text())["inputs"]
    return record["caveats"]


@pytest.mark.parametrize(
    ("seconds", "fps", "words"),
    [(2, 10, "too short to judge: 2.0 s"), (60, 0.2, "too slow to judge well: one frame every 5")],
)
def test_a_short_or_slow_recording_has_a_caveat_in_the_record_and_the_report(seconds, fps, words):
    (caveat,) = caveats_of(seconds, fps)
    assert words in caveat
    assert words in Path("out/report.html").read_text()


@pytest.mark.parametrize(("seconds", "fps"), [(5, 10), (20, 1)])
def test_a_recording_that_can_be_judged_has_none(seconds, fps):
    assert caveats_of(seconds, fps) == []


def test_a_stream_gives_its_caveat_as_a_warning():
    with pytest.warns(UserWarning, match="too short to judge"):
        scan(street([], 1))
