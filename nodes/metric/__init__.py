"""Metrics. `tectum compare` applies each of them that fits the outputs and the truth."""

from . import anomalies, fixations, hota, incidents, masks, ratios, regions, scanpaths, tracking

__all__ = [
    "anomalies",
    "fixations",
    "hota",
    "incidents",
    "masks",
    "ratios",
    "regions",
    "scanpaths",
    "tracking",
]
