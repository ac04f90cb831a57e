"""Logs every visit, with its crop, as an input plays."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tectum.graph.nodes import Rhythm
from tectum.media.writers import append_to_list, write_list
from tectum.runner.findings import log_visit
from tectum.runner.following import LIVE, Playing
from tectum.runner.session import Moment
from tectum.values.kinds import VISITS
from tectum.values.temporal import Visit


class VisitLog:
    """Writes each visit as soon as it is known, and holds none."""

    def __init__(self, playing: Playing) -> None:
        self._playing = playing
        session = playing.session
        names = playing.outputs(VISITS)
        self._final = [n for n in names if session.rhythm(session.graph.outputs[n]) > Rhythm.FRAME]
        #: By output: the name of the value that gives its visits at every frame.
        self._closing = {name: name for name in names if name not in self._final}
        #: By output: its file, if the input is live. Otherwise that is left to the writer.
        self._files: dict[str, Path] = {}
        if playing.footage.live:
            self._closing = {name: LIVE + name for name in names}
            self._files = {n: playing.folder / n / f"{playing.record.name}.json" for n in names}
        for file in self._files.values():
            file.parent.mkdir(exist_ok=True)
            write_list(file, [])

    def add(self, moment: Moment) -> None:
        for name, source in self._closing.items():
            for visit in moment.values.get(source, ()):
                self._save(name, visit)

    def finish(self, values: Mapping[str, Any]) -> None:
        for name in self._final:
            for visit in values.get(name, ()):
                self._save(name, visit)

    def close(self) -> None:
        """No file is held open."""

    def _save(self, name: str, visit: Visit) -> None:
        playing = self._playing
        data = log_visit(visit, name, playing.record, playing.footage.size, playing.folder)
        if name in self._files:
            append_to_list(self._files[name], data)
