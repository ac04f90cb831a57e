"""Real objects that come and go, and things that they leave or take."""

from . import (
    activity,
    between,
    boxes,
    candidate,
    changes,
    classes,
    comparison,
    confirm,
    crops,
    handover,
    join,
    objects,
    outline,
    regions,
    settled,
    views,
)

__all__ = [
    "activity",
    "between",
    "boxes",
    "candidate",
    "changes",
    "classes",
    "comparison",
    "confirm",
    "crops",
    "handover",
    "join",
    "objects",
    "outline",
    "regions",
    "settled",
    "views",
]
