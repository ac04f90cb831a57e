"""The output folder. Files are written aside, and moved in when their input is finished."""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Literal

from tectum.errors import UsageError
from tectum.media.files import atomic, exclusive
from tectum.media.inputs import OWN_FOLDER

REPORT_FOLDER = "report_files"


@dataclass
class Record:
    """What became of one input."""

    path: str
    name: str
    status: Literal["ok", "partial", "failed"] = "failed"
    frames: int = 0
    width: int = 0
    height: int = 0
    seconds: float = 0.0
    message: str = ""
    #: The time of day of the first frame, in ISO form, if the file states it.
    started: str | None = None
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

    def wall_clock(self, time: float) -> str:
        """The time of day at this many seconds into the input, or nothing if that is unknown."""
        if self.started is None:
            return ""
        moment = datetime.fromisoformat(self.started) + timedelta(seconds=time)
        return moment.isoformat(" ", "seconds")

    def summary(self) -> dict[str, Any]:
        keys = ("path", "name", "status", "frames", "width", "height", "seconds", "message")
        return {key: getattr(self, key) for key in (*keys, "dropped", "reconnections", "caveats")}


class OutputFolder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.staging = root.absolute() / OWN_FOLDER / "staging"
        self.observations = root.absolute() / OWN_FOLDER / "observations"
        self._records = root / OWN_FOLDER / "finished"
        self._marker = root / OWN_FOLDER / "summaries.json"

    def protect(self, files: Iterable[Path], outputs: Iterable[str]) -> None:
        """Refuse to run if a result could land on a file that the run reads."""
        root, ours = self.root.resolve(), {*outputs, REPORT_FOLDER, OWN_FOLDER}
        folders = {(root / name).resolve() for name in ours}
        for file in files:
            real = file.resolve()
            beside = real.parent == root and (real.stem in ours or real.name in _SUMMARIES)
            if (beside and not real.is_dir()) or real.parent in folders:
                raise UsageError(f"{file} lies where results would be written: choose another -o.")

    @contextmanager
    def held(self) -> Iterator[None]:
        with exclusive(self.root / OWN_FOLDER / "lock", self.root):
            self._records.mkdir(exist_ok=True)
            shutil.rmtree(self.staging, ignore_errors=True)  # what a killed run left
            self.staging.mkdir(exist_ok=True)
            try:
                yield
            finally:
                shutil.rmtree(self.staging, ignore_errors=True)

    def retract_summaries(self) -> None:
        """An earlier run's summaries must not pass for this one's if this one is cut short."""
        if self._marker.is_file():
            self._remove(json.loads(self._marker.read_text()))
            self._marker.unlink()

    def retract(self, name: str) -> None:
        """Nor may an earlier run's results pass for those of an input that has now failed."""
        note = self._records / f"{name}.json"
        with suppress(OSError, ValueError, LookupError):
            _, sizes, fields = json.loads(note.read_text())
            note.unlink()
            own = zip(fields["files"], sizes, strict=True)
            self._remove(file for file, size in own if (self.root / file).stat().st_size == size)

    def _remove(self, files: Iterable[str]) -> None:
        """Only files that a run noted as its own are ever removed."""
        for file in (self.root / name for name in files):
            if file.resolve().is_relative_to(self.root.resolve()):
                file.unlink(missing_ok=True)

    def note_summaries(self, names: Iterable[str]) -> None:
        known = json.loads(self._marker.read_text()) if self._marker.is_file() else ()
        with atomic(self._marker) as draft:
            draft.write_text(json.dumps(sorted({*names, *known})))

    @contextmanager
    def summary(self, name: str) -> Iterator[Path]:
        self.note_summaries([name])
        with atomic(self.root / name) as draft:
            yield draft

    def move_in(self, stage: Path) -> list[str]:
        files = sorted(file.relative_to(stage) for file in stage.rglob("*") if file.is_file())
        for top in {file.parts[0] for file in files if len(file.parts) > 1}:
            (self.root / OWN_FOLDER / "folders" / top).mkdir(parents=True, exist_ok=True)
        for file in files:
            (self.root / file).parent.mkdir(parents=True, exist_ok=True)
            (stage / file).replace(self.root / file)
        shutil.rmtree(stage)
        return [file.as_posix() for file in files]

    def commit(self, record: Record, stage: Path, fingerprint: str) -> None:
        note = self._records / f"{record.name}.json"
        note.unlink(missing_ok=True)
        record.files = self.move_in(stage)
        sizes = [(self.root / file).stat().st_size for file in record.files]
        with atomic(note) as draft:
            draft.write_text(json.dumps([fingerprint, sizes, asdict(record)]))

    def finished(self, name: str, fingerprint: str) -> Record | None:
        """The record of an earlier run that did this very work, if its files are still whole."""
        try:
            stored, sizes, fields = json.loads((self._records / f"{name}.json").read_text())
            record = Record(**fields | {"resumed": True, "profile": {}, "startup": {}})
            whole = sizes == [(self.root / file).stat().st_size for file in record.files]
        except (OSError, ValueError, TypeError):
            return None
        return record if whole and stored == fingerprint else None


_SUMMARIES = ("run.json", "report.html", "events.csv", "activity.csv", "digest.mp4")
