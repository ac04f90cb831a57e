"""Normality models: they learn what is usual at each place, and score features against it."""

from . import gaussian, grid, histogram, model, traffic

__all__ = ["gaussian", "grid", "histogram", "model", "traffic"]
