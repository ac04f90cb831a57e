"""Exports a timm or transformers model to ONNX. Only this file imports PyTorch.

It runs as a process of its own. Each network takes one normalized picture, as (1, 3, h, w).
"""

import hashlib
import inspect
import json
import sys
from pathlib import Path
from typing import Any

import onnx
import torch
from safetensors.torch import load_file

IMAGENET = {"image_mean": (0.485, 0.456, 0.406), "image_std": (0.229, 0.224, 0.225)}
PLAIN = {"image_mean": (0, 0, 0), "image_std": (1, 1, 1)}
#: The multiple of pixels to which a picture is scaled, unless the model has patches.
STRIDE = 32


class Network(torch.nn.Module):  # type: ignore[misc]
    """A model, with the scaling of the pixels that it was trained with."""

    def __init__(self, model: Any, settings: dict[str, Any]) -> None:
        super().__init__()
        self.model = model.eval()
        scaling = settings if settings.get("do_normalize", True) else PLAIN
        self.mean, self.deviation = (scaling.get(name, usual) for name, usual in IMAGENET.items())
        self.multiple = STRIDE
        #: The height and width that it needs, if it takes no others.
        self.shape: list[int] | None = settings.get("shape")
        self.outputs: list[str] = []
        self.classes: list[str] = []

    def example(self) -> Any:
        shape = self.shape or (10 * self.multiple, 13 * self.multiple)
        return torch.zeros(1, 3, *shape)


class TimmBackbone(Network):
    """Layers are timm's own feature stages, by number."""

    def __init__(self, folder: Path, layers: list[Any]) -> None:
        if min(layers) < 0 <= max(layers):
            raise ValueError("count all its layers from the start, or all from the end")
        try:  # timm gives them in the network's order, whatever is asked for
            model = _from_timm(folder, features_only=True, out_indices=tuple(sorted(set(layers))))
            names = model.feature_info.module_name()
        except (IndexError, AssertionError):
            raise ValueError(f"it lacks some of the layers {layers}; most have 0 to 4") from None
        super().__init__(model, _timm_settings(folder))
        self.outputs = names
        self._widths = model.feature_info.channels()

    def forward(self, picture: Any) -> Any:
        """A few models give their channels last."""
        layers = zip(self.model(picture), self._widths, strict=True)
        return [one if one.shape[1] == n else one.permute(0, 3, 1, 2) for one, n in layers]


class TimmModules(Network):
    """Layers are the outputs of a convolutional model's modules, by name."""

    def __init__(self, folder: Path, layers: list[Any]) -> None:
        from torchvision.models.feature_extraction import create_feature_extractor

        if not all(isinstance(layer, str) for layer in layers):
            raise ValueError("give its layers all as names, or all as numbers")
        model = _from_timm(folder).eval()
        if unknown := [name for name in layers if name not in dict(model.named_modules())]:
            raise ValueError(f"it has no layer {unknown[0]}. Set its layers too, as to [-3,-2,-1]")
        super().__init__(create_feature_extractor(model, layers), _timm_settings(folder))
        self.outputs = list(dict.fromkeys(layers))

    def forward(self, picture: Any) -> Any:
        found = self.model(picture)
        return [found[name] for name in self.outputs]


def _from_timm(folder: Path, **options: Any) -> Any:
    import timm

    return timm.create_model(f"local-dir:{folder}", pretrained=True, **options)


def _timm_settings(folder: Path) -> dict[str, Any]:
    own = _read(folder / "config.json")["pretrained_cfg"]
    shape = own["input_size"][1:] if own.get("fixed_input_size") else None
    return {"image_mean": own["mean"], "image_std": own["std"], "shape": shape}


