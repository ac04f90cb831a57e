"""Metrics. `tectum compare` applies each of them that fits the outputs and the truth."""

from . import anomalies, fixations, incidents, masks, ratios, tracking

__all__ = ["anomalies", "fixations", "incidents", "masks", "ratios", "tracking"]
