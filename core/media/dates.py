"""Finds the dates and times of day that are written in one name of a file or folder."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo

#: Ten digits before this (2014), or after tomorrow, are a serial number and no Unix time.
EARLIEST_EPOCH = 1_400_000_000
DAY = 86_400  # seconds

_YEAR = r"(?:199\d|20\d\d)"
_TIME = r"""
    (?P<hour>\d\d|\d(?=[-_.:h]\d\d))
    (?P<mark>[-_.:h]?)(?P<minute>[0-5]\d)
    (?:(?:(?P=mark)|m)(?P<second>[0-5]\d)s?(?:(?:\.|(?<=\d{6}))(?P<milli>\d{3})(?:\d{3})?)?)?
    (?!\d|x\d|p(?!m)|fps|k(?![a-z]))  # not a resolution or a rate
    (?:[ _]?(?P<half>[ap])m(?![a-z]))?
    (?:(?P<utc>z|[ _]?(?:gmt|utc))(?![a-z]))?
    (?:(?P<sign>[-+])(?P<hours>0\d|1[0-4]|(?<=[tc].)\d)(?:[:_.]?(?P<minutes>00|30|45))?
       (?!\d|[-_.:]\d\d(?!\d)))?
"""
_DATE = rf"""
    (?:(?P<year>{_YEAR})(?:[-_.y]?(?P<month>\d\d)[-_.m]?(?P<day>\d\d)
                         |[-_.](?P<month1>\d\d?)[-_.](?P<day1>\d\d?)(?!\d))d?
      |(?P<first>\d\d?)(?P<gap>[-_.])(?P<next>\d\d?)(?P=gap)(?P<last>{_YEAR})
       (?!\d|[-_.]\d\d[-_.]\d\d[-_.T ]\d\d[-_.:]?\d\d)  # not two counters, and then a year first
      |(?P<first2>[0-3]\d)(?P<next2>[0-3]\d)(?P<last2>{_YEAR})(?=[-_ T]\d)
      |(?P<short>[12]\d[01]\d[0-3]\d)(?=[-_]\d{{6}}(?!\d)))
"""
_FLAGS = re.VERBOSE | re.IGNORECASE | re.ASCII
_DATED = re.compile(
    rf"""(?:dst)?(?<!\d){_DATE}
    (?:(?P<lead>[-_.,\ ]*(?:t|at\ )?){_TIME}|[-_\ t]?(?P<only_hour>[01]\d|2[0-3])h?$|(?!\d))""",
    _FLAGS,
)
_TIME_ALONE = re.compile(rf"(?<![a-z\d]){_TIME}", _FLAGS)
_EPOCH = re.compile(r"(?<![a-z\d])(\d{10})(?:\.?(\d{3})|\.(\d{3})\d{3})?(?![a-z\d])", _FLAGS)


@dataclass(frozen=True)
class Written:
    """A date, a time of day, or both."""

    #: One date, or the day-first and the month-first reading where both are valid and differ.
    dates: tuple[date, ...] = ()
    #: As many as are stated of hour, minute, second and microsecond.
    fields: tuple[int, ...] = ()
    #: None stands for the local zone.
    zone: tzinfo | None = None
    #: True or False if the date is valid only with the day first, or only with the month first.
    day_first: bool | None = None
    #: The time may as well be a counter, as 0001 may.
    like_counter: bool = False
    text: str = ""


def find_dates(name: str) -> Iterator[Written]:
    """The valid dates, each with the time that follows it, and then the Unix times."""
    for match in _DATED.finditer(name):
        dates, day_first = _dates(match)
        if not dates:
            continue
        fields = (int(match["only_hour"]),) if match["only_hour"] else _fields(match)
        like_counter = len(fields) == 2 and not (fields[0] or match["mark"]) and bool(match["lead"])
        yield Written(dates, fields, _zone(match, match["lead"]), day_first, like_counter, match[0])
    for match in _EPOCH.finditer(name):
        if EARLIEST_EPOCH <= int(match[1]) <= time.time() + DAY:
            moment = datetime.fromtimestamp(int(match[1]), UTC)
            microsecond = 1000 * int(match[2] or match[3] or 0)
            fields = (moment.hour, moment.minute, moment.second, microsecond)
            yield Written((moment.date(),), fields, UTC, text=match[0])


def find_time(name: str) -> Written | None:
    """The first time of day that needs no date beside it to be known for one."""
    for match in _TIME_ALONE.finditer(name):
        fields = _fields(match)
        if len(fields) > 2 or (fields and (match["half"] or (match["mark"] and match[0] == name))):
            like_counter = not (fields[0] or match["mark"])
            return Written((), fields, _zone(match, ""), None, like_counter, match[0])
    return None


def valid_date(year: int, month: int, day: int) -> tuple[date, ...]:
    with suppress(ValueError):
        return (date(year, month, day),)
    return ()


def _dates(match: re.Match[str]) -> tuple[tuple[date, ...], bool | None]:
    if match["year"]:
        month, day = match["month"] or match["month1"], match["day"] or match["day1"]
        return valid_date(int(match["year"]), int(month), int(day)), None
    if short := match["short"]:  # as dash cams write it, with the year first
        return valid_date(2000 + int(short[:2]), int(short[2:4]), int(short[4:])), None
    first, second, year = (int(match[key] or match[key + "2"]) for key in ("first", "next", "last"))
    day_first, month_first = valid_date(year, second, first), valid_date(year, first, second)
    if day_first and month_first:
        return day_first if first == second else day_first + month_first, None
    return day_first or month_first, bool(day_first)


def _fields(match: re.Match[str]) -> tuple[int, ...]:
    if match["hour"] is None or int(match["hour"]) > 23:
        return ()
    hour = int(match["hour"])
    if match["half"] and hour <= 12:
        hour = hour % 12 + (12 if match["half"] in "pP" else 0)
    if match["second"] is None:
        return hour, int(match["minute"])
    return hour, int(match["minute"]), int(match["second"]), 1000 * int(match["milli"] or 0)


def _zone(match: re.Match[str], lead: str | None) -> tzinfo | None:
    """After a minus there may as well be a counter or the end time, so it needs more evidence."""
    is_full = match["second"] and match["minutes"]
    is_iso = lead in ("T", "t") or match["mark"] in (".", ":")
    if match["sign"] == "+" or (match["sign"] and (match["utc"] or (is_full and is_iso))):
        offset = timedelta(hours=int(match["hours"]), minutes=int(match["minutes"] or 0))
        return timezone(offset if match["sign"] == "+" else -offset)
    return UTC if match["utc"] else None
