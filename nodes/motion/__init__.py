"""From masks to blobs, and motion by tile."""

from . import blobs, energy, flow, tiles, zones

__all__ = ["blobs", "energy", "flow", "tiles", "zones"]
