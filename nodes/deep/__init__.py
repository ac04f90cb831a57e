"""Pretrained networks. They need the extra `deep`, which is imported only when one is run."""

from . import backbone, detector, naming, own_file

__all__ = ["backbone", "detector", "naming", "own_file"]
