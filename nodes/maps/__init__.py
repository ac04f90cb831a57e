"""Operations on maps."""

from . import shaping

__all__ = ["shaping"]
