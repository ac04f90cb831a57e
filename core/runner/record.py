"""What became of one input."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import PurePath
from typing import Any, Literal

from tectum.media.ledger import REPORT_FOLDER

FOLDER_DIGITS = 16  # of a file's SHA-256, which name its folder among the report's files


@dataclass
class Record:
    path: str
    name: str
    status: Literal["ok", "partial", "failed"] = "failed"
    #: How much was scanned, and the time in the input at which that began.
    frames: int = 0
    seconds: float = 0.0
    since: float = 0.0
    width: int = 0
    height: int = 0
    rate: float = 0.0
    message: str = ""
    #: The local time at the start of the input, in ISO form, if its name or its tags state it.
    started: str | None = None
    #: The name of its camera, and the SHA-256 of its content, if it is in the catalogue.
    camera: str = ""
    content: str = ""
    #: The path of another input that has the same content, and is listed in its place.
    copy_of: str = ""
    #: It carries its own clock.
    clocked: bool = False
    live: bool = False
    #: Frames of a live input that were skipped to catch up, and connections made anew.
    dropped: int = 0
    reconnections: int = 0
    #: Its outputs, relative to the output folder.
    files: list[str] = field(default_factory=list)
    #: Best first, in the input's pixels.
    events: list[dict[str, Any]] = field(default_factory=list)
    #: How many visits it had.
    visits: int = 0
    #: Why its results are doubtful, in sentences.
    caveats: list[str] = field(default_factory=list)
    #: What the report shows of it.
    page: dict[str, Any] = field(default_factory=dict, repr=False)
    #: Its results are those of an earlier run with the same graph and settings.
    resumed: bool = False
    traceback: str = field(default="", repr=False)
    #: Seconds by node, if profiled: all calls but the very first, and that one.
    profile: dict[str, float] = field(default_factory=dict, repr=False)
    startup: dict[str, float] = field(default_factory=dict, repr=False)

    @property
    def folder(self) -> str:
        """Where the report's pictures of it are, relative to the output folder."""
        return f"{REPORT_FOLDER}/{self.content[:FOLDER_DIGITS] or self.name}"

    @property
    def title(self) -> str:
        """What messages call it: its file's name, unless other inputs have that too."""
        path = PurePath(self.path)
        return path.name if self.name in (path.stem, path.name) or "://" in self.path else self.path

    @property
    def end(self) -> float:
        return self.since + self.seconds

    def moment(self, time: float) -> datetime | None:
        """The local time at this many seconds into the input, if that is known."""
        if self.started is None:
            return None
        return (datetime.fromisoformat(self.started) + timedelta(seconds=time)).astimezone()

    def wall_clock(self, time: float) -> str:
        moment = self.moment(time)
        return moment.isoformat(" ", "seconds") if moment else ""

    def summary(self) -> dict[str, Any]:
        keys = ("path", "name", "status", "frames", "width", "height", "seconds", "message")
        more = ("dropped", "reconnections", "caveats", "camera", "started", "copy_of")
        return {key: getattr(self, key) for key in (*keys, *more)}
