"""Real objects that come and go, and things that they leave or take."""

from . import (
    activity,
    boxes,
    candidate,
    changes,
    confirm,
    crops,
    handover,
    join,
    objects,
    outline,
    settled,
)

__all__ = [
    "activity",
    "boxes",
    "candidate",
    "changes",
    "confirm",
    "crops",
    "handover",
    "join",
    "objects",
    "outline",
    "settled",
]
