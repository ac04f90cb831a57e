"""From masks to blobs, and motion by tile."""

from . import blobs, energy, tiles

__all__ = ["blobs", "energy", "tiles"]
