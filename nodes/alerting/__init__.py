"""Milanese, Gil and Pun's alerting system (1995, section 2), which outlines what moves."""

from . import estimates, hulls

__all__ = ["estimates", "hulls"]
