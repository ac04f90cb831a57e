"""Intensity and colour channels."""

from . import channels

__all__ = ["channels"]
