"""Works out which files are one camera, from their place, name, size and view."""

import warnings
from bisect import bisect, insort
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from tectum.history.catalogue import CameraRow, Catalogue, ChosenBy
from tectum.history.entry import Entry
from tectum.history.timeline import JOIN_SLACK
from tectum.runner.scene import same_aspect
from tectum.runner.views import View

#: The share of the shorter of two files that may lie within the other, as a pre-roll does.
MOST_OVERLAP = 0.5
#: Names that a recorder gives to the files of every camera.
GENERIC = {"", "cam", "camera", "capture", "clip", "file", "footage", "input", "out", "output"}
GENERIC |= {"part", "rec", "record", "recording", "seg", "segment", "stream", "vid", "video"}


@dataclass(eq=False)
class _Camera:
    id: int
    chosen_by: ChosenBy
    members: list[Entry] = field(default_factory=list)
    views: list[View] = field(default_factory=list)
    #: The place and label of its files, and whether their paths state a time.
    series: set[tuple[str, str, bool]] = field(default_factory=set)
    #: The start and end of those that do, in order.
    spans: list[tuple[float, float]] = field(default_factory=list)

    def add(self, entry: Entry) -> None:
        self.members.append(entry)
        self.series.add((entry.place, entry.label, entry.dated))
        if entry.dated:
            insort(self.spans, _span(entry))

    def fit(self, entry: Entry, view: View) -> float | None:
        """How well a file fits this camera, or None if it is another's."""
        known, own = self.members[0].record, entry.record
        if not same_aspect((known.width, known.height), (own.width, own.height)):
            return None
        overlap, adjoins = self._timing(entry)
        if overlap > MOST_OVERLAP:
            return None
        if (entry.place, entry.label, entry.dated) in self.series:
            all_bare = view.bare and all(other.bare for other in self.views)
            trusted = entry.dated and (adjoins or not view.contradicts(self.views))
            if trusted or all_bare:
                return 1 + max(map(view.correlation, self.views), default=0)
        if self._is_related(entry) and view.agrees_with(self.views):
            return max(map(view.correlation, self.views))
        return None

    def has_time_for(self, other: "_Camera") -> bool:
        return all(self._timing(entry)[0] <= MOST_OVERLAP for entry in other.members)

    def _timing(self, entry: Entry) -> tuple[float, bool]:
        """The largest share by which it overlaps a file, and whether it begins as one ends."""
        if not entry.dated:
            return 0.0, False
        start, end = _span(entry)
        place = bisect(self.spans, (start, end))
        beside = self.spans[max(0, place - 1) : place + 1]
        shares = (_overlap((start, end), span) for span in beside)
        return max(shares, default=0), any(abs(start - b) <= JOIN_SLACK for _, b in beside)

    def _is_related(self, entry: Entry) -> bool:
        """Whether its path allows that it is this camera's. A recorder's names are believed."""
        for place, label, dated in self.series:
            both_dated = dated and entry.dated
            if both_dated and label and entry.label and label != entry.label:
                continue
            named_alike = both_dated and label == entry.label and not _is_generic(label)
            if named_alike or Path(place).name == Path(entry.place).name:
                return True
        return False


