"""Operations on whole pictures."""

from . import smoothing

__all__ = ["smoothing"]
