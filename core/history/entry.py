"""One file's row in the catalogue."""

import json
import re
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, Self

from tectum.history.identity import Identity
from tectum.runner.keeping import Stretch
from tectum.runner.record import Record


class Made(NamedTuple):
    """What one step left of a file."""

    #: A checksum of all that it depended on.
    recipe: str = ""
    #: The sizes of the files that it wrote, by their paths within the output folder.
    sizes: dict[str, int] = {}  # noqa: RUF012 (it is never changed in place)


@dataclass(eq=False)
class Entry:
    #: Without its events, which have a table of their own.
    record: Record
    identity: Identity
    #: Where it was last seen.
    path: Path
    #: What its path says: its folder and its name without times, and whether it states a time.
    place: str = ""
    label: str = ""
    dated: bool = False
    #: By which graph it was read, and how.
    graph: str = ""
    fps: float | None = None
    interval: float | None = None
    observed: Made = field(default_factory=Made)
    judged: Made = field(default_factory=Made)
    #: Its stored observations, in order of time, and the size and time of each of their files.
    stretches: list[Stretch] = field(default_factory=list)
    stamps: list[list[int]] = field(default_factory=list)
    #: The keys by which a memory lists it, the present one last.
    keys: list[str] = field(default_factory=list)
    id: int | None = None
    camera: int | None = None

    @property
    def start(self) -> datetime | None:
        return self.record.moment(0)

    @property
    def order(self) -> tuple[float, str]:
        """By time. Files that state none come first, with frame2 before frame10."""
        start = self.start
        padded = re.sub(r"[0-9]+", lambda found: found[0].zfill(20), str(self.path).casefold())
        return start.timestamp() if start else 0.0, padded

    def to_json(self) -> str:
        record = vars(self.record) | {"events": [], "profile": {}, "startup": {}, "resumed": False}
        state = {name: value for name, value in vars(self).items() if name not in ("id", "camera")}
        return json.dumps(state | {"record": record, "path": str(self.path)})

    @classmethod
    def from_json(cls, text: str, number: int, camera: int | None) -> Self:
        state = json.loads(text)
        state |= {
            "record": Record(**state["record"]),
            "identity": Identity(*state["identity"]),
            "path": Path(state["path"]),
            "observed": Made(*state["observed"]),
            "judged": Made(*state["judged"]),
            "stretches": [Stretch(*stretch) for stretch in state["stretches"]],
        }
        return cls(**state, id=number, camera=camera)
