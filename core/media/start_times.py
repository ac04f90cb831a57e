"""Reads from a recording's path when it starts, and what is left to tell its camera by."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time
from functools import lru_cache
from itertools import groupby, pairwise
from pathlib import Path

from tectum.media.dates import Written, find_dates, find_time, valid_date

#: A dated folder dates only the files this few folders below it. Dahua's snapshots need 4.
DEEPEST_BELOW_DATE = 4
MOST_A_SECOND = 60  # pictures; if more state one time, it is not their own

_FLAGS = re.VERBOSE | re.IGNORECASE | re.ASCII
_DAYS = r"(?:mon|tues|wednes|thurs|fri|satur|sun|to|yester)day"
_COUNTED = r"part|clip|seg|segment|chunk|file|frame|img|image|video|vid|take|event|out|output|rec"
_PERIODS = r"day|week|month|year|hour|night"
#: What must not be searched for a time: flags in brackets, UUIDs, hashes and serial numbers.
_IDS = re.compile(
    r"""\[(?![^]]*\d{4})[^]]*\]
    |(?<![a-z\d])(?:[a-f\d]{8}(?:-[a-f\d]{4}){3}-[a-f\d]{12}
                  |(?=\d*[a-f]\d*[a-f])(?=[a-f]*\d)[a-f\d]{6,}
                  |(?:sn|serial)[-_ ]?[a-z]*\d[a-z\d]{4,})(?![a-z\d])""",
    _FLAGS,
)
_COUNTERS = re.compile(
    rf"""(?P<kept>\d{{1,3}}(?:\.\d{{1,3}}){{3}}(?!\d)  # an IP address
                |(?<![a-z])(?:ch|chn|channel|cam|camera|ipc|monitor)[-_ ]?\d{{1,3}}(?!\d)
                |\d{{3,4}}(?:x\d{{3,4}}|p(?![a-z])))
    |(?<![a-z])(?P<word>{_COUNTED}|{_PERIODS})\d+
    |(?<![a-z\d])(?:(?-i:[A-F\d]{{4,}})|{_DAYS}|\d\dm\d\ds\d*)(?![a-z\d])
    |(?<![a-z\d])\d+|\d{{3,}}""",
    _FLAGS,
)
_SEPARATORS = re.compile(r"\(_*\)|([-_., ])[-_., ]+")
_PERIOD_FOLDER = re.compile(
    rf"""\d{{1,6}}|\d{{4}}[-_.]w?\d\d|\d\d[-_.:]\d\d(?:[-_.:]\d\d)?|\d\d?(?:h|[ap]m)|[ap]m
    |(?:{_PERIODS}|part)[-_ ]?\d+|(?:last|this)[-_ ]?(?:{_PERIODS})|{_DAYS}|dav|jpg
    |(?:\d+[-_ ])?(?:january|february|march|april|may|june|july|august|september|october
                    |november|december)(?:[-_ ]?\d+)?""",
    _FLAGS,
)
#: A date that is spread over folders. With a year of two digits it is ZoneMinder's, with a time.
_SPREAD_DATE = re.compile(r"/(20\d\d|\d\d(?=(?:/\d\d){5}/))[-_/]?(\d\d?)/(\d\d?)(?=/)", re.ASCII)
_TWO_DIGITS = re.compile(r"[0-5]\d", re.ASCII)
_MINUTE_AND_SECOND = re.compile(r"([0-5]\d)(?:[-_.m]([0-5]\d)(?:s\d*)?)?", _FLAGS)
_COUNTED_FILE = re.compile(rf"(?:{_COUNTED})[-_ ]?0\d+", _FLAGS)
_DIGITS = re.compile(r"\d+")


@dataclass(frozen=True)
class Named:
    """What a path says of its recording."""

    #: In the local zone, with the offset of that date.
    start: datetime | None = None
    #: The file's stem without dates, times, counters, ids and flags.
    name: str = ""
    #: The absolute parent without the folders that are only dates, hours, counters or periods.
    folder: Path = Path()
    #: Why the date is ambiguous. There is no start then.
    doubt: str = ""


@dataclass(frozen=True)
class _Folder:
    undated: Path
    #: The nearest date, with the hour, minute and second that the folders below it add.
    written: Written | None
    #: It ends in date/hour/camera.
    like_frigate: bool


@dataclass(frozen=True)
class _Reading:
    path: Path
    name: str
    folder: Path
    written: Written | None
    from_folder_alone: bool

    @property
    def layout(self) -> tuple[Path, str, str]:
        text = self.written.text if self.written else ""
        return self.folder, self.path.suffix, _DIGITS.sub("0", text).lower().replace("pm", "am")


def parse_path(path: Path) -> Named:
    """A time is local unless the path states a zone, or is laid out as Frigate's, which is UTC.

    Of the hour that repeats at the end of summer time, the first is taken.

    >>> named = parse_path(Path("/nvr/2026-03-15/Door_ch1_20260315030000_20260315030031.mp4"))
    >>> f"{named.start:%d %B %H:%M}", named.name, named.folder.name
    ('15 March 03:00', 'Door_ch1', 'nvr')
    """
    reading = _read(path)
    return _named(reading, None, not (reading.written and reading.written.like_counter))


def parse_paths(paths: Iterable[Path]) -> list[Named]:
    """As `parse_path`, but files of one layout settle what each alone leaves open.

    15-03-2026 shows that 04-03-2026 has the day first, and 0915 that 0015 is no counter.
    """
    readings = [_read(path) for path in paths]
    orders: dict[object, set[bool]] = defaultdict(set)
    timed = set()
    for reading in readings:
        if reading.written and reading.written.day_first is not None:
            orders[reading.layout].add(reading.written.day_first)
        if reading.written and not reading.written.like_counter:
            timed.add(reading.layout)
    # A folder's time is the start of only one of the numbered parts in it.
    parts = Counter((r.path.parent, r.name) for r in readings if r.from_folder_alone)
    result = []
    for reading in readings:
        layout = reading.layout
        day_first = next(iter(orders[layout])) if len(orders[layout]) == 1 else None
        is_part = reading.from_folder_alone and parts[reading.path.parent, reading.name] > 1
        result.append(_named(reading, day_first, layout in timed and not is_part))
    return result


def times_of(pictures: Sequence[Path]) -> list[float] | None:
    """Seconds since the first, if each one's path states its time. Several may share a second."""
    if len(pictures) < 2 or _are_numbered(pictures) or parse_paths(pictures[-1:])[0].start is None:
        return None
    stamps = [named.start.timestamp() for named in parse_paths(pictures) if named.start]
    if len(stamps) < len(pictures) or stamps != sorted(stamps):
        return None
    runs = [(stamp - stamps[0], len(list(run))) for stamp, run in groupby(stamps)]
    if len(runs) < 2 or max(count for _, count in runs) > MOST_A_SECOND:
        return None
    steps = [min(1, later - time) for (time, _), (later, _) in pairwise(runs)] + [1]
    return [
        t + n * step / count
        for (t, count), step in zip(runs, steps, strict=True)
        for n in range(count)
    ]


