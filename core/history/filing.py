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
from tectum.history.identity import (
    Identity,
    begins_with,
    ends_in,
    identify,
    may_be_start_of,
    resembles,
    some_of,
)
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
        #: The name of another input with the same content.
        self.copies: dict[str, str] = {}
        #: For an input that is only a part of some footage: the entry that has it all.
        self.parts: dict[str, Entry] = {}
        #: Those that only have more bytes at their end than their entry has.
        self.extended: set[str] = set()
        #: The entries whose path, or what it says of their camera, has changed.
        self.moved: set[Entry] = set()

    def match(self, tasks: Sequence[Task]) -> list[Task]:
        """Find the inputs' entries, and bring the paths and names of those up to date.

        Gives the tasks, in which a sequence has lost the pictures that an earlier entry has.
        """
        self._at: dict[object, list[Entry]] = defaultdict(list)
        for entry in (entry for entry in self.catalogue.entries.values() if entry.identity.size):
            self._at[entry.path].append(entry)
            self._at[entry.identity.head].append(entry)
        tasks = [task._replace(input=self._unlisted(task.input)) for task in tasks]
        items = {t.input.name: t.input for t in tasks if t.input.name not in self.parts}
        self._identify([t.input for t in tasks if t.on_disk and t.input.name in items])
        known = {entry.identity.content: entry for entry in self.catalogue.entries.values()}

        def has_moved(name: str) -> bool:
            entry = known.get(self.identities[name].content)
            return entry is None or entry.path != items[name].path

        firsts: dict[str, str] = {}
        for name in sorted(self.identities, key=has_moved):
            content = self.identities[name].content
            if firsts.setdefault(content, name) != name:
                self.copies[name] = firsts[content]
            elif content in known:
                self.entries[name] = known.pop(content)
        new = [items[name] for name in firsts.values() if name not in self.entries]
        self._match_grown(new, known)
        self._match_parts([item for item in new if item.name not in self.entries], items)
        with self.catalogue.transaction():
            self._rename(items)
            for name, entry in self.entries.items():
                self._update_place(entry, items[name])
        return tasks

    def predecessors(self, entry: Entry) -> list[Entry]:
        """Other entries that were at its path, and are still listed."""
        others = (one for one in self._at.get(entry.path, ()) if one.path == entry.path)
        return [one for one in others if one is not entry and one.id in self.catalogue.entries]

    def entry_for(self, task: Task, record: Record) -> Entry:
        """The input's entry, with this record. It is not saved yet."""
        item = task.input
        identity = self.identities.get(item.name) or Identity(f"read once: {checksum(item.name)}")
        same = (
            e for e in self.catalogue.entries.values() if e.identity.content == identity.content
        )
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

    def _unlisted(self, item: Input) -> Input:
        """A folder of snapshots may lose old pictures. Its new ones then make a new entry."""
        if not item.pictures or item.is_picture:
            return item
        ends = {entry: ends_in(item, entry.identity) for entry in self._at.get(item.path, ())}
        found = {entry: (last, first) for entry, (first, last) in ends.items() if last is not None}
        if not found:
            return item
        latest = max(found, key=lambda entry: found[entry][0])
        last, first = found[latest]
        if first is None and last + 1 == len(item.pictures):
            self.parts[item.name] = latest
            return item
        start = last + 1 if first is None else first
        return some_of(item, start) if start else item

    def _match_grown(self, items: list[Input], unclaimed: dict[str, Entry]) -> None:
        for item in items:
            own = self.identities[item.name]
            for entry in (*self._at.get(item.path, ()), *self._at.get(own.head, ())):
                if entry.identity.content not in unclaimed:
                    continue
                if item.pictures:
                    is_same = not item.is_picture and own.head == entry.identity.head
                    is_same &= item.path == entry.path or None not in ends_in(item, entry.identity)
                elif is_same := begins_with(item.path, entry.identity):
                    self.extended.add(item.name)
                else:
                    is_same = item.path == entry.path and resembles(item.path, entry.identity)
                if is_same:
                    self.entries[item.name] = unclaimed.pop(entry.identity.content)
                    break

    def _match_parts(self, new: list[Input], items: dict[str, Input]) -> None:
        """A copy that was broken off, or a file that has lost its end, adds nothing."""
        by_name: dict[tuple[str, str], list[str]] = defaultdict(list)
        for name, identity in self.identities.items():
            by_name[identity.head, items[name].path.name].append(name)
        for item in (item for item in new if not item.pictures):
            own = self.identities[item.name]
            whole = next((e for e in self._at.get(own.head, ()) if _is_cut(item, own, e)), None)
            longer = (
                name
                for name in sorted(by_name[own.head, item.path.name], key=self._longest_first)
                if may_be_start_of(own, self.identities[name])
                and begins_with(items[name].path, own)
            )
            if other := next(longer, None):
                self.copies[item.name] = self.copies.get(other, other)
            elif whole:
                self.parts[item.name] = whole
        for name in self.parts:
            self.identities.pop(name, None)

    def _longest_first(self, name: str) -> int:
        return -self.identities[name].size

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
        series = entry.place, entry.label
        _set_place(entry, item)
        if (entry.place, entry.label) != series:
            self.moved.add(entry)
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


def _is_cut(item: Input, own: Identity, entry: Entry) -> bool:
    if not may_be_start_of(own, entry.identity):
        return False
    return item.path == entry.path or begins_with(entry.path, own)
