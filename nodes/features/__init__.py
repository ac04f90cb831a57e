"""Features: the maps of Milanese, Gil and Pun (1995, 3.1), and tables that describe visitors."""

from . import milanese, motion, objects, stays, zones

__all__ = ["milanese", "motion", "objects", "stays", "zones"]