class TransformersBackbone(Network):
    """Layer 0 is the embedding. A transformer's tokens are standardized, and laid on their grid."""

    def __init__(self, folder: Path, layers: list[int]) -> None:
        model = _pretrained("AutoModel", folder)
        super().__init__(model, _read(folder / "preprocessor_config.json"))
        is_plain = not hasattr(model.config, "depths")
        self.multiple = getattr(model.config, "patch_size", STRIDE) if is_plain else STRIDE
        self._options = {"output_hidden_states": True}
        if "interpolate_pos_encoding" in inspect.signature(model.forward).parameters:
            self._options["interpolate_pos_encoding"] = True
        numbers = range(len(self._states(self.example())))
        if unknown := [n for n in layers if n not in range(-len(numbers), len(numbers))]:
            raise ValueError(f"it has no layer {unknown[0]}. Its layers are 0 to {numbers[-1]}")
        self._layers = sorted({numbers[layer] for layer in layers})
        self.outputs = [f"layer{layer}" for layer in self._layers]

    def forward(self, picture: Any) -> Any:
        states = self._states(picture)
        rows, columns = (side // self.multiple for side in picture.shape[2:])
        return [_on_grid(states[layer], rows, columns) for layer in self._layers]

    def _states(self, picture: Any) -> Any:
        found = self.model(pixel_values=picture, **self._options)
        return found.get("reshaped_hidden_states") or found.hidden_states


def _on_grid(state: Any, rows: int, columns: int) -> Any:
    if state.ndim == 4:
        return state
    tokens = torch.nn.functional.layer_norm(state[:, -rows * columns :], state.shape[2:])
    return tokens.transpose(1, 2).reshape(1, state.shape[2], rows, columns)


class Detector(Network):
    """It gives each query's chance of each class, and its box as centre and size."""

    def __init__(self, folder: Path) -> None:
        model = _pretrained("AutoModelForObjectDetection", folder)
        super().__init__(model, _read(folder / "preprocessor_config.json"))
        self.outputs = ["chances", "boxes"]
        self.classes = [model.config.id2label[n] for n in range(model.config.num_labels)]

    def forward(self, picture: Any) -> Any:
        """DETR has one more class, for no object. Its successors judge each class alone."""
        found = self.model(pixel_values=picture)
        count = len(self.classes)
        if found.logits.shape[-1] > count:
            return found.logits.softmax(-1)[..., :count], found.pred_boxes
        return found.logits.sigmoid(), found.pred_boxes


def _pretrained(kind: str, folder: Path) -> Any:
    """Never from a pickle, and never with a model's own code."""
    import transformers

    model, report = getattr(transformers, kind).from_pretrained(
        folder,
        use_safetensors=True,
        trust_remote_code=False,
        output_loading_info=True,
        attn_implementation="eager",  # the default's export spends a fifth of its time on NaN
    )
    if missing := sorted(name for name in report["missing_keys"] if "pooler" not in name):
        raise ValueError(f"it lacks weights, such as {missing[0]}")
    return model


def load(folder: Path, task: str, layers: list[Any]) -> Network:
    if task == "detector":
        return Detector(folder).eval()  # type: ignore[no-any-return]
    is_timm = "pretrained_cfg" in _read(folder / "config.json")
    is_named = any(isinstance(layer, str) for layer in layers)
    kind = (TimmModules if is_named else TimmBackbone) if is_timm else TransformersBackbone
    return kind(folder, layers).eval()  # type: ignore[no-any-return]


def export(folder: Path, target: Path, task: str, layers: list[Any], bits: int) -> None:
    network = load(folder, task, layers)
    any_size = dict.fromkeys((2, 3), torch.export.Dim.AUTO)
    program = torch.onnx.export(
        network,
        (network.example(),),
        output_names=network.outputs,
        dynamic_shapes=None if network.shape else [any_size],
        verbose=False,
    )
    program.save(target, external_data=False)
    if bits == 8:
        from onnxruntime.quantization import quantize_dynamic

        quantize_dynamic(target, target, ["MatMul"], per_channel=True)
    facts = {name: getattr(network, name) for name in ("multiple", "mean", "deviation", "classes")}
    facts["weights"] = _fingerprint(folder)
    model = onnx.load(target)
    onnx.helper.set_model_props(model, {"tectum": json.dumps(facts)})
    onnx.save(model, target)


def _fingerprint(folder: Path) -> str:
    """Of the weights' values, however they are named."""
    tensors = load_file(folder / "model.safetensors").values()
    hashes = sorted(hashlib.sha256(one.float().numpy().tobytes()).digest() for one in tensors)
    return hashlib.sha256(b"".join(hashes)).hexdigest()


def _read(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.is_file() else {}


if __name__ == "__main__":
    try:
        export(Path(sys.argv[1]), Path(sys.argv[2]), **json.loads(sys.argv[3]))
    except Exception as error:
        print((str(error).strip() or type(error).__name__).partition("\n")[0].rstrip("."))
        sys.exit(1)
