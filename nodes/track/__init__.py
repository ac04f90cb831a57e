"""Following objects from frame to frame."""

from . import nearest, overlap

__all__ = ["nearest", "overlap"]
