"""The output folder. Files are written aside and moved in, and never over one of the user's."""

import json
import os
import shutil
import warnings
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import count
from pathlib import Path

from tectum.errors import UsageError
from tectum.media.addresses import refuse_address
from tectum.media.files import atomic, exclusive
from tectum.media.ledger import LEDGER, OWN_FOLDER, REPORT_FOLDER, written_files

MANIFEST = "run.json"
SUMMARIES = (MANIFEST, "report.html", "events.csv", "activity.csv", "digest.mp4")


class OutputFolder:
    def __init__(self, root: Path) -> None:
        refuse_address(str(root), "the output folder")
        self.root = root
        self.own = root.absolute() / OWN_FOLDER
        self.staging = self.own / "staging"
        self.observations = self.own / "observations"
        self._marker = self.own / "summaries.json"

    def protect(self, files: Iterable[Path], outputs: Iterable[str]) -> None:
        """Refuse to run if a result could land on a file that the run reads."""
        root = self.root.resolve()
        ours = {*outputs, REPORT_FOLDER, OWN_FOLDER}
        folders = {(root / name).resolve() for name in ours}
        for file in files:
            real = file.resolve()
            beside = real.parent == root and (real.stem in ours or real.name in SUMMARIES)
            if (beside and not real.is_dir()) or real.parent in folders:
                raise UsageError(f"{file} lies where results would be written: choose another -o.")

    def check_free(self, names: Iterable[str]) -> None:
        """Refuse to go on if one of these is a file that Tectum did not write."""
        summaries = self._summaries()
        for name in names:
            ours = name in summaries if name in SUMMARIES else _claim(name) in self._written
            if not ours and os.path.lexists(self.root / name):
                raise UsageError(
                    f"{self.root / name} was not written by Tectum, and would be replaced: "
                    "move it, or choose another -o."
                )

    def claim(self, names: Iterable[str]) -> None:
        """Note these as Tectum's own, before they are written."""
        names = list(names)
        self.check_free(names)
        if fresh := set(map(_claim, names)) - self._written:
            self._append(fresh)
            self._written.update(fresh)

    @contextmanager
    def held(self) -> Iterator[None]:
        with exclusive(self.own / "lock", self.root):
            shutil.rmtree(self.staging, ignore_errors=True)  # what a killed run left
            self.staging.mkdir(exist_ok=True)
            vars(self).pop("_written", None)  # another run may have ended since it was read
            if not (self.own / LEDGER).exists():
                self._append(self._written)
            try:
                yield
            finally:
                shutil.rmtree(self.staging, ignore_errors=True)

    def move_in(self, stage: Path) -> list[str]:
        names = sorted(f.relative_to(stage).as_posix() for f in stage.rglob("*") if f.is_file())
        self.claim(names)
        for folder in {(self.root / name).parent for name in names}:
            folder.mkdir(parents=True, exist_ok=True)
        for name in names:
            (stage / name).replace(self.root / name)
        shutil.rmtree(stage)
        return names

    def sizes(self, names: Iterable[str]) -> dict[str, int]:
        """Of those that are there."""
        files = {name: self.root / name for name in names}
        return {name: file.stat().st_size for name, file in files.items() if file.is_file()}

    def remove(self, names: Iterable[str]) -> None:
        """Only files that a run noted as its own are ever removed."""
        for name in names:
            if _claim(name) in self._written and ".." not in Path(name).parts:
                (self.root / name).unlink(missing_ok=True)
                if name.startswith(f"{REPORT_FOLDER}/"):
                    with suppress(OSError):  # it still holds others
                        (self.root / name).parent.rmdir()

    @contextmanager
    def summary(self, name: str) -> Iterator[Path]:
        """Gives the file to write. It stands for the whole run, so the next run retracts it."""
        self.claim([name])
        with atomic(self.root / name) as draft:
            yield draft
            self._note_summaries({name: _crc(draft)})

    def note_summaries(self, names: Iterable[str]) -> None:
        self._note_summaries({name: _crc(self.root / name) for name in names})

    def retract_summaries(self, only: Collection[str] | None = None) -> None:
        """An earlier run's summaries must not pass for this one's. An edited one is set aside."""
        noted = self._summaries()
        chosen = [name for name in noted if only is None or name in only]
        for name in chosen:
            file = self.root / name
            if noted[name] is not None and file.is_file() and _crc(file) != noted[name]:
                others = (file.with_stem(f"{file.stem}.edited-{number}") for number in count(1))
                aside = file.rename(next(other for other in others if not other.exists()))
                warnings.warn(f"{file} was edited, and is kept as {aside.name}", stacklevel=1)
        self.remove(chosen)
        if chosen:
            self._write_summaries({name: crc for name, crc in noted.items() if name not in chosen})

    @cached_property
    def _written(self) -> set[str]:
        return set(map(_claim, written_files(self.root)))

    def _append(self, names: Iterable[str]) -> None:
        with (self.own / LEDGER).open("a") as ledger:
            ledger.write("".join(f"\n{json.dumps(name)}" for name in sorted(names)))

    def _summaries(self) -> dict[str, int | None]:
        """The CRC-32 of each. Release 0.1.0 noted only their names."""
        noted = json.loads(self._marker.read_text()) if self._marker.is_file() else {}
        return noted if isinstance(noted, dict) else dict.fromkeys(noted)

    def _note_summaries(self, crcs: dict[str, int]) -> None:
        self._write_summaries(self._summaries() | crcs)

    def _write_summaries(self, noted: Mapping[str, int | None]) -> None:
        with atomic(self._marker) as draft:
            draft.write_text(json.dumps(noted))


def _claim(name: str) -> str:
    """An input's folder among the report's files is claimed as a whole."""
    return "/".join(name.split("/")[:2]) if name.startswith(f"{REPORT_FOLDER}/") else name


def _crc(file: Path) -> int:
    return zlib.crc32(file.read_bytes())
