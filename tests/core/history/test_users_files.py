import os
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import tectum
import toys
from recorder import film, rows, scan
from scenes import Pass

THEIRS = ["events.csv", "activity.csv", "report.html", "run.json", "catalogue.sqlite"]


@pytest.mark.parametrize("name", [*THEIRS, "events/clip.json", "novelty/clip.csv"])
def test_a_file_that_tectum_did_not_write_stops_the_run_before_any_work(clip, write, decoded, name):
    theirs = write(f"out/{name}", "This is the user's own text, and it is long enough to be read.")
    before = theirs.read_bytes()
    with pytest.raises(tectum.UsageError, match=Path(name).name):
        scan(clip)
    assert theirs.read_bytes() == before and not decoded


def test_a_table_that_the_user_has_edited_is_kept(clip):
    scan(clip)
    Path("out/events.csv").write_text("with my notes")
    with pytest.warns(UserWarning, match="was edited"):
        scan(clip)
    assert Path("out/events.edited-1.csv").read_text() == "with my notes" and rows()


def test_another_programs_database_and_a_later_catalogue_are_refused(clip):
    scan(clip)
    for pragma, message in [("user_version", "version 2"), ("application_id", "not Tectum's")]:
        with closing(sqlite3.connect("out/catalogue.sqlite")) as catalogue:
            catalogue.execute(f"PRAGMA {pragma} = 2")
        with pytest.raises(tectum.UsageError, match=message):
            scan(clip)
    assert rows()


def test_footage_is_scanned_in_an_output_folder_and_in_one_named_events():
    film("f/cam/a.mp4", [Pass(1)])
    film("f/cam/events/b.mp4", camera=1)
    scan("f/cam", out="f/cam/results", clips=1, digest=True)
    scan("f/cam/a.mp4", out="f/cam", clips=1)
    assert [record.name for record in scan("f").inputs] == ["a", "b"]


def test_a_name_that_is_not_utf_8_costs_nothing(cli):
    film("f/a.mp4", [Pass(1)]).rename(os.fsdecode(b"f/caf\xe9.mp4"))
    for _ in ("scanned", "kept"):
        cli("run", "novelty", "f", "-o", "out", "--digest")
    assert len(rows()) == 1 and Path("out/digest.mp4").exists()
    assert cli("export", "out", "-o", "given").stdout.endswith(": 1.\n")


def test_running_out_of_memory_fails_one_input_in_words():
    @tectum.node("greedy.level")
    def greedy(image: tectum.Image, clock: tectum.Clock) -> float:
        return float(np.zeros(2**50 if image.shape[1] > 160 else 1).sum())

    film("f/a.mp4", seconds=1, size=(320, 240))
    film("f/b.mp4", seconds=1)
    graph = toys.graph({"x": "x"}, x=("greedy.level", {"image": "image"}))
    large, small = tectum.run(graph, "f", "out").inputs
    assert "not enough memory" in large.message and not large.traceback and small.status == "ok"


def test_an_mp4_without_its_index_says_that_it_was_cut_short():
    whole = film("a.mp4")
    whole.write_bytes(whole.read_bytes()[:-2000])
    assert "cut short" in scan(whole).inputs[0].message
