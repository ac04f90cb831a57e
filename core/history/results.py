"""Notes in the catalogue which inputs are finished, and what was found in them."""

import warnings
from collections.abc import Collection
from dataclasses import replace

from tectum.graph.kinds import Kind
from tectum.history.entry import Entry, Made
from tectum.history.filing import Filing
from tectum.history.released import remove_released
from tectum.runner.feeding import timing_of
from tectum.runner.folder import MANIFEST
from tectum.runner.job import Done, Job
from tectum.runner.record import Record
from tectum.runner.source import Task
from tectum.runner.views import View
from tectum.values.kinds import EVENTS, VISITS

#: The last seconds of a file that was still growing may be damaged, and are observed again.
UNSURE_END = 2.0
#: Seconds before that at which the nodes start, so that their background is as it would be.
LEAD_IN = 130.0


class CataloguedResults:
    """For inputs that are scenes of their own, and for those that a job only observes."""

    #: The others still tell the history as it was, until the run ends and writes them anew.
    outdates: Collection[str] | None = (MANIFEST,)

    def __init__(self, filing: Filing, job: Job) -> None:
        self._filing = filing
        self._catalogue = filing.catalogue
        self._job = job

    def finished(self, task: Task, recipe: str) -> Record | None:
        entry = self._filing.entries.get(task.input.name)
        if entry is None or entry.observed.recipe != recipe or not self.is_whole(entry):
            return None
        return replace(entry.record)

    def is_whole(self, entry: Entry) -> bool:
        return self._filing.is_whole(entry.observed) and self.has_observations(entry)

    def has_observations(self, entry: Entry) -> bool:
        """Files that have not changed since they were last checked are taken to be whole."""
        stamps = self._stamps(entry)
        if stamps != entry.stamps:
            if not all(self._job.store.is_whole(stretch.file) for stretch in entry.stretches):
                return False
            entry.stamps = stamps
            with self._catalogue.transaction():
                self._catalogue.save(entry)
        return True

    def commit(self, task: Task, done: Done, recipe: str) -> None:
        assert done.stage is not None
        record = done.record
        earlier = self._filing.entries.get(task.input.name)
        kinds = self._job.graph.output_kinds()
        if task.known and earlier and EVENTS in kinds:
            kinds.remove(EVENTS)
            self._keep_events(earlier, done)
        if earlier and VISITS not in kinds:
            record.visits = earlier.record.visits
        if earlier and task.since:
            _count_from_start(record, earlier.record)
        overlaps = bool(earlier and earlier.record.since < record.end)
        overlaps &= bool(earlier and record.since < earlier.record.end)
        resumed_at = earlier.record.end - UNSURE_END if earlier else 0.0
        is_unchanged = bool(earlier and earlier.identity.content == task.content)
        if earlier and is_unchanged:
            self._warn_of_loss(earlier, record, kinds)
        visits, made = self._filing.move_in(done.stage, record)
        record.files = list(made.sizes)
        entry = self._filing.entry_for(task, record)
        entry.fps = self._job.fps
        entry.graph = self._job.graph.name
        entry.observed = Made(recipe, made.sizes)
        entry.judged = Made("", entry.judged.sizes if self._job.observes else {})
        key = task.key(self._job.graph)
        entry.keys = [*(old for old in entry.keys if old != key and overlaps), key]
        view = done.view
        if done.stretch and task.since:
            *whole, cut = entry.stretches
            entry.stretches = [*whole, cut._replace(end=resumed_at)]
            entry.stretches.append(done.stretch._replace(start=resumed_at))
            old = View.from_bytes(self._catalogue.view(entry))
            view = replace(old, last=View.from_bytes(view).last).to_bytes()
        elif done.stretch or not is_unchanged:  # another graph leaves them for a later scan
            entry.stretches = [done.stretch] if done.stretch else []
        entry.stamps = self._stamps(entry)
        with self._catalogue.transaction():
            replaced = self._replace_predecessors(entry, view)
            self._catalogue.save(entry)
            if view:
                self._catalogue.save_view(entry, view)
            unused = self._filing.save_findings(entry, record, visits, kinds)
            if EVENTS in kinds:
                unused |= remove_released(self._catalogue, entry, is_learned=task.known)
        self._filing.folder.remove(unused | replaced)

    def retract(self, task: Task) -> None:
        """What was found in footage stands, though the footage is away or has been spoiled."""

    def resume_from(self, task: Task, recipe_before: str) -> float:
        """The time from which a file that has grown must be played."""
        entry = self._filing.entries[task.input.name]
        graph = self._job.graph
        timing = timing_of(graph)
        is_plain = not (graph.outputs or timing.start or timing.end)
        if is_plain and entry.observed.recipe == recipe_before and self.is_whole(entry):
            return max(0.0, entry.record.end - UNSURE_END - LEAD_IN)
        return 0.0

    def _replace_predecessors(self, entry: Entry, view: bytes) -> set[str]:
        """A recorder may write a file anew when it closes it. Gives the files of what has gone."""
        files: set[str] = set()
        for old in self._filing.predecessors(entry) if entry.dated and view else ():
            same_time = old.start == entry.start and old.record.end <= entry.record.end + UNSURE_END
            old_view = self._catalogue.view(old)
            if (
                same_time
                and old_view
                and View.from_bytes(view).opens_like(View.from_bytes(old_view))
            ):
                files |= {*old.record.files, *self._catalogue.pictures(old)}
                entry.keys = [*old.keys, *entry.keys]
                entry.camera = entry.camera or old.camera
                self._catalogue.remove(old)
        return files

    def _warn_of_loss(self, earlier: Entry, record: Record, kinds: Collection[Kind]) -> None:
        """Each warning is given once, however many inputs it fits."""
        before = earlier.record
        if record.since > before.since + UNSURE_END or record.end < before.end - UNSURE_END:
            warnings.warn(
                "this stretch replaces a scan of more of the same files: scan them again without "
                "image.start and image.end to list the rest",
                stacklevel=1,
            )
        name = self._job.graph.name
        if (EVENTS in kinds or self._job.observes) and earlier.graph != name:
            warnings.warn(
                f"the results of {name} replace those of {earlier.graph} for the same files: "
                "give each graph an -o of its own to keep both",
                stacklevel=1,
            )

    def _stamps(self, entry: Entry) -> list[list[int]]:
        files = (self._job.store.root / stretch.file for stretch in entry.stretches)
        found = (file.stat() for file in files if file.is_file())
        return [[stat.st_size, stat.st_mtime_ns] for stat in found]

    def _keep_events(self, earlier: Entry, done: Done) -> None:
        """To a memory that has learned an input as it came, nothing in that input is new."""
        assert done.stage is not None
        graph = self._job.graph
        for name in (n for n, wire in graph.outputs.items() if graph.kind(wire) == EVENTS):
            for file in (done.stage / name).iterdir():
                if (old := self._filing.folder.root / name / file.name).is_file():
                    file.write_bytes(old.read_bytes())
        warnings.warn(
            "the events of inputs that the memory has learned stay as they were: scan them "
            "without --memory to apply other settings",
            stacklevel=1,
        )


def _count_from_start(record: Record, earlier: Record) -> None:
    record.frames += round((record.since - earlier.since) * earlier.frames / earlier.seconds)
    record.seconds = round(record.end - earlier.since, 6)
    record.since = earlier.since
