"""The channels of our own still model. Each gives maps of what is rare or stands apart."""

from . import colour, edges, grid, patterns, surround

__all__ = ["colour", "edges", "grid", "patterns", "surround"]
