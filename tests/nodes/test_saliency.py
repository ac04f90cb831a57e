from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import tectum
from scenes import peak, save_picture, search_array, spot
from tectum.nodes.rarity import patterns, surround
from tectum.nodes.rarity.grid import whitened


@pytest.mark.parametrize("kind", ["colour", "orientation"])
@pytest.mark.parametrize("size", [(640, 480), (400, 700)])
def test_the_peak_is_on_the_odd_one(kind, size):
    model, arrays = tectum.load("saliency"), [search_array(kind, s, size) for s in range(20)]
    assert (
        sum(np.linalg.norm(peak(model(p)["saliency"]) - at) < reach for p, at, reach in arrays)
        >= 18
    )


@given(st.integers(0, 10_000))
def test_surroundedness_is_the_sum_over_every_boolean_map(seed):
    values = np.random.default_rng(seed).integers(0, 256, (5, 5), dtype=np.uint8)
    literal = np.zeros((5, 5))
    for threshold in range(1, 256):
        labels = ndimage.label(values >= threshold)[0]
        enclosed = (labels > 0) & ~np.isin(
            labels, np.r_[labels[0], labels[-1], labels[:, 0], labels[:, -1]]
        )
        literal += enclosed / np.sqrt(enclosed.mean() + 0.002) / 255
    assert surround._enclosed(values, surround._flood(values[None])[0]) == pytest.approx(
        literal, abs=1e-4
    )


def test_rarity_is_the_mean_log_of_the_whitened_responses():
    random = np.random.default_rng(0)
    z = whitened((random.normal(size=(500, 6)) @ random.normal(size=(6, 6)) + 3).astype("f"), 0)
    assert np.cov(z.T, bias=True) == pytest.approx(np.eye(6), abs=0.01)
    assert patterns._mean_log(z, 1.0) == pytest.approx(np.log1p(z * z).mean(axis=1), abs=1e-5)


@pytest.mark.parametrize(
    "name", ["patterns", "surround", "colour", "orientation", "detail", "prior"]
)
def test_any_channel_and_the_prior_can_be_dropped(name):
    found = tectum.load("saliency", {name: "off"})(spot())["saliency"]
    assert peak(found) == pytest.approx((48, 72), abs=12)
    assert not np.array_equal(found, tectum.load("saliency")(spot())["saliency"])


def test_one_command_refits_it_to_other_viewers(cli):
    def scene(n):
        picture = spot(0.2 + 0.05 * n, 0.7)
        picture[20:36, 120 - 8 * n :][:, :16] = (70, 80, 120)
        return picture

    Path("f.csv").write_text(
        "image,x,y\n" + "".join(f"{n},{128 - 8 * n},28\n" for n in range(0, 12, 2))
    )
    for n in range(0, 12, 2):
        save_picture(f"in/{n}.png", scene(n))
    cli("run", "saliency", "in", "-o", "out", "--truth", "f.csv", "--memory", "m.npz")
    assert peak(tectum.load("saliency")(scene(5))["saliency"])[1] > 60
    refitted = tectum.load("saliency", memory="m.npz", frozen=True)
    assert peak(refitted(scene(5))["saliency"]) == pytest.approx((88, 28), abs=10)


def test_the_report_has_the_path_the_regions_and_the_channels():
    (record,) = tectum.run("saliency", save_picture("a.png", spot()), "out").inputs
    assert [f["caption"] for f in record.page["figures"]] == [
        "Picture",
        "saliency",
        "Scan path",
        "Top regions",
    ]
    assert (
        len(record.page["groups"][0]["tiles"]) == 5
        and "share of attention" in record.page["tables"][0]["rows"][0]
    )


@pytest.mark.parametrize(
    ("graph", "data", "auc", "nss"),
    [
        ("saliency", "toronto", 0.84, 1.8),
        ("itti", "osie", 0.76, 1.05),
        ("burlone-saliency", "osie", 0.7, 0.7),
    ],
)
def test_accuracy_on_public_data(shared, graph, data, auc, nss):
    folder = shared / "data/fixations" / data
    rows = tectum.compare(graph, folder / "images", truth=folder, workers=1)
    means = {row["metric"]: row["mean"] for row in rows if row["variant"] == graph}
    assert means["auc_judd"] >= auc and means["nss"] >= nss
