import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import tectum
import toys
from scenes import save_picture, spot
from tectum.media.inputs import find_inputs
from tectum.media.pictures import as_image


@pytest.fixture(scope="module")
def awkward(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    subprocess.run([sys.executable, shared / "tools/make_awkward_media.py", folder], check=True)
    return folder, json.loads((folder / "expected.json").read_text())


def test_every_awkward_file_gives_what_is_expected(awkward):
    folder, expected = awkward
    graph = toys.graph({"x": "level"}) | {"inputs": {"image": "Image", "clock": "Clock"}}
    for name, want in expected.items():
        if want["kind"] == "image":
            (record,) = tectum.run(toys.graph({"x": "level"}), folder / name, "out").inputs
        else:
            (record,) = tectum.run(graph, folder / name, "out").inputs
        status = {"read": "ok", "partial": "partial", "refuse": "failed"}[want["outcome"]]
        assert record.status == status, (name, record.message)
        if status == "failed":
            assert name in record.message and not record.traceback
            continue
        least, most = np.broadcast_to(want["frames"], 2)
        assert least <= record.frames <= most, name
        assert (record.width, record.height) == (want["width"], want["height"]), name
        if want["duration"]:
            assert record.seconds == pytest.approx(want["duration"], abs=0.11), name


@pytest.mark.filterwarnings("ignore:.*read")
def test_awkward_files_show_the_marker_at_the_right_time_and_place(awkward):
    folder, expected = awkward
    model = tectum.load(
        {"inputs": {"image": {"type": "Image", "color": "grey"}}, "outputs": {"x": "image"}}
    )
    for name, want in expected.items():
        if want["outcome"] == "refuse":
            continue
        steps = list(model.stream(folder / name))
        if want["mean_grey"] is not None:
            assert steps[0]["x"].mean() == pytest.approx(want["mean_grey"], abs=4), name
        if marker := want["marker"]:
            first = next(step for step in steps if (step["x"] > 230).any())
            rows, columns = np.nonzero(first["x"] > 230)
            place = columns.mean() / want["width"], rows.mean() / want["height"]
            assert place == pytest.approx((marker["x"], marker["y"]), abs=0.02), name
            assert marker["frame"] in (None, first.frame), name
            assert marker["time"] in (None, pytest.approx(first.time, abs=0.001)), name


@pytest.mark.parametrize(
    "convert",
    [
        lambda rgb: rgb.astype(np.uint16) * 257,
        lambda rgb: rgb / 255,
        lambda rgb: rgb.astype(np.float32),
        lambda rgb: rgb.astype(int),
        lambda rgb: np.dstack([rgb, np.full(rgb.shape[:2], 255, np.uint8)]),
        np.asfortranarray,
        Image.fromarray,
    ],
)
def test_arrays_work_in_the_usual_forms(convert):
    found = as_image(convert(spot()))
    assert found.flags.c_contiguous and np.array_equal(found, spot())


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.full((9, 9), np.nan), "NaN"),
        (np.zeros((3, 90, 90)), "shape"),
        (np.zeros(9), "shape"),
        (np.full((9, 9), -1.0), "values run from"),
    ],
)
def test_bad_arrays_get_a_clear_error(array, message):
    with pytest.raises(tectum.InputError, match=message):
        tectum.load(toys.graph({"x": "level"}))(array)


def test_a_huge_picture_is_refused_before_it_is_decoded(tmp_path):
    (tmp_path / "huge.pgm").write_bytes(b"P5 30000 30000 255 ")
    with pytest.raises(tectum.InputError, match="250 megapixels"):
        tectum.load(toys.graph({"x": "level"}))("huge.pgm")


def test_inputs_with_one_stem_get_distinct_names():
    for name in ("a/x.png", "b/x.png", "b/X.jpg", "c/a_x.png", "c/y.png"):
        save_picture(name, spot())
    names = [item.name for item in find_inputs(["a", "b", "c", "c/y.png"], video_graph=False)]
    assert len({name.lower() for name in names}) == len(names) == 5
    assert names[-2:] == ["a_x", "y"]


def test_a_bad_frame_in_a_folder_leaves_a_gap_in_time(tmp_path):
    for index in range(4):
        save_picture(f"frames/{index}.png", spot())
    (tmp_path / "frames/2.png").write_text("not a picture")
    with pytest.warns(match="1 of its pictures"):
        assert [step.time for step in tectum.load("collins").stream("frames", fps=1)] == [0, 1, 3]


def test_a_tag_that_is_not_utf8_does_no_harm(clip):
    import av

    with av.open(clip) as source, av.open("tagged.mp4", "w") as copy:
        copy.metadata["title"] = "cafe-cam"
        stream = copy.add_stream_from_template(source.streams.video[0])
        for packet in (packet for packet in source.demux(video=0) if packet.size):
            packet.stream = stream
            copy.mux(packet)
    tagged = Path("tagged.mp4")
    tagged.write_bytes(tagged.read_bytes().replace(b"cafe-cam", b"caf\xe9-cam"))
    (record,) = tectum.run("collins", tagged, "out").inputs
    assert (record.status, record.frames) == ("ok", 120)
