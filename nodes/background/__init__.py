"""Separating what moves from the background."""

from . import collins

__all__ = ["collins"]
