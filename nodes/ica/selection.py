"""Chooses the filters that the still pathway uses (thesis 4.2.1), by their shapes."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tectum import Filter, FilterBank, Filters, UsageError, node

ANGLES = (0, 45, 90, 135)
TOLERANCE = 8.0  # degrees off the target at which a filter's merit has fallen by 40%


def orientations(stack: NDArray[np.float32]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each filter's edge angle in degrees, and its selectivity from 0 to 1, from its spectrum."""
    power = np.abs(np.fft.fft2(stack, (64, 64))) ** 2
    fy, fx = np.meshgrid(*[np.fft.fftfreq(64)] * 2, indexing="ij")
    power[:, np.hypot(fx, fy) >= 0.5] = power[:, 0, 0] = 0
    mean = (power * np.exp(2j * np.arctan2(fx, fy))).sum(axis=(1, 2)) / power.sum(axis=(1, 2))
    return np.degrees(np.angle(mean)) / 2 % 180, np.abs(mean)


def _likeness_to_gaussian(stack: NDArray[np.float32]) -> NDArray[np.float64]:
    """Each filter's best correlation, of either sign, with a round bump near the middle."""
    side = stack.shape[1]
    y, x = np.indices((side, side)) - side // 2
    bumps = np.array(
        [
            np.exp(-0.5 * ((x - dx) ** 2 + (y - dy) ** 2) / (side * width) ** 2)
            for width in (0.12, 0.18, 0.25)
            for dx in (-1, 0, 1)
            for dy in (-1, 0, 1)
        ]
    )
    bumps /= np.linalg.norm(bumps, axis=(1, 2), keepdims=True)
    return np.asarray(np.abs(np.einsum("fyx,byx->fb", stack, bumps)).max(axis=1))


def _centredness(stack: NDArray[np.float32]) -> NDArray[np.float64]:
    """A filter whose energy lies off its middle would answer beside what it sees."""
    side = stack.shape[1]
    offsets = np.einsum("fyx,cyx->fc", stack**2, np.indices((side, side)) / (side - 1) - 0.5)
    return np.asarray(np.exp(-0.5 * (offsets**2).sum(axis=1) / 0.2**2))


def _refuse_joint(stack: ArrayLike) -> None:
    if np.ndim(stack) > 3:
        raise UsageError("it takes a bank with filters for each channel, and not joint ones.")


@node("ica.select")
def select(bank: FilterBank, *, oriented: str = "intensity") -> FilterBank:
    """Mark four orientations in the `oriented` channel, and the most Gaussian in each other."""
    chosen = {}
    for name, stack in bank.filters.items():
        _refuse_joint(stack)
        if name == oriented:
            angle, selectivity = orientations(stack)
            errors = {f"{target}°": (angle - target + 90) % 180 - 90 for target in ANGLES}
            merits = {
                k: selectivity * np.exp(-0.5 * (e / TOLERANCE) ** 2) for k, e in errors.items()
            }
        else:
            merits = {"": _likeness_to_gaussian(stack)}
        chosen[name] = {
            role: int((merit * _centredness(stack)).argmax()) for role, merit in merits.items()
        }
    return replace(bank, chosen=chosen)


@node("ica.chosen")
def chosen(
    bank: FilterBank,
    *,
    channels: tuple[str, ...],
    indices: dict[str, tuple[int, ...]] | None = None,
) -> Filters:
    """The filters chosen for these channels. `indices` picks others, as in {rg: [4]}."""
    filters = []
    for name in channels:
        stack, picks = bank.filters.get(name, ()), bank.chosen.get(name, {})
        if indices and name in indices:
            picks = {f"#{index}": index for index in indices[name]}
        if not picks or not all(0 <= index < len(stack) for index in picks.values()):
            raise UsageError(
                f'the bank has {len(stack)} "{name}" filters, and none such is chosen.'
            )
        _refuse_joint(stack)
        filters += [Filter(role, stack[index], name) for role, index in picks.items()]
    return Filters(filters)
