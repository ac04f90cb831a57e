"""Learning what is usual at each place, and reporting what is not."""

from collections.abc import Mapping

from tectum import StoredMemory, hook

from . import episodes, events, habituation, incident, incidents, pools, sentences, upgrade

__all__ = [
    "episodes",
    "events",
    "habituation",
    "incident",
    "incidents",
    "pools",
    "sentences",
    "upgrade",
]


@hook
def tectum_upgrade_memory(stored: StoredMemory, wanted: Mapping[str, str]) -> StoredMemory | None:
    return upgrade.upgraded(stored, wanted)
