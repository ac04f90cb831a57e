"""Normality models: they learn what is usual at each place, and score features against it."""

from . import gaussian, grid, histogram, hours, model, traffic, turnover

__all__ = ["gaussian", "grid", "histogram", "hours", "model", "traffic", "turnover"]
