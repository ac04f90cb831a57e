"""Gaussian pyramids and centre-surround differences (Itti, Koch and Niebur 1998)."""

from . import levels

__all__ = ["levels"]
