"""Sets of receptive fields, and convolution with them."""

from . import convolution, gabor

__all__ = ["convolution", "gabor"]
