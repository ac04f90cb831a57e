"""The small network of `fusion.readout`: its file, and how it is fitted."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tectum import InputInfo, Network, UsageError, read_archive, write_archive

FORMAT_VERSION = 1
Array = NDArray[np.float32]
BATCH, LEARNING_RATE, DROPOUT, FEWEST_STEPS = 8, 0.004, 0.1, 300


def write_network(path: Path, network: Network, info: InputInfo) -> None:
    header = {"names": network.names, "backbone": network.backbone}
    write_archive(path, "readout", FORMAT_VERSION, header, network.arrays())


def read_network(path: Path) -> Network:
    header, arrays = read_archive(path, "readout", FORMAT_VERSION)
    try:
        return Network(tuple(header["names"]), backbone=header.get("backbone", ""), **arrays)
    except (KeyError, TypeError):
        raise UsageError(f"{path} is damaged: it lacks a part of the network.") from None


def _standardized(samples: Sequence[NDArray[np.float16]]) -> tuple[Array, Array, Array]:
    """Each feature's mean and deviation, and the features in those units. Only one copy is made."""
    rows = np.empty((len(samples), *samples[0][:, :-2].shape), np.float32)
    for row, sample in zip(rows, samples, strict=True):
        row[:] = sample[:, :-2]
    mean = rows.mean(axis=1).mean(axis=0)
    rows -= mean
    scale = np.sqrt(np.mean([(row * row).mean(axis=0) for row in rows], axis=0)) + 1e-3
    rows /= scale
    return mean, scale, rows


def fit(
    names: tuple[str, ...],
    samples: Sequence[NDArray[np.float16]],
    units: int,
    epochs: int,
    decay: float,
) -> Network:
    """Maximize the likelihood of each picture's targets under a softmax over its places, by Adam.

    Each picture's sample is (places, features + 2). The last two are a place's share of the target,
    and a known offset to its log-likelihood.
    """
    random = np.random.default_rng(0)
    targets, offsets = np.array([one[:, -2:] for one in samples], np.float32).transpose(2, 0, 1)
    mean, scale, rows = _standardized(samples)
    count = len(mean)
    spreads = {(count, units): 0.5 / count**0.5, (1, units): 0, (units,): 0.1}
    weights, bias, output = parts = [random.normal(0, s, n).astype("f") for n, s in spreads.items()]
    moments = [np.zeros((2, *part.shape), np.float32) for part in parts]
    steps = max(FEWEST_STEPS, epochs * len(rows) // BATCH)
    for step in range(1, steps + 1):
        batch = random.integers(len(rows), size=BATCH)
        kept = (random.random((BATCH, 1, count), np.float32) > DROPOUT) / np.float32(1 - DROPOUT)
        inputs = rows[batch]
        inputs *= kept
        inputs = inputs.reshape(-1, count)
        hidden = np.maximum(inputs @ weights + bias, 0)
        logits = (hidden @ output).reshape(BATCH, -1) + offsets[batch]
        odds = np.exp((logits - logits.max(axis=1, keepdims=True)).clip(min=-30))
        error = (odds / odds.sum(axis=1, keepdims=True) - targets[batch]).ravel() / BATCH
        inner = (hidden > 0) * np.outer(error, output)
        slopes = inputs.T @ inner, inner.sum(axis=0), error @ hidden
        for part, (first, second), slope in zip(parts, moments, slopes, strict=True):
            first += 0.1 * (slope - first)
            second += 0.01 * (slope * slope - second)
            push = first / (np.sqrt(second / (1 - 0.99**step)) + 1e-8) + decay * part
            part -= LEARNING_RATE * (1 - step / steps) * push
    return Network(names, mean, weights / scale[:, None], bias[0], output)