def _are_numbered(pictures: Sequence[Path]) -> bool:
    """In a dated folder, 000001 and 000002 look like times of day."""
    return (
        pictures[0].stem.isdecimal() and len(pictures[0].stem) <= 6 and int(pictures[0].stem) <= 1
    )


def _named(reading: _Reading, day_first: bool | None, is_timed: bool) -> Named:
    written = reading.written
    if written is None or not is_timed:
        return Named(None, reading.name, reading.folder)
    if len(written.dates) > 1 and day_first is None:
        either = " or ".join(f"{day.day} {day:%B %Y}" for day in written.dates)
        doubt = f"its date may be {either}: nothing shows whether the day or the month comes first"
        return Named(None, reading.name, reading.folder, doubt)
    hour, minute, second, microsecond = (*written.fields, 0, 0)[:4]
    day = written.dates[0 if day_first else -1]
    start = datetime.combine(day, time(hour, minute, second, microsecond), written.zone)
    return Named(start.astimezone(), reading.name, reading.folder)


def _read(path: Path) -> _Reading:
    path = path.absolute()
    folder = _folder(path.parent)
    stem = _IDS.sub("_", path.stem).strip("_")
    found = list(find_dates(stem))
    rest = _without(stem, found)
    written = next((each for each in found if len(each.fields) > 1), None)
    if written is None and (dated := found[0] if found else folder.written):
        written, rest = _time_on(dated, rest, folder.like_frigate)
    from_folder = not (written or found) and folder.written and len(folder.written.fields) > 1
    written = folder.written if from_folder else written
    return _Reading(path, _name(rest), folder.undated, written, bool(from_folder))


