"""From masks to blobs, and motion by tile."""

from . import blobs, tiles

__all__ = ["blobs", "tiles"]
