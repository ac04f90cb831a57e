"""Operations on maps."""

from . import converters, shaping

__all__ = ["converters", "shaping"]
