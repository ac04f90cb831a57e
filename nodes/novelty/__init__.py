"""Learning what is usual at each place, and reporting what is not."""

from . import episodes, events, habituation, incident, incidents, pools, sentences

__all__ = ["episodes", "events", "habituation", "incident", "incidents", "pools", "sentences"]
