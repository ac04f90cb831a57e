"""Following objects from frame to frame."""

from . import association, detections, kalman, nearest, overlap

__all__ = ["association", "detections", "kalman", "nearest", "overlap"]
