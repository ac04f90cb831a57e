"""Feature and conspicuity maps (Milanese, Gil and Pun 1995, 3.1)."""

from . import milanese

__all__ = ["milanese"]
