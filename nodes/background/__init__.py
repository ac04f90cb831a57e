"""Separating what moves from the background."""

from . import adaptive, alignment, collins, evidence, ghosts, scenery, shapes

__all__ = ["adaptive", "alignment", "collins", "evidence", "ghosts", "scenery", "shapes"]