def _time_on(dated: Written, stem: str, like_frigate: bool) -> tuple[Written | None, str]:
    """Completes a date from a stem that holds all or the rest of a time, and removes that."""
    if 0 < len(dated.fields) < 3 and (match := _MINUTE_AND_SECOND.fullmatch(stem)):
        fields = (*dated.fields, *(int(part) for part in match.groups() if part))
        zone = UTC if like_frigate and "." in stem else dated.zone
        return replace(dated, fields=fields[:3], zone=zone), ""
    if _COUNTED_FILE.fullmatch(stem) or not (alone := find_time(stem)):
        return None, stem
    if alone.like_counter and len(dated.fields) > 1:
        return None, stem
    written = replace(alone, dates=dated.dates, day_first=dated.day_first, text=dated.text)
    return written, _without(stem, [alone])


def _without(name: str, found: Iterable[Written]) -> str:
    for written in found:
        name = name.replace(written.text, "_")
    return name


def _name(rest: str) -> str:
    rest = _COUNTERS.sub(lambda match: match["kept"] or f"{match['word'] or ''}_", rest)
    return _SEPARATORS.sub(lambda match: match[1] or "", rest).strip("-_., ")


@lru_cache(maxsize=1024)
def _folder(parent: Path) -> _Folder:
    kept = [part for part in parent.parts if not _is_period(part)]
    written, below = _nearest_date(parent)
    if written is None or len(below) > DEEPEST_BELOW_DATE:
        return _Folder(Path(*kept), None, False)
    fields = (*written.fields, *(int(part) for part in below if _TWO_DIGITS.fullmatch(part)))
    if not fields and below and (alone := find_time(below[-1])) and not alone.like_counter:
        fields = alone.fields
    fields = fields[:4] if fields and fields[0] < 24 else ()
    like_frigate = len(below) == 2 and below[0].isdigit() and not below[1].isdigit()
    return _Folder(Path(*kept), replace(written, fields=fields), like_frigate)


def _nearest_date(parent: Path) -> tuple[Written | None, tuple[str, ...]]:
    """The date, and the folders below it."""
    parts = parent.parts
    for depth in range(len(parts), 0, -1):
        part, below = parts[depth - 1], parts[depth:]
        if written := _first_date(part):
            # The time in a name such as backup_2026-03-15_0300 is not that of the footage.
            return written if _is_period(part) else replace(written, fields=()), below
    text = parent.as_posix() + "/"
    for match in reversed(list(_SPREAD_DATE.finditer(text))):
        year, month, day = map(int, match.groups())
        if dates := valid_date(2000 + year % 100, month, day):
            return Written(dates), tuple(text[match.end() :].split("/")[1:-1])
    return None, ()


@lru_cache(maxsize=1024)
def _first_date(part: str) -> Written | None:
    return next(find_dates(_IDS.sub("_", part)), None)


@lru_cache(maxsize=1024)
def _is_period(part: str) -> bool:
    if _PERIOD_FOLDER.fullmatch(part):
        return True
    part = _IDS.sub("_", part)
    found = list(find_dates(part))
    rest = _name(_without(part, found))
    return bool(found) and (not rest or bool(_PERIOD_FOLDER.fullmatch(rest)))
