"""The state of the camera itself: shake, changes of light, and a view that is lost."""

from . import alignment, caveats, health, light, stabilise

__all__ = ["alignment", "caveats", "health", "light", "stabilise"]
