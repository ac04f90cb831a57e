"""Real objects that come and go, and things that they leave or take."""

from . import confirm, objects, outline

__all__ = ["objects", "outline"]
