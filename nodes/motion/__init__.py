"""From masks to blobs, and motion by tile."""

from . import blobs, energy, flow, lucas_kanade, tiles, zones

__all__ = ["blobs", "energy", "flow", "lucas_kanade", "tiles", "zones"]
