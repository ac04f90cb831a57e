"""A note for each finished input, by which a run resumes, if its graph needs no catalogue."""

import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from tectum.media.files import atomic
from tectum.runner.folder import OutputFolder
from tectum.runner.job import Done
from tectum.runner.record import Record
from tectum.runner.source import Task

NOTES = "finished"


class Notes:
    outdates: Collection[str] | None = None

    def __init__(self, folder: OutputFolder) -> None:
        self._folder = folder

    def finished(self, task: Task, recipe: str) -> Record | None:
        try:
            stored, sizes, fields = json.loads(self._note(task).read_text())
            record = Record(**fields | {"profile": {}, "startup": {}})
        except (OSError, ValueError, TypeError):
            return None
        whole = sizes == list(self._folder.sizes(record.files).values())
        return record if whole and stored == recipe else None

    def commit(self, task: Task, done: Done, recipe: str) -> None:
        assert done.stage is not None
        self._note(task).unlink(missing_ok=True)
        done.record.files = self._folder.move_in(done.stage)
        sizes = list(self._folder.sizes(done.record.files).values())
        self._note(task).parent.mkdir(exist_ok=True)
        with atomic(self._note(task)) as draft:
            draft.write_text(json.dumps([recipe, sizes, asdict(done.record)]))

    def retract(self, task: Task) -> None:
        """An earlier run's results must not pass for those of an input that has now failed."""
        with suppress(OSError, ValueError, LookupError):
            _, sizes, fields = json.loads(self._note(task).read_text())
            self._note(task).unlink()
            found = self._folder.sizes(fields["files"])
            own = zip(fields["files"], sizes, strict=True)
            self._folder.remove(name for name, size in own if found.get(name) == size)

    def _note(self, task: Task) -> Path:
        return self._folder.own / NOTES / f"{task.input.name}.json"
