"""Finds a model's weights, by hub name or in a folder, and keeps its ONNX export."""

import hashlib
import json
import logging
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from filelock import FileLock
from pydantic import AfterValidator

from tectum import UsageError

#: Raise this when `export.py` makes other networks of the same weights.
EXPORT_VERSION = 2
WEIGHTS = "model.safetensors"
FILES = (WEIGHTS, "config.json", "preprocessor_config.json")
EXPORTERS = (
    "huggingface_hub",
    "onnx",
    "onnxscript",
    "timm",
    "torch",
    "torchvision",
    "transformers",
)


def _as_folder(model: str | Path) -> str | Path:
    """A hub name is OWNER/MODEL."""
    parts = str(model).split("/")
    is_name = len(parts) == 2 and parts[0][:1].isalnum() and not Path(model).is_dir()
    return model if is_name else Path(model)


#: A name on the Hugging Face hub, or a folder.
Model = Annotated[str | Path, AfterValidator(_as_folder)]
Bits = Literal[8, 32]


class Recipe(NamedTuple):
    task: Literal["backbone", "detector"]
    layers: tuple[int | str, ...] = ()
    bits: int = 32


def require(*modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise UsageError(
            'this needs Tectum\'s "deep" extra: in its folder, run `pip install ".[deep]"`, or '
            "add `--extra deep` to `uv run`."
        )


def exported(model: str | Path, recipe: Recipe) -> Path:
    """The ONNX file. Only the first call for a model needs the network and PyTorch."""
    from platformdirs import user_cache_path

    cache = Path(os.environ.get("TECTUM_CACHE") or user_cache_path("tectum")) / "networks"
    stamps = _stamps(model) if isinstance(model, Path) else None
    key = json.dumps([EXPORT_VERSION, str(model), stamps, recipe])
    path = cache / f"{Path(model).name}-{hashlib.sha256(key.encode()).hexdigest()[:16]}.onnx"
    if not path.is_file():
        require(*EXPORTERS)
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not path.is_file():
                _export(model, recipe, path)
    return path


def _stamps(folder: Path) -> list[Any]:
    if not folder.is_dir():
        raise UsageError(f"{folder}: there is no such folder. A hub name is OWNER/MODEL.")
    found = (path.stat() for name in FILES if (path := folder / name).is_file())
    return [(stat.st_size, stat.st_mtime_ns) for stat in found]


def _export(model: str | Path, recipe: Recipe, path: Path) -> None:
    """In a process of its own, so that PyTorch's memory and threads go with it."""
    folder = model if isinstance(model, Path) else _download(model)
    if lacking := [name for name in FILES[:2] if not (folder / name).is_file()]:
        raise UsageError(
            f"{model} has no {lacking[0]}. Tectum reads what timm and transformers save as "
            "safetensors, and never a pickle."
        )
    logging.getLogger("tectum").info(f"Exporting {model} to ONNX; later runs start at once.")
    draft = path.with_suffix(".draft.onnx")
    script = Path(__file__).with_name("export.py")
    command: list[str | Path] = [
        sys.executable,
        "-P",
        script,
        folder,
        draft,
        json.dumps(recipe._asdict()),
    ]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"HF_HUB_OFFLINE": "1"})
    if done.returncode:
        draft.unlink(missing_ok=True)
        cause = done.stdout.decode(errors="replace").strip().rpartition("\n")[2]
        cause = cause or done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise UsageError(f"{model} cannot be used as a {recipe.task}: {cause or 'it crashed'}.")
    draft.replace(path)


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=list(FILES)))
    except Exception as error:  # the hub's client and its HTTP library each have their own
        cause = str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".")
        raise UsageError(
            f"{name} cannot be downloaded ({cause}). Check its name and the network. Or copy its "
            f"{', '.join(FILES)} into a folder, and give that as `model`."
        ) from None
