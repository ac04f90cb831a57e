"""Versioned .npz files: named arrays and a JSON header. Memory and filter files are such."""

import json
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tectum.errors import UsageError
from tectum.media.files import atomic

MAX_BYTES = 2**31  # unpacked


def write_archive(
    path: Path,
    form: str,
    version: int,
    header: Mapping[str, Any],
    arrays: Mapping[str, NDArray[Any]],
) -> None:
    text = json.dumps({"format": f"tectum {form}", "version": version, **header})
    with atomic(path) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, header=np.frombuffer(text.encode(), np.uint8), **arrays)
        file.flush()
        os.fsync(file.fileno())


def read_archive(
    path: Path, form: str, version: int
) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    """The header and the arrays. Raises UsageError, with the reason, for any other file."""
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(entry.file_size for entry in archive.infolist())
        if unpacked > MAX_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_BYTES // 2**30} GiB")
        with np.load(path, allow_pickle=False) as stored:
            arrays = dict(stored)
        header = dict(json.loads(arrays.pop("header").tobytes())) if "header" in arrays else {}
    except FileNotFoundError:
        raise UsageError(f"{path}: there is no such {form} file.") from None
    except Exception as error:  # zip, zlib and numpy each have their own errors for damage
        raise UsageError(f"{path} is damaged, or is not a {form} file: {error}.") from error
    if header.get("format") != f"tectum {form}":
        raise UsageError(f"{path} is not a Tectum {form} file.")
    if header.get("version") != version:
        found = header.get("version")
        raise UsageError(
            f"{path} is a {form} file of version {found}; this Tectum reads {version}."
        )
    return header, arrays