class Cameras:
    """A file stays with the camera that it was first given to, unless the user says otherwise."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._cameras = {n: _Camera(n, row.chosen_by) for n, row in catalogue.cameras.items()}

    def sort(self, entries: Sequence[Entry], *, together: bool = False) -> None:
        """Give a camera to each of these that has none. With `together`, the same to all."""
        for entry in entries:
            if entry.camera and self._cameras[entry.camera].chosen_by == "apart":
                entry.camera = None
        self._load()
        shared = next((self._cameras[e.camera] for e in entries if e.camera and together), None)
        for entry in sorted(entries, key=lambda entry: entry.order):
            if entry.camera is None or (shared and entry.camera != shared.id):
                camera = shared or self._best(entry) or self._new("view")
                self._join(entry, camera)
                shared = camera if together else None

    def reunite(self, moved: Sequence[Entry]) -> None:
        """A file that has moved among another camera's may show that the two are one."""
        for entry in moved:
            own = self._cameras[entry.camera or 0]
            if own.chosen_by != "view" or not (data := self._catalogue.view(entry)):
                continue
            view = View.from_bytes(data)
            for other in self._cameras.values():
                is_open = other is not own and other.members and other.chosen_by != "apart"
                if is_open and (other.fit(entry, view) or 0) > 1 and other.has_time_for(own):
                    for member in own.members:
                        self._join(member, other)
                    own.members = []
                    break

    def name(self, entries: Sequence[Entry], name: str) -> None:
        """These are the camera of this name."""
        rows = self._catalogue.cameras
        named = next((self._cameras[n] for n, row in rows.items() if row.name == name), None)
        camera = named or self._new("user")
        camera.chosen_by = "user"
        self._catalogue.save_camera(camera.id, CameraRow(name, "user"))
        self._load()
        for entry in (entry for entry in entries if entry.camera != camera.id):
            self._join(entry, camera)

    def part(self, entries: Sequence[Entry]) -> None:
        """Each of these is a scene of its own."""
        for entry in entries:
            if not (entry.camera and self._cameras[entry.camera].chosen_by == "apart"):
                self._join(entry, self._new("apart"))

    def settle(self) -> dict[int, list[Entry]]:
        """Name the cameras, and drop those that have no files now. Gives the files of each."""
        members: dict[int, list[Entry]] = {}
        for entry in sorted(self._catalogue.entries.values(), key=lambda entry: entry.order):
            if entry.camera:
                members.setdefault(entry.camera, []).append(entry)
        rows = self._catalogue.cameras
        for number in rows.keys() - members.keys():
            self._catalogue.remove_camera(number)
        for number, name in _names(members, rows).items():
            if name != rows[number].name:
                self._catalogue.save_camera(number, rows[number]._replace(name=name))
            for entry in (entry for entry in members[number] if entry.record.camera != name):
                entry.record.camera = name
                self._catalogue.save(entry)
        return members

    def _load(self) -> None:
        typical = self._catalogue.typical_views()
        self._cameras = {n: _Camera(n, old.chosen_by) for n, old in self._cameras.items()}
        for entry in (entry for entry in self._catalogue.entries.values() if entry.camera):
            camera = self._cameras[entry.camera or 0]
            camera.add(entry)
            if entry.id in typical and camera.chosen_by != "apart":
                camera.views.append(View.from_bytes(typical[entry.id]))

    def _best(self, entry: Entry) -> _Camera | None:
        open_ones = [c for c in self._cameras.values() if c.members and c.chosen_by != "apart"]
        if not (data := self._catalogue.view(entry)):  # a stream is known by its address
            same = (c for c in open_ones if c.members[0].record.path == entry.record.path)
            return next(same, None)
        view = View.from_bytes(data)
        fits = {c: fit for c in open_ones if (fit := c.fit(entry, view)) is not None}
        return max(fits, key=fits.__getitem__, default=None)

    def _new(self, chosen_by: ChosenBy) -> _Camera:
        number = self._catalogue.save_camera(None, CameraRow("", chosen_by))
        return self._cameras.setdefault(number, _Camera(number, chosen_by))

    def _join(self, entry: Entry, camera: _Camera) -> None:
        entry.camera = camera.id
        camera.add(entry)
        self._catalogue.save(entry)
        if data := self._catalogue.view(entry):
            view = View.from_bytes(data)
            typical = view.adds_to(camera.views)
            camera.views += [view] * typical
            self._catalogue.set_typical(entry, typical=typical)


def warn_of_overlap(files: Sequence[Entry], given: Collection[Entry]) -> None:
    """`files` are one camera's, in order. Only the user makes one camera of two such."""
    for first, second in pairwise(entry for entry in files if entry.dated):
        if second in given and _overlap(_span(first), _span(second)) > MOST_OVERLAP:
            warnings.warn(
                f"{first.record.path} and {second.record.path} were recorded at the same time, so "
                "their visits count twice: give a camera only one of its streams",
                stacklevel=1,
            )
            return


def _overlap(one: tuple[float, float], other: tuple[float, float]) -> float:
    """As a share of the shorter."""
    shared = min(one[1], other[1]) - max(one[0], other[0])
    return shared / (min(one[1] - one[0], other[1] - other[0]) or 1)


def _span(entry: Entry) -> tuple[float, float]:
    start = entry.order[0]
    return start + entry.record.since, start + entry.record.end


def _is_generic(label: str) -> bool:
    return label.casefold() in GENERIC


def _names(members: dict[int, list[Entry]], rows: dict[int, CameraRow]) -> dict[int, str]:
    """Each camera gets the first of its possible names that no other camera could have."""
    names = {n: rows[n].name for n in members if rows[n].chosen_by == "user"}
    options = {n: _possible_names(files) for n, files in members.items() if n not in names}
    counts = Counter(name for own in options.values() for name in set(own))
    taken = set(names.values())
    for number, own in options.items():
        numbered = (f"{own[0]} {index}" for index in range(1, len(members) + 2))
        distinct = (name for name in own if counts[name] == 1 and name not in taken)
        names[number] = next(distinct, None) or next(n for n in numbered if n not in taken)
        taken.add(names[number])
    return names


def _possible_names(files: list[Entry]) -> list[str]:
    first = files[0]
    if first.record.live:
        return [first.record.path.partition("://")[2]]
    folder = Path(first.place).name
    labels = {entry.label for entry in files}
    label = first.label if len(labels) == 1 else ""
    if len(files) == 1 and not first.dated:
        label = first.path.stem
    both = f"{folder}/{label}" if folder and label else ""
    order = (folder, both) if _is_generic(label) else (label, folder, both)
    lone = () if first.dated else (first.record.name,)
    return [name for name in (*order, *lone) if name] or ["camera"]
