"""Describes an object in a way that does not change when it is turned or scaled.

Memory files hold these spectra, so a change to the grid or the harmonics must convert them.
"""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from tectum import Image, to_rgb

ANGLES, RINGS, INNERMOST = 64, 24, 0.12  # of the log-polar grid; the last is a share of its radius
HARMONICS = 10, 4  # kept, around the object and outwards
SAMPLED_RADIUS = 32  # pixels: a view is read from the level at which its radius is nearest to this

#: One disc of the picture to a row, in pixels.
Views = NDArray[np.void]
VIEW = np.dtype([("x", np.float32), ("y", np.float32), ("radius", np.float32)])
Octaves = list[NDArray[np.float32]]

_GRID = np.outer(np.exp(2j * np.pi * np.arange(ANGLES) / ANGLES), np.geomspace(INNERMOST, 1, RINGS))
_ACROSS, _DOWN = (part.ravel().astype(np.float32) for part in (_GRID.real, _GRID.imag))
_AROUND, _OUTWARDS = np.arange(HARMONICS[0] + 1), np.arange(-HARMONICS[1], HARMONICS[1] + 1)
# Rows of the Fourier matrices. So few are kept that a product is faster than an FFT.
_AROUND_WAVES = np.fft.fft(np.eye(ANGLES, dtype=np.float32))[_AROUND]
_OUTWARD_WAVES = np.fft.fft(np.eye(RINGS, dtype=np.float32))[_OUTWARDS]
# Every object's spectrum falls with frequency. Left in, that would make them all look alike.
_WHITENING = (0.5 + np.hypot(_AROUND[:, None], _OUTWARDS)).astype(np.float32)


def views(x: Any, y: Any, radius: Any) -> Views:
    """Views of the shape to which the three broadcast."""
    x, y, radius = np.broadcast_arrays(x, y, radius)
    found = np.empty(x.shape, VIEW)
    found["x"], found["y"], found["radius"] = x, y, radius
    return found


def octaves(image: Image) -> Octaves:
    """The picture at each octave, smoothed so that the grid samples it without aliasing."""
    levels: list[Any] = [to_rgb(image).astype(np.float32)]
    while max(levels[-1].shape) > 2 * SAMPLED_RADIUS:
        levels.append(cv2.pyrDown(levels[-1]))
    sigmas = [1.0] + [0.8] * (len(levels) - 1)  # pyrDown has done the rest
    return [
        np.asarray(cv2.GaussianBlur(one, (0, 0), s)) for one, s in zip(levels, sigmas, strict=True)
    ]


def log_polar(levels: Octaves, discs: Views) -> NDArray[np.float32]:
    """(view, angle, log radius, colour), with the angle from atan2(y - y0, x - x0)."""
    octaves = np.log2(discs["radius"] / SAMPLED_RADIUS).round().clip(0, len(levels) - 1)
    grids = np.empty((len(discs), ANGLES * RINGS, 3), np.float32)
    for octave in np.unique(octaves):
        chosen = octaves == octave
        x, y, radius = (discs[name][chosen, None] / 2**octave for name in ("x", "y", "radius"))
        grids[chosen] = cv2.remap(
            levels[int(octave)],
            x + radius * _ACROSS,
            y + radius * _DOWN,
            cv2.INTER_LINEAR,
            borderMode=cv2.BORDER_REPLICATE,
        )
    return grids.reshape(-1, ANGLES, RINGS, 3)


def spectra(levels: Octaves, discs: Views) -> NDArray[np.float32]:
    """The energy spectrum of each log-polar view: turning and scaling only shift that view."""
    grids = log_polar(levels, discs)
    ground = np.median(grids[:, :, -1], axis=1)  # which the outermost ring shows
    rings = grids.reshape(-1, ANGLES, RINGS * 3) - np.tile(ground, RINGS)[:, None]
    around = _AROUND_WAVES.real.copy() @ rings + 1j * (_AROUND_WAVES.imag.copy() @ rings)
    waves = np.tensordot(around.reshape(-1, len(_AROUND), RINGS, 3), _OUTWARD_WAVES, (2, 1))
    energy = (np.abs(waves).swapaxes(2, 3) * _WHITENING[..., None]).reshape(-1, _WHITENING.size * 3)
    energy -= energy.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(energy, axis=1, keepdims=True)
    return np.asarray(energy / np.where(lengths, lengths, 1), np.float32)
