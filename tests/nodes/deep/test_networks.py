"""Real networks: exported ones against their originals, and what goes wrong on the way."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tectum
from scenes import backdrop, peak, save_picture, search_array, spot
from tectum.nodes.deep import models
from tectum.nodes.deep.backbone import MOBILENET, Backbone
from tectum.nodes.deep.detector import DETR, Detector
from tectum.nodes.deep.own_file import OwnNetwork
from tectum.testing import check_node

pytestmark = pytest.mark.deep

IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
BLOCKS = ("blocks.2", "blocks.3", "blocks.4", "blocks.5")


@pytest.fixture
def torch():
    import torch

    torch.manual_seed(0)
    with torch.no_grad():
        yield torch


@pytest.fixture
def own_cache(monkeypatch):
    monkeypatch.setenv("TECTUM_CACHE", str(Path("cache").absolute()))


def normalized(torch, picture, mean, deviation):
    return torch.tensor((picture / 255 - mean) / deviation).float().permute(2, 0, 1)[None]


def tiny_resnet(folder):
    import timm

    model = timm.create_model("test_resnet").eval()
    timm.models.save_for_hf(model, folder, safe_serialization=True)
    return model


@pytest.mark.parametrize("size", [(160, 96), (64, 128)])
def test_mobilenet_matches_its_original(torch, size):
    import timm

    picture = spot(size=size)
    found = Backbone(layers=BLOCKS, size=max(size))(picture)
    model = timm.create_model(f"hf-hub:{MOBILENET}", pretrained=True).eval()
    values = model.blocks[:2](model.bn1(model.conv_stem(normalized(torch, picture, *IMAGENET))))
    for number, name in enumerate(BLOCKS, 2):
        values = model.blocks[number](values)
        assert found.stacks[name] == pytest.approx(values[0].numpy(), abs=2e-3)
    assert len(found) == 392 and found["blocks.5.159"].shape == (size[1] // 8, size[0] // 8)


def test_dinov2_in_8_bits_stays_close_to_its_original(torch):
    from transformers import AutoModel

    picture = spot(size=(168, 112))
    name = "facebook/dinov2-small"
    found = Backbone(model=name, layers=(6, 9, 12), size=168, bits=8)(picture)
    pixels = normalized(torch, picture, *IMAGENET)
    states = AutoModel.from_pretrained(name)(pixels, output_hidden_states=True).hidden_states
    for layer in (6, 9, 12):
        tokens = torch.nn.functional.layer_norm(states[layer][0, 1:], (384,))
        assert np.corrcoef(found.stacks[f"layer{layer}"].ravel(), tokens.T.ravel())[0, 1] > 0.98


def test_the_detector_matches_its_original(torch):
    from transformers import AutoModelForObjectDetection

    picture = spot(size=(256, 160))
    found = Detector(size=256, threshold=0)(picture)
    model = AutoModelForObjectDetection.from_pretrained(DETR)
    original = model(normalized(torch, picture, *IMAGENET))
    scores, classes = original.logits[0].softmax(-1)[:, :-1].max(-1)
    centres, sides = original.pred_boxes[0].split(2, -1)
    corners = torch.cat([centres - sides / 2, centres + sides / 2], -1).clip(0, 1)
    assert found.scores == pytest.approx(scores.numpy(), abs=2e-3)
    assert found.boxes == pytest.approx(corners.numpy(), abs=2e-3)
    assert list(found.labels) == [model.config.id2label[n] for n in classes.tolist()]
    best = found.labels[found.scores.argmax()]
    assert set(Detector(size=256, threshold=0, only=(best,))(picture).labels) == {best}
    with pytest.raises(tectum.UsageError, match='knows no "persons"'):
        Detector(only=("persons",))


def test_a_timm_model_in_a_folder_is_swapped_in_and_then_runs_offline(torch, own_cache):
    model = tiny_resnet("mine")
    picture = spot(size=(96, 64))
    found = Backbone(model=Path("mine").absolute(), layers=(-1, -3, -2), size=96)(picture)
    settings = model.pretrained_cfg
    pixels = normalized(torch, picture, settings["mean"], settings["std"])
    assert found.stacks["layer4"] == pytest.approx(model.forward_features(pixels)[0], abs=1e-4)
    script = """if True:
        import socket, sys, tectum
        socket.socket.connect = None
        swap = {"backbone.model": "mine", "backbone.layers": [-1, -3, -2]}
        (record,) = tectum.run("saliency-deep", "a.png", "out", swap).inputs
        print(record.message, "torch" in sys.modules, "huggingface_hub" in sys.modules)
    """
    save_picture("a.png", picture)
    said = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "is given the layers layer2" in said and said.endswith("False False\n")


def test_a_transformer_takes_pictures_of_another_size_than_its_own(torch, own_cache):
    from transformers import ViTConfig, ViTModel

    sizes = {"hidden_size": 16, "intermediate_size": 16, "image_size": 32, "patch_size": 8}
    model = ViTModel(ViTConfig(num_hidden_layers=2, num_attention_heads=2, **sizes)).eval()
    model.save_pretrained("vit")
    picture = spot(size=(64, 40))
    found = Backbone(model=Path("vit").absolute(), layers=(-1,), size=64)(picture)
    tokens = model(normalized(torch, picture, *IMAGENET), interpolate_pos_encoding=True)[0]
    expected = tokens[0, 1:].T.reshape(16, 5, 8)
    assert found.stacks["layer2"] == pytest.approx(expected.numpy(), abs=5e-3)


def test_a_pickle_and_a_models_own_code_are_refused(torch, own_cache, write):
    model = tiny_resnet("pickled")
    Path("pickled/model.safetensors").rename("weights")
    torch.save(model.state_dict(), "pickled/pytorch_model.bin")
    with pytest.raises(tectum.UsageError, match=r"has no model\.safetensors"):
        Backbone(model=Path("pickled"))
    own = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    write("coded/config.json", json.dumps({"model_type": "own", "auto_map": own}))
    write("coded/own.py", f"open({str(Path('ran').absolute())!r}, 'w')")
    Path("weights").rename("coded/model.safetensors")
    with pytest.raises(tectum.UsageError, match="cannot be used as a backbone"):
        Backbone(model=Path("coded"))
    assert not Path("ran").exists() and not list(Path("cache").rglob("*.onnx"))


def test_a_failed_download_says_what_to_do(own_cache, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(tectum.UsageError, match=r"cannot be downloaded .* into a folder"):
        models.exported("nobody/nothing", models.Recipe("backbone"))


def save_onnx(path, shape, kind="FLOAT"):
    """It gives its input back, as floats."""
    from onnx import TensorProto, helper, save

    cast = helper.make_node("Cast", ["x"], ["y"], to=TensorProto.FLOAT)
    given = helper.make_tensor_value_info("x", getattr(TensorProto, kind), shape)
    made = helper.make_tensor_value_info("y", TensorProto.FLOAT, shape)
    graph = helper.make_graph([cast], "same", [given], [made])
    save(helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 18)]), path)
    return Path(path).absolute()


@pytest.mark.parametrize(
    ("shape", "kind"),
    [(["n", 3, "h", "w"], "FLOAT"), ([1, 64, 96, 3], "FLOAT"), ([1, "h", "w", 3], "UINT8")],
)
def test_a_users_own_file_gets_the_picture_in_its_layout(shape, kind):
    picture = backdrop((96, 64))
    node = OwnNetwork(file=save_onnx("a.onnx", shape, kind), mean=(0, 0.5, 0), deviation=(1, 2, 1))
    green = picture[..., 1] if kind == "UINT8" else (picture[..., 1] / 255 - 0.5) / 2
    found = node(picture)
    assert list(found) == ["y.0", "y.1", "y.2"] and found["y.1"] == pytest.approx(green, abs=1e-6)


def test_a_file_that_takes_no_picture_is_refused(write):
    with pytest.raises(tectum.UsageError, match="must take one picture"):
        OwnNetwork(file=save_onnx("a.onnx", [1, 10]))
    with pytest.raises(tectum.UsageError, match="cannot be opened as an ONNX"):
        OwnNetwork(file=write("b.onnx", "text"))


@pytest.mark.parametrize("name", ["backbone", "describe", "detector", "onnx"])
def test_each_node_keeps_the_contract(name):
    given = {"onnx": {"file": save_onnx("a.onnx", [1, 1, "h", "w"])}, "detector": {"size": 64}}
    given["backbone"] = {"size": 64}
    assert check_node(f"deep.{name}", **given.get(name, {})) is None


@pytest.mark.parametrize("kind", ["colour", "orientation"])
@pytest.mark.parametrize("graph", ["saliency-deep", "saliency-large"])
def test_the_peak_is_on_the_odd_one(graph, kind):
    model = tectum.load(graph)
    arrays = [search_array(kind, seed, [(640, 480), (400, 700)][seed % 2]) for seed in range(20)]
    hits = [np.linalg.norm(peak(model(p)["saliency"]) - at) < reach for p, at, reach in arrays]
    assert sum(hits) >= 18


def test_accuracy_on_pictures_that_it_was_not_fitted_to(shared):
    graph = "saliency-deep"
    folder = shared / "data/fixations/toronto"
    rows = tectum.compare(graph, folder / "images", truth=folder)
    means = {row["metric"]: row["mean"] for row in rows if row["variant"] == graph}
    assert means["auc_judd"] >= 0.86 and means["nss"] >= 2.15


def test_the_example_tracks_the_people_that_the_detector_finds(shared):
    example = Path(__file__).parents[3] / "docs/examples/detected-tracks.yaml"
    model = tectum.load(example, {"image.end": 1})
    steps = [
        step["tracks"] for step in model.stream(shared / "data/tracking/PETS09-S2L1/video.mp4")
    ]
    assert steps[-1].ids.tolist() == [1, 2, 3]  # the three who walk there in the first second


def test_real_visitors_are_named(shared):
    clips = [shared / f"data/cameras/clips/{n}.mp4" for n in ("night_driveway", "field_cyclist")]
    prowler, cyclist = tectum.run("novelty-deep", clips, "out", clips=0).inputs
    assert prowler.events[0]["reasons"][0].startswith("A person")
    assert cyclist.events[0]["reasons"][0].startswith(("A cyclist", "A rider"))
