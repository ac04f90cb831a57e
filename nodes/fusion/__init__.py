"""Ways of combining maps into one. Each takes `maps` and fits every still graph."""

from . import iterative, normalizing, relaxation, weighted

__all__ = ["iterative", "normalizing", "relaxation", "weighted"]
