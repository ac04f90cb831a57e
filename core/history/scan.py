"""A run into the catalogue: observe each file, sort the files into cameras, and judge each."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from tectum.errors import InputError
from tectum.graph.flat import FlatGraph
from tectum.graph.memory import Memory
from tectum.history.cameras import Cameras, warn_of_overlap
from tectum.history.catalogue import Catalogue
from tectum.history.checkpoints import Checkpoints
from tectum.history.division import Division, Indivisible, divide
from tectum.history.entry import Entry, Made
from tectum.history.filing import Filing, warn_of_doubts
from tectum.history.judging import CameraJob, Judged
from tectum.history.released import is_released, remove_released, take_over
from tectum.history.results import CataloguedResults
from tectum.history.schedule import Schedule
from tectum.history.timeline import lay_out
from tectum.runner.batch import Batch, Watcher, crashed
from tectum.runner.findings import is_clip
from tectum.runner.fingerprints import layout_of
from tectum.runner.folder import MANIFEST, OutputFolder
from tectum.runner.job import Job, failed
from tectum.runner.provenance import recipe
from tectum.runner.record import Record
from tectum.runner.scene import State, checksum
from tectum.runner.source import Task
from tectum.runner.views import View
from tectum.runner.workers import core_count, spread
from tectum.values.kinds import CAVEATS, EVENTS, IMAGE, OCCURRENCES, ORIGIN, VISITS

#: Starting a process takes about a second, which judging fewer frames than this does not win back.
WORTH_FRAMES = 30_000


def has_history(graph: FlatGraph) -> bool:
    """Whether a graph's results go into the catalogue."""
    try:
        return not graph.output_kinds().isdisjoint(OCCURRENCES) or divide(graph) is not None
    except Indivisible:
        return False


