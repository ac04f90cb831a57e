"""From masks to blobs, and motion by tile."""

from . import blobs, contrast, energy, flow, lucas_kanade, tiles, zones

__all__ = ["blobs", "contrast", "energy", "flow", "lucas_kanade", "tiles", "zones"]
