import csv
import json
import shutil
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

import tectum
import toys
from scenes import save_picture, spot

STILL = toys.graph({"map": "map"}, map=("toy.map", {"image": "image"}))


def contents(folder):
    files = (f for f in Path(folder).rglob("*") if f.is_file() and ".tectum" not in f.parts)
    return {file.relative_to(folder): file.read_bytes() for file in files}


def test_a_video_gives_scores_events_and_a_report(clip, cli):
    done = cli("run", "burlone-novelty", clip, "-o", "out", "--profile")
    assert "background.model" in done.stdout
    rows = list(csv.DictReader(Path("out/novelty/clip.csv").read_text().splitlines()))
    assert [(int(r["frame"]), float(r["time"])) for r in rows] == [(i, i / 10) for i in range(120)]
    assert [s["novelty"] for s in tectum.load("burlone-novelty").stream(clip)] == pytest.approx(
        [float(row["value"]) for row in rows], rel=1e-5
    )
    best = json.loads(Path("out/events/clip.json").read_text())[0]
    assert best["start"] < 2 and best["box"][1] < 84 < best["box"][3] and best["reasons"]
    (entry,) = json.loads(Path("out/run.json").read_text())["inputs"]
    expected = {"status": "ok", "frames": 120, "width": 160, "height": 120, "seconds": 12}
    assert entry.items() >= expected.items()
    assert "http" not in Path("out/report.html").read_text()


def test_masks_are_lossless_and_at_the_size_of_the_video(clip):
    settings = {"image.size": 80}
    tectum.run("collins", clip, "out", settings)
    with av.open("out/mask/clip.mkv") as video:
        written = [frame.to_ndarray(format="gray") for frame in video.decode()]
    expected = [step["mask"] * 255 for step in tectum.load("collins", settings).stream(clip)]
    assert (
        np.array_equal(written, expected) and written[20].shape == (120, 160) and written[20].any()
    )


def test_a_map_is_sixteen_bits_at_the_size_of_the_picture():
    tectum.run(STILL, save_picture("a.png", spot()), "out", {"image.size": 40})
    written = cv2.imread("out/map/a.png", cv2.IMREAD_UNCHANGED)
    assert (written.shape, written.dtype, written.min(), written.max()) == (
        (120, 160),
        "uint16",
        0,
        65535,
    )


def test_skipped_frames_keep_their_rows(clip):
    tectum.run("burlone-novelty", clip, "out", {"image.rate": 3})
    values = np.loadtxt("out/novelty/clip.csv", delimiter=",", skiprows=1)[:, 2]
    assert len(values) == 120 and values.any() and np.array_equal(values[::3], values[2::3])


def test_one_bad_input_does_not_stop_the_others(clip, cli):
    Path("bad.mp4").write_text("text")
    done = cli("run", "collins", "bad.mp4", "gone.mp4", clip, "-o", "out", status=1)
    assert "bad.mp4" in done.stderr and "Traceback" not in done.stderr
    inputs = json.loads(Path("out/run.json").read_text())["inputs"]
    assert [entry["status"] for entry in inputs] == ["failed", "failed", "ok"]
    assert [file.name for file in Path("out/mask").iterdir()] == ["clip.mkv"]


def test_a_wrong_graph_runs_nothing(clip, cli):
    done = cli("run", "burlone-noveltee", clip, "-o", "out", status=2)
    assert 'Did you mean "burlone-novelty"' in done.stderr and not Path("out").exists()


def test_a_failing_node_leaves_no_half_written_file(clip):
    (record,) = tectum.run(toys.graph({"x": "bad"}, bad=("toy.fail", {})), clip, "out").inputs
    assert "ZeroDivisionError" in record.traceback and 'node "bad"' in record.message
    assert not Path("out/x").exists()


def test_results_are_the_same_for_any_number_of_workers(clip):
    inputs = [shutil.copy(clip, f"{name}.mp4") for name in "abc"]
    for workers in (1, 2):
        assert tectum.run("burlone-novelty", inputs, f"out{workers}", workers=workers).ok
    assert contents("out1") == contents("out2")


def test_an_end_of_run_value_takes_in_every_input():
    inputs = [save_picture(f"{v}.png", frame) for v, frame in enumerate(toys.frames(1, 2, 4))]
    graph = toys.graph({"sum": "all"}, all=("toy.gather", {"value": "level"}))
    for _ in range(2):
        tectum.run(graph, inputs, "out", workers=2)
        assert Path("out/sum.csv").read_text().splitlines()[1].endswith(",7.0")


def test_finished_inputs_are_skipped_until_something_changes():
    def resumed(**options):
        return [record.resumed for record in tectum.run(STILL, "in", "out", **options).inputs]

    save_picture("in/a.png", spot())
    assert resumed() == [False]
    save_picture("in/b.png", spot())
    assert resumed() == [True, False]
    save_picture("in/a.png", spot(0.5))
    assert resumed() == [False, True]
    Path("out/map/b.png").unlink()
    assert resumed() == [True, False]
    assert resumed(settings={"map.gain": 2}) == [False, False]


def test_a_still_graph_reports_its_own_run_and_leaves_the_events_listed(clip):
    tectum.run("burlone-novelty", clip, "out")
    tectum.run(STILL, save_picture("a.png", spot()), "out")
    assert "clip.mp4" not in Path("out/report.html").read_text()
    assert (
        "clip.mp4" in Path("out/events.csv").read_text() and Path("out/novelty/clip.csv").exists()
    )


def test_a_run_never_overwrites_an_input():
    picture = save_picture("map/a.png", spot())
    before = picture.read_bytes()
    with pytest.raises(tectum.UsageError, match="choose another -o"):
        tectum.run(STILL, "map", ".")
    assert picture.read_bytes() == before


def test_a_file_name_is_never_a_formula(clip):
    tectum.run("burlone-novelty", shutil.copy(clip, "=cmd().mp4"), "out", clips=0)
    rows = list(csv.DictReader(Path("out/events.csv").read_text().splitlines()))
    assert rows[0]["input"] == "'=cmd().mp4"


def test_an_input_that_now_fails_loses_its_old_results():
    tectum.run(STILL, save_picture("a.png", spot()), "out")
    Path("a.png").write_text("spoiled")
    assert not tectum.run(STILL, "a.png", "out").ok and not Path("out/map/a.png").exists()


def test_a_run_into_its_own_input_folder_resumes():
    save_picture(f"in/{'long' * 62}.png", spot())
    outcomes = [tectum.run(STILL, "in", "in") for _ in range(2)]
    assert [[r.resumed for r in outcome.inputs] for outcome in outcomes] == [[False], [True]]


def test_a_caller_may_reuse_one_buffer():
    def refilled():
        buffer = np.zeros((8, 8), np.uint8)
        for level in (0, 0, 200):
            buffer[:] = level
            yield buffer

    model = tectum.load("collins", {"smooth.sigma": 0}, save=["model.moving"])
    assert list(model.stream(refilled(), fps=10))[-1]["model.moving"].all()
