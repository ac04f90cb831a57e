"""A still model: the spectral residual of Hou and Zhang (2007)."""

from pathlib import Path

import cv2
import numpy as np

from tectum import Count, Image, Map, hook, node, to_grey


@node("spectral.residual")
def residual(image: Image, *, window: Count = 3) -> Map:
    """What is left of the picture once its log spectrum loses its local average."""
    grey = to_grey(image).astype(np.float32)
    spectrum = np.fft.fft2(grey - grey.mean())
    # One grey level of noise is the floor, or the exact zeros of a drawn picture would dominate.
    log_amplitude = np.log(np.abs(spectrum) + np.sqrt(grey.size))
    padded = np.pad(log_amplitude, window, mode="wrap")
    average = cv2.blur(padded, (window, window))[window:-window, window:-window]
    return np.asarray(np.abs(np.fft.ifft2(spectrum * np.exp(-average))) ** 2, np.float32)


@hook
def tectum_graphs() -> list[Path]:
    return [Path(__file__).with_name("spectral-residual.yaml")]
