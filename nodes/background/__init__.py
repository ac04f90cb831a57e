"""Separating what moves from the background."""

from . import adaptive, collins, evidence, ghosts, plate, samples, shapes

__all__ = ["adaptive", "collins", "evidence", "ghosts", "plate", "samples", "shapes"]
