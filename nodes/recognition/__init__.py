"""Top-down attention through an associative memory (Milanese, Gil and Pun 1995, 3.3)."""

from . import associative, framing, spectra

__all__ = ["associative", "framing", "spectra"]
