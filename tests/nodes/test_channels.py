"""Maps of any grid fuse, and motion is one of them."""

import cv2
import numpy as np
import pytest

import tectum
import toys
from scenes import backdrop, peak, save_video, spot
from tectum import Boxes, Image, Map, node
from tectum.nodes.maps.converters import from_boxes

SIZE = 480, 320


def discs(count=20, moving=17, step=(3, 0), pan=0.0, noise=0.0):
    """35 like discs, of which one moves. Gives each frame, and where that one is."""
    centres = (np.argwhere(np.ones((7, 5))) + 0.5) * np.divide(SIZE, (7, 5))
    ground = backdrop(SIZE) if pan else np.full((*SIZE[::-1], 3), 110, np.uint8)
    random = np.random.default_rng(0)
    for index in range(count):
        places = centres.copy()
        places[moving] += np.multiply(step, index - count / 2) / 2
        frame = ground.copy()
        for place in places:
            cv2.circle(frame, np.rint(16 * place).astype(int), 16 * 12, (230,) * 3, -1, 16, 4)
        shift = np.array([[1, 0, pan * index], [0, 1, 0]])
        frame = cv2.warpAffine(frame, shift, SIZE, borderMode=cv2.BORDER_WRAP)
        grain = random.normal(0, noise, (*frame.shape[:2], 1))
        yield (frame + grain).clip(0, 255).astype(np.uint8), places[moving] + shift[:, 2]


@pytest.mark.parametrize(
    "scene",
    [{}, {"moving": 0, "step": (0, 2)}, {"moving": 33, "noise": 4}, {"moving": 6, "pan": 2.5}],
    ids=["middle", "corner", "noise", "pan"],
)
def test_one_moving_disc_among_34_still_ones_takes_the_peak(scene):
    frames, places = zip(*discs(**scene), strict=True)
    steps = list(tectum.load("video-saliency").stream(frames, fps=25))
    misses = [np.hypot(*(peak(s["saliency"]) - p)) for s, p in zip(steps, places, strict=True)]
    assert max(misses[2:]) < 20


def test_where_nothing_moves_video_saliency_is_still_saliency():
    frames = [frame for frame, _ in discs(4, step=(0, 0), noise=3)]
    *_, last = tectum.load("video-saliency").stream(frames, fps=25)
    still = tectum.load("saliency")(frames[-1])["saliency"]
    assert np.corrcoef(last["saliency"].ravel(), still.ravel())[0, 1] > 0.99


def test_fixations_on_video_are_scored_frame_by_frame(write):
    frames, places = zip(*discs(30, step=(12, 0)), strict=True)
    save_video("discs.mp4", frames, 25)

    def nss(places):
        rows = "".join(f"discs,{n},{x:.0f},{y:.0f}\n" for n, (x, y) in enumerate(places) if n > 1)
        found = tectum.compare(
            "video-saliency", "discs.mp4", truth=write("f.csv", f"clip,frame,x,y\n{rows}")
        )
        return {r["variant"]: r["mean"] for r in found if r["metric"] == "nss"}, found.inputs[0]

    right, reversed_ = nss(places)[0], nss(places[::-1])[0]
    assert right["video-saliency"] > 2 * max(
        reversed_["video-saliency"], right["center (baseline)"]
    )
    assert "has only 30 frames" in nss(places * 2)[1].message


def test_maps_of_three_families_fuse_on_the_finest_grid_in_any_order():
    families = {
        name: (name.replace("_", "-"), {"image": "image"})
        for name in ("burlone_saliency", "itti", "saliency")
    }
    fused = []
    for names in (list(families), list(families)[::-1]):
        graph = toys.graph(
            {"fused": "fusion", "finest": "burlone_saliency"},
            **families,
            fusion=("fusion.sum", {"maps": names}),
        )
        found = tectum.load(graph, raw=True)(spot())
        assert found["fused"].shape == found["finest"].shape
        fused.append(found["fused"])
    assert np.allclose(*fused, atol=1e-5) and np.hypot(*(peak(fused[0]) - (48, 72))) < 12


@node("channel.mark")
def mark(image: Image, *, height: float = 500) -> Map:
    values = np.zeros(image.shape[:2], np.float32)
    values[40:60, 100:120] = height
    return values


def test_a_map_is_added_to_saliency_without_refitting():
    graph = tectum.Graph(extends="saliency")
    graph.add("mark", mark, {"image": "image"})
    graph["nodes"]["fusion"] = {"in": {"maps": {"mark": "mark"}}}
    plain = tectum.load("saliency")(spot())["saliency"]
    marked = tectum.load(graph)(spot())["saliency"]
    assert marked[50, 110] > 0.4 > 4 * plain[50, 110] and marked[72, 48] > 0.4
    empty = tectum.load(graph, {"mark.height": 0})(spot())["saliency"]
    assert np.corrcoef(empty.ravel(), plain.ravel())[0, 1] > 0.98


SOURCES = {
    "maps.from_mask": ("mask", "m.mask", "motion"),
    "maps.from_tracks": ("tracks", "m.tracks", "motion"),
    "maps.from_boxes": ("boxes", "m.blobs", "motion"),
    "maps.from_flow": ("flow", "m", "motion.flow"),
    "maps.from_regions": ("regions", "m.hulls", "milanese-alerting"),
}


@pytest.mark.parametrize("converter", SOURCES)
def test_the_type_error_names_a_converter_that_makes_motion_a_channel(converter):
    port, wire, use = SOURCES[converter]
    source = (use, {"image": "image"})
    for wiring in (wire, [wire]):
        with pytest.raises(tectum.GraphError, match=converter):
            tectum.load(toys.graph({"f": "f"}, m=source, f=("fusion.sum", {"maps": wiring})))
    graph = toys.graph(
        {"f": "f"}, m=source, c=(converter, {port: wire}), f=("fusion.sum", {"maps": ["c"]})
    )
    frames, places = zip(*discs(12, step=(16, 0)), strict=True)
    *_, last = tectum.load(graph).stream(frames, fps=10)
    rows, columns = np.nonzero(last["f"] > 0.5)
    assert np.hypot(*(places[-1] - (columns.mean(), rows.mean()))) < 30


def test_boxes_are_painted_with_their_highest_score():
    boxes = Boxes(
        np.array([[0, 0, 0.5, 1], [0.25, 0, 0.75, 0.5], [2, 2, 3, 3]]), np.array([0.9, 0.4, 1])
    )
    values = from_boxes(boxes, np.zeros((50, 100), np.uint8))
    assert values.shape == (32, 64)
    assert values[[0, 0, 31, 0], [20, 40, 40, 48]].tolist() == pytest.approx([0.9, 0.4, 0, 0])
