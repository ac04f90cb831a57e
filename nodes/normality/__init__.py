"""Normality models: they learn what is usual, and score features against it."""

from . import categorical, gaussian, histogram, hours, neighbours, turnover

__all__ = ["categorical", "gaussian", "histogram", "hours", "neighbours", "turnover"]
