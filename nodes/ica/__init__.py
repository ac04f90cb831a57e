"""Receptive fields learned by independent component analysis (Burlone 2006, 4.1)."""

from tectum import FilterBank, Writer, hook

from . import bank, learning, selection

__all__ = ["bank", "learning", "selection"]


@hook
def tectum_writers() -> list[Writer]:
    return [Writer(FilterBank, ".npz", bank.write_bank)]