@dataclass
class Scan:
    job: Job
    folder: OutputFolder
    catalogue: Catalogue
    watcher: Watcher
    #: The name of the camera that all the inputs are from.
    camera: str | None = None
    apart: bool = False
    #: Why the values of the whole run could not be made.
    fault: InputError | None = field(default=None, init=False)
    #: By input name.
    _records: dict[str, Record] = field(default_factory=dict, init=False)

    def work(self, tasks: list[Task], workers: int | None, cluster: str | None) -> list[Record]:
        self.workers = workers
        self.cluster = cluster
        take_over(self.catalogue, self.folder)
        warn_of_doubts(task.input for task in tasks)
        filing = self._filing = Filing(self.catalogue, self.folder)
        tasks = filing.match(tasks)
        repeats = filing.copies.keys() | filing.parts.keys()
        distinct = [self._known(task) for task in tasks if task.input.name not in repeats]
        footage = [task for task in distinct if task.content and not task.input.is_picture]
        division = self._division(len(footage))
        if division:
            self._observe(division.observing, footage)
            self._judge(division, footage, self._sort(self._admitted(footage)))
        if others := [task for task in distinct if task.input.name not in self._records]:
            self._work(self.job, others)
            self._sort(others)
        return [self._record_of(task) for task in tasks]

    def _known(self, task: Task) -> Task:
        identity = self._filing.identities.get(task.input.name)
        entry = self._filing.entries.get(task.input.name)
        is_unchanged = entry and identity and entry.identity.content == identity.content
        view = self.catalogue.view(entry) if entry and is_unchanged else b""
        return task._replace(content=identity.content if identity else "", view=view)

    def _division(self, count: int) -> Division | None:
        try:
            return divide(self.job.graph)
        except Indivisible as reason:
            if count > 1 and not (self.apart or self.job.scene):
                logging.getLogger("tectum").warning(f"Each input is judged alone, since {reason}.")
            return None

    def _work(self, job: Job, tasks: list[Task]) -> None:
        results = CataloguedResults(self._filing, job)
        batch = Batch(job, self.folder, results, self.watcher)
        for place, task in enumerate(tasks):
            if job.observes and task.input.name in self._filing.extended:
                before = task._replace(
                    content=self._filing.entries[task.input.name].identity.content
                )
                tasks[place] = task._replace(
                    since=results.resume_from(task, batch.recipe_of(before))
                )
        for record in batch.work(tasks, self.workers, self.cluster):
            self._records[record.name] = record
        self.fault = batch.fault

    def _observe(self, graph: FlatGraph, tasks: list[Task]) -> None:
        job = replace(self.job, graph=graph, scene=None, observes=True)
        job.prepare(task.input for task in tasks)
        has_figures = any(graph.kind(w) != CAVEATS for w in graph.report.values())
        shows = has_figures or bool(graph.outputs)
        self._work(job, [task._replace(shown=task.shown and shows) for task in tasks])

    def _entries(self, tasks: Sequence[Task]) -> list[Entry]:
        """Of those that have not failed."""
        names = (task.input.name for task in tasks)
        return [self._filing.entries[n] for n in names if self._records[n].status != "failed"]

    def _admitted(self, tasks: Sequence[Task]) -> Sequence[Task]:
        """Fail the inputs that are not of the memory's camera."""
        scene = self.job.scene
        if scene is None:
            return tasks
        scene.borrow()
        images = [
            f for f in self.job.session.plan.feeds(self.job.session.plan.steps) if f.kind == IMAGE
        ]
        for task in tasks:
            for entry in self._entries([task]):
                try:
                    for feed in images:
                        scene.grid(
                            feed.name, feed.options, (entry.record.width, entry.record.height)
                        )
                    scene.admit(View.from_bytes(self.catalogue.view(entry)))
                except InputError as error:
                    self.watcher.fail(failed(self._records[task.input.name], error))
                    if entry.camera is None:
                        with self.catalogue.transaction():
                            self.catalogue.remove(entry)
        return tasks

    def _sort(self, tasks: Sequence[Task]) -> list[list[Entry]]:
        """Gives the files of each camera that has gained or lost one, or has one of these."""
        entries = self._entries(tasks)
        # An interrupted run may have left files without a camera.
        given = set(entries)
        strays = [
            e
            for e in self.catalogue.entries.values()
            if not (e.camera or e in given or is_released(e))
        ]
        touched = {entry.camera for entry in entries}
        with self.catalogue.transaction():
            cameras = Cameras(self.catalogue)
            if self.camera is not None and entries:
                cameras.name(entries, self.camera)
            elif self.apart:
                cameras.part(entries)
            else:
                cameras.sort(entries, together=self.job.scene is not None)
            cameras.sort(strays)
            cameras.reunite([entry for entry in entries if entry in self._filing.moved])
            members = cameras.settle()
        touched |= {entry.camera for entry in (*entries, *strays)}
        return [files for number, files in members.items() if number in touched]

    def _judge(self, division: Division, tasks: Sequence[Task], cameras: list[list[Entry]]) -> None:
        job = CameraJob(division.judging, self.job.staging, self.job.store.root, self.job.profile)
        given = {e: task for task in tasks for e in self._entries([task])}
        schedules = {}
        for files in cameras:
            if usable := self._usable(files, division):
                schedules[f"camera {files[0].camera}"] = self._schedule(usable, division, given)
        work = [
            task
            for schedule in schedules.values()
            if (task := schedule.task(schedule.days[0][0].entry.record.camera, self._is_judged))
        ]
        frames = sum(p.record.frames for task in work for day in task.days for p in day.parts)
        workers = self.workers or (core_count() if frames >= WORTH_FRAMES else 1)
        self.watcher.start([task.input for task in work])
        for task, judged in spread(job, work, self.watcher.advance, workers, self.cluster):
            schedule = schedules[task.input.name]
            judged = judged or Judged([], crashed(task))
            self._commit(schedule, judged, job.graph, given)
            if judged.failure:
                del schedules[task.input.name]
        for schedule in schedules.values():
            self._teach(schedule)
            schedule.checkpoints.keep_only(schedule.kept)

    def _usable(self, files: list[Entry], division: Division) -> list[Entry]:
        """Those with observations that this graph can read. The others keep their results."""
        plan = self.job.session.plan
        taps = {name: plan.tap(wire) for name, wire in division.observing.keep.items()}
        layouts = {name: layout_of(tap) for name, tap in taps.items() if tap in plan.kept}
        results = CataloguedResults(self._filing, self.job)
        return [
            entry
            for entry in files
            if entry.stretches
            and results.has_observations(entry)
            and all(
                name in stretch.columns and stretch.columns[name][1] == layout
                for stretch in entry.stretches
                for name, layout in layouts.items()
            )
        ]

    def _schedule(
        self, files: list[Entry], division: Division, given: dict[Entry, Task]
    ) -> Schedule:
        days = lay_out(files, self.catalogue.view)
        warn_of_overlap(files, given)
        checkpoints = Checkpoints(self.folder.own / "checkpoints" / str(files[0].camera))
        judging = checksum(recipe(division.judging))
        is_named = division.judging.takes(ORIGIN)
        schedule = partial(Schedule, days, judging, checkpoints, is_named=is_named)
        scene = self.job.scene
        if scene is None or given.keys().isdisjoint(files):
            return schedule()
        keys = {entry: set(entry.keys) for entry in files}
        for entry in keys.keys() & given.keys():
            keys[entry] |= given[entry].aliases(self.job.graph)
        base, learned = checkpoints.base_of(scene, set().union(*keys.values()))
        known = {entry for entry in files if not learned.isdisjoint(keys[entry])}
        return schedule(base, known, scene.frozen, not scene.frozen)

    def _is_judged(self, entry: Entry, wanted: str) -> bool:
        return entry.judged.recipe == wanted and self._filing.is_whole(entry.judged)

    def _commit(
        self, schedule: Schedule, judged: Judged, graph: FlatGraph, given: dict[Entry, Task]
    ) -> None:
        records = [self._records[given[e].input.name] for e in schedule.recipes if e in given]
        if judged.failure:
            for record in records:
                record.status = "failed"
                record.message = judged.failure.message
            self.watcher.fail(judged.failure)
            return
        for record in records[:1]:
            record.profile |= {n: s + record.profile.get(n, 0) for n, s in judged.profile.items()}
            record.startup = dict(judged.startup) | record.startup
        self.folder.retract_summaries([MANIFEST])
        entries = {entry.identity.content: entry for entry in schedule.recipes}
        kinds = graph.output_kinds()
        unused: set[str] = set()
        with self.catalogue.transaction():
            for record, stage in judged.files:
                entry = entries[record.content]
                visits, made = self._filing.move_in(stage, record)
                entry.judged = Made(schedule.recipes[entry], made.sizes)
                entry.record.files = [*entry.observed.sizes, *made.sizes]
                entry.record.visits = record.visits if VISITS in kinds else entry.record.visits
                entry.record.page["judged"] = record.page["series"]
                self.catalogue.save(entry)
                gone = self._filing.save_findings(entry, record, visits, kinds)
                # A clip of footage that is away cannot be cut again, and may be all that is left.
                unused |= {name for name in gone if entry in given or not is_clip(name)}
                if EVENTS in kinds:
                    unused |= remove_released(
                        self.catalogue, entry, is_learned=entry in schedule.known
                    )
                if entry in given:
                    self._records[record.name].resumed = False
        self.folder.remove(unused)

    def _teach(self, schedule: Schedule) -> None:
        """Bring the memory file up to date. The catalogue has the results already."""
        scene = self.job.scene
        taught = schedule.base, schedule.states[-1]
        if scene is None or not schedule.is_taught or scene.taught == taught:
            return
        base, end = (schedule.checkpoints.find(name) for name in taught)
        assert base is not None and end is not None
        memories = {node: end.memories.get(node, Memory()) for node in scene.state().memories}
        keys = {entry.keys[-1] for entry in schedule.recipes if entry not in schedule.known}
        scene.restate(State(memories, base.learned | keys), taught)
        scene.save()

    def _record_of(self, task: Task) -> Record:
        name = task.input.name
        original = self._filing.copies.get(name, name)
        if whole := self._filing.parts.get(original):
            return self._filing.copy_outputs(whole, task.input)
        record = self._records[original]
        if record.status == "failed":
            return replace(record, path=str(task.input), name=name)
        entry = self._filing.entries[original]
        if original != name:
            return self._filing.copy_outputs(entry, task.input)
        return replace(
            entry.record,
            events=self.catalogue.events_of(entry),
            resumed=record.resumed,
            profile=record.profile,
            startup=record.startup,
        )
