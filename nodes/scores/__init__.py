"""From the deviations of features to one score for each visitor."""

from . import combine, level

__all__ = ["combine", "level"]
