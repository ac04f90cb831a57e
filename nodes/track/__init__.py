"""Following objects from frame to frame."""

from . import nearest

__all__ = ["nearest"]
