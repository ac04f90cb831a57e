import re
from pathlib import Path

import cv2
import numpy as np
import pytest

import tectum
import toys
from scenes import Pass, peak, save_picture, save_video, spot, traffic
from tectum import Clock, Image, Map, Tracks, node
from tectum.comparison.gallery import TRUE


def page():
    return Path("out/report.html").read_text().replace("<wbr>", "")


def picture(name):
    return cv2.imread(f"out/report_files/{name}.jpg")[..., ::-1].astype(int)


def is_true_colour(pixels):
    return np.abs(pixels - TRUE).sum(axis=-1) < 150


@pytest.fixture
def looks(write):
    for number in range(7):
        save_picture(f"in/{number}.png", spot(0.2 + 0.1 * number))
    return write("f.csv", "image,x,y\n" + "".join(f"{n},{32 + 16 * n},72\n" for n in range(7)))


def test_the_terminal_and_the_page_open_with_the_verdict_and_name_the_study(cli, looks):
    options = ["--truth", looks, "--set", "image.size=120", "--vary", "blur.sigma=0.01,0.4"]
    verdict = cli("compare", "itti", "in", "-o", "out", *options).stdout.splitlines()[0]
    assert verdict.startswith("blur.sigma=0.01 is best on auc_judd") and verdict in page()
    assert all(f"<b>{fact}</b>" in page() for fact in ("itti", "image.size=120", "f.csv", "in"))
    assert is_true_colour(picture("0-0")[72, 32])


@node("shown.dot")
def dot(image: Image, *, x: float = 0.5) -> Map:
    values = np.zeros(image.shape[:2], np.float32)
    values[58:62, round(160 * x) :][:, :4] = image.std() > 0
    return values


def dots(**options):
    graph = toys.graph({"map": "dot"}, dot=("shown.dot", {"image": "image"}))
    return tectum.compare(graph, "in", "out", vary={"dot.x": [0.5, 0.51]}, **options)


def test_a_blank_picture_lowers_no_agreement(looks):
    save_picture("in/blank.png", np.zeros((120, 160), np.uint8))
    dots()
    assert "| 1. dot.x=0.5 | 1.00 | 0.50 |" in Path("out/paper/agreement.md").read_text()


def test_the_gallery_shows_the_maps_that_were_scored(looks):
    areas = []
    for blur in (0, 0.05):
        dots(truth=looks, blur=blur)
        areas.append(np.count_nonzero(picture("0-1")[..., 0] > 150))
    assert areas[1] > 8 * areas[0] > 0


def test_a_true_mask_is_outlined(looks):
    for number in range(7):
        save_picture(
            f"masks/{number}.png",
            cv2.rectangle(np.zeros((120, 160), np.uint8), (20, 20, 40, 40), 255, -1),
        )
    dots(truth="masks")
    assert is_true_colour(picture("0-1")[40, 19:22]).any() and "with the true outline" in page()


@node("shown.tracker")
def tracker(clock: Clock, *, lifetime: int = 1000) -> Tracks:
    box = np.array([[0.1, 0.1, 0.2, 0.3]]) + 0.005 * clock.frame
    return Tracks(np.array([1 + clock.frame // lifetime]), box, np.zeros((1, 2)))


def test_trackers_that_share_a_mask_are_compared_by_their_tracks(clip):
    nodes = {"map": ("toy.map", {"image": "image"}), "tracker": ("shown.tracker",)}
    graph = toys.graph({"map": "map", "tracks": "tracker"}, **nodes)
    tectum.compare(graph, clip, "out", vary={"tracker.lifetime": [1000, 30]})
    assert "| 1.00 | 0.25 |" in Path("out/paper/agreement.md").read_text() and "IDF1" in page()


def test_a_videos_still_has_the_boxes_on_the_frame_that_they_are_of():
    video = save_video("a.mp4", traffic([Pass(0.5, colour=(255, 255, 255))], 3), 10)
    graph = tectum.Graph(extends="motion") | {"report": {"Blobs": "blobs"}}
    (record,) = tectum.run(graph, video, "out").inputs
    (figure,) = (one for one in record.page["figures"] if one["caption"] == "Blobs")
    whiteness = cv2.blur(cv2.imread(f"out/{figure['src']}").min(axis=2), (7, 7))
    assert np.allclose(peak(whiteness), np.multiply(Pass(0.5).centre(2.9), (160, 120)), atol=10)


@pytest.mark.parametrize(("last", "defined"), [(60, True), (119, False)])
def test_labelled_ranges_are_shaded_and_no_normal_frame_gives_no_curve(clip, write, last, defined):
    truth = write("l.csv", f"clip,first_frame,last_frame\nclip,0,{last}\n")
    graph = toys.graph(
        {"s": "s"}, n=("toy.count", {"value": "level"}), s=("toy.scale", {"value": "n"})
    )
    found = tectum.compare(graph, clip, "out", vary={"s.gain": [1, -1]}, truth=truth)
    assert 'class="range"' in page() and ("ROC curves" in page()) == defined
    assert not re.search(r"\bnan\b", page())
    assert ("both normal and abnormal" in " ".join(found.remarks)) != defined


def test_the_channels_tiles_share_one_scale_and_their_shares_add_up():
    (record,) = tectum.run("saliency", save_picture("a.png", spot()), "out").inputs
    tiles = record.page["groups"][0]["tiles"]
    shares = [int(re.search(r"(\d+)%", tile["caption"])[1]) for tile in tiles]
    glows = [cv2.imread(f"out/{tile['src']}").mean() for tile in tiles]
    assert sum(shares) == 100 and np.corrcoef(shares, glows)[0, 1] > 0.9


def test_a_paper_gets_each_figure_and_table_with_names_as_text(looks, write):
    graph = write("a_&$x^|.yaml", "version: 1\nextends: itti\n")
    tectum.compare("center", "in", "out", against=[graph], truth=looks)
    names = {"ranking", "roc-auc_judd", "time", "examples"}
    assert {file.stem for file in Path("out/paper").glob("*.pdf")} == names
    assert all(b"/Type3" not in file.read_bytes() for file in Path("out/paper").glob("*.pdf"))
    latex, markdown = (Path(f"out/paper/scores.{suffix}").read_text() for suffix in ("tex", "md"))
    assert r"a\_\&\$x\textasciicircum{}\textbar{} &" in latex and r"| a\_\&\$x^\| |" in markdown
    assert "Holm" in latex and "Holm" in markdown and latex.isascii()
    assert Path("out/paper/figures.tex").read_text().count(r"\caption") == len(names)
