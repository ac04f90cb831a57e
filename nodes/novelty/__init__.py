"""Learning what is usual at each place, and reporting what is not."""

from . import episodes, events, habituation, pools

__all__ = ["episodes", "events", "habituation", "pools"]
