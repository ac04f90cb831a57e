"""Finds each input's entry in the catalogue, and files its results there."""

import shutil
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from tectum.graph.kinds import Kind
from tectum.history.catalogue import Catalogue
from tectum.history.entry import Entry, Made
from tectum.history.identity import Identity, begins_with, identify, resembles
from tectum.media.inputs import Input
from tectum.media.ledger import REPORT_FOLDER
from tectum.runner.findings import logged_visits, visit_log
from tectum.runner.folder import OutputFolder
from tectum.runner.record import Record
from tectum.runner.scene import checksum
from tectum.runner.source import Task
from tectum.values.kinds import EVENTS, VISITS

HASHING_THREADS = 4


class Filing:
    def __init__(self, catalogue: Catalogue, folder: OutputFolder) -> None:
        self.catalogue = catalogue
        self.folder = folder
        # All by the name of an input of this run.
        self.identities: dict[str, Identity] = {}
        #: Its entry, which may still be that of the file as it was before it grew.
        self.entries: dict[str, Entry] = {}
        #: The name of an earlier input with the same content.
        self.copies: dict[str, str] = {}
        #: Those that only have more bytes at their end than their entry has.
        self.extended: set[str] = set()

    def match(self, tasks: Sequence[Task]) -> None:
        """Find the inputs' entries, and bring the paths and names of those up to date."""
        items = {task.input.name: task.input for task in tasks}
        self._identify([task.input for task in tasks if task.on_disk])
        known = {entry.identity.content: entry for entry in self.catalogue.entries.values()}
        firsts: dict[str, str] = {}
        for name, identity in self.identities.items():
            if firsts.setdefault(identity.content, name) != name:
                self.copies[name] = firsts[identity.content]
            elif identity.content in known:
                self.entries[name] = known.pop(identity.content)
        self._match_grown([items[n] for n in firsts.values() if n not in self.entries], known)
        with self.catalogue.transaction():
            self._rename(items)
            for name, entry in self.entries.items():
                self._update_place(entry, items[name])

    def entry_for(self, task: Task, record: Record) -> Entry:
        """The input's entry, with this record. It is not saved yet."""
        item = task.input
        identity = self.identities.get(item.name) or Identity(f"read once: {checksum(item.name)}")
        same = (e for e in self.catalogue.entries.values() if e.identity == identity)
        entry = self.entries.get(item.name) or (None if task.content else next(same, None))
        if entry is None:
            entry = Entry(record, identity, item.path)
        else:
            record.camera = entry.record.camera
            record.started = record.started or entry.record.started
        entry.record = replace(record, events=[])
        entry.identity = identity
        entry.interval = item.interval
        _set_place(entry, item)
        self.entries[item.name] = entry
        return entry

    def move_in(self, stage: Path, record: Record) -> tuple[list[dict[str, object]], Made]:
        """Move an input's files into the output folder. Gives its visits, and the files' sizes."""
        root = self.folder.root if record.live else stage
        visits = logged_visits(record, root)
        visit_log(record, root).unlink(missing_ok=True)
        names = self.folder.move_in(stage)
        # One picture shows whether the report's files are still there.
        pictures = [name for name in names if name.startswith(f"{REPORT_FOLDER}/")]
        outputs = [name for name in names if name not in pictures]
        return visits, Made("", self.folder.sizes(outputs + pictures[:1]))

    def save_findings(
        self, entry: Entry, record: Record, visits: list[dict[str, object]], kinds: Collection[Kind]
    ) -> set[str]:
        """Replace its findings of these kinds. Gives the pictures that none refers to now."""
        before = self.catalogue.pictures(entry)
        if EVENTS in kinds:
            self.catalogue.replace_events(entry, record.events)
        if VISITS in kinds:
            self.catalogue.replace_visits(entry, visits)
        return before - self.catalogue.pictures(entry)

    def is_whole(self, made: Made) -> bool:
        return self.folder.sizes(made.sizes) == made.sizes

    def copy_outputs(self, original: Entry, item: Input) -> Record:
        """The record of an input that is a copy of another. It gets the same output files."""
        stage = Path(tempfile.mkdtemp(dir=self.folder.staging))
        self._stage_outputs(original, item.name, stage)
        record = replace(original.record, path=str(item), name=item.name, visits=0, resumed=True)
        return replace(record, copy_of=original.record.path, files=self.folder.move_in(stage))

    def _identify(self, items: list[Input]) -> None:
        stamps = {item.name: checksum(item.stamp()) for item in items}
        found = {i.name: self.catalogue.identity_at(i.path, stamps[i.name]) for i in items}
        unknown = [item for item in items if found[item.name] is None]
        pool = ThreadPoolExecutor(HASHING_THREADS)
        try:
            for item, identity in zip(unknown, pool.map(_identity_of, unknown), strict=True):
                found[item.name] = identity
                if identity:
                    self.catalogue.save_path(item.path, stamps[item.name], identity)
        finally:
            pool.shutdown(cancel_futures=True)
            self.catalogue.transaction().commit()
        self.identities = {name: identity for name, identity in found.items() if identity}

    def _match_grown(self, items: list[Input], unclaimed: dict[str, Entry]) -> None:
        near: dict[object, list[Entry]] = defaultdict(list)
        for entry in (entry for entry in unclaimed.values() if entry.identity.size):
            near[entry.path].append(entry)
            near[entry.identity.head].append(entry)
        for item in items:
            for entry in (*near[item.path], *near[self.identities[item.name].head]):
                if entry.identity.content not in unclaimed:
                    continue
                if begins_with(item, entry.identity):
                    self.extended.add(item.name)
                elif not _is_rewritten(item, entry):
                    continue
                self.entries[item.name] = unclaimed.pop(entry.identity.content)
                break

    def _rename(self, items: dict[str, Input]) -> None:
        """Output files go by the name of their input. An entry that is in the way gets another."""
        names = {entry: name for name, entry in self.entries.items()}
        claimed = {name.casefold() for name in self.identities}
        others = [entry for entry in self.catalogue.entries.values() if entry not in names]
        taken = {name.casefold() for name in (*items, *(entry.record.name for entry in others))}
        for entry in (entry for entry in others if entry.record.name.casefold() in claimed):
            stem = f"{entry.path.parent.name}_{entry.record.name}"[-100:]
            options = (f"{stem}_{number}" if number else stem for number in count())
            names[entry] = next(name for name in options if name.casefold() not in taken)
            taken.add(names[entry].casefold())
        changed = {entry: name for entry, name in names.items() if name != entry.record.name}
        stage = Path(tempfile.mkdtemp(dir=self.folder.staging))
        stale: set[str] = set()
        for entry, name in changed.items():
            renamed = self._stage_outputs(entry, name, stage)
            # A copy that was scanned by its own name keeps the outputs of that name.
            item = items.get(name)
            if item is None or item.path == entry.path or not entry.path.exists():
                stale.update(renamed)
            entry.observed, entry.judged = (
                Made(recipe, {renamed.get(file, file): size for file, size in sizes.items()})
                for recipe, sizes in (entry.observed, entry.judged)
            )
            entry.record.files = [renamed.get(file, file) for file in entry.record.files]
            entry.record.name = name
        self.folder.remove(stale.difference(self.folder.move_in(stage)))
        for entry in changed:
            self.catalogue.save(entry)

    def _stage_outputs(self, entry: Entry, name: str, stage: Path) -> dict[str, str]:
        """Copy its output files under another name. Gives the new path of each."""
        renamed = {}
        for file in (*entry.observed.sizes, *entry.judged.sizes):
            output, _, base = file.partition("/")
            if output != REPORT_FOLDER:
                renamed[file] = f"{output}/{name}{base.removeprefix(entry.record.name)}"
                (stage / output).mkdir(exist_ok=True)
                with suppress(FileNotFoundError):
                    shutil.copyfile(self.folder.root / file, stage / renamed[file])
        return renamed

    def _update_place(self, entry: Entry, item: Input) -> None:
        before = entry.path, entry.record.path, entry.record.started
        _set_place(entry, item)
        if (entry.path, entry.record.path, entry.record.started) != before:
            self.catalogue.save(entry)


def warn_of_doubts(items: Iterable[Input]) -> None:
    if doubtful := [item for item in items if item.named.doubt]:
        more = f" So it is with {len(doubtful) - 1} more." if len(doubtful) > 1 else ""
        warnings.warn(f"{doubtful[0]}: {doubtful[0].named.doubt}{more}", stacklevel=1)


def _set_place(entry: Entry, item: Input) -> None:
    entry.path = item.path
    entry.record.path = str(item)
    entry.place = str(item.named.folder)
    entry.label = item.named.name
    entry.dated = item.named.start is not None
    if item.named.start:
        entry.record.started = item.named.start.isoformat()


def _identity_of(item: Input) -> Identity | None:
    """None if it is empty or cannot be read. Opening it will say which."""
    with suppress(OSError):
        return identify(item) if item.bytes else None
    return None


def _is_rewritten(item: Input, entry: Entry) -> bool:
    """Whether it is the same recording in the same place, whose earlier bytes have changed too."""
    return item.path == entry.path and (entry.dated or resembles(item, entry.identity))
