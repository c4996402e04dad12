"""The ways in which chats write a time, and the order of day and month over a whole file."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time

from gieok.summarizer.errors import InputError

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?i:{'|'.join(_MONTHS)})[A-Za-z]{{0,6}}\.?"
_HALF = r"(?:[AaPp]\.? ?[Mm]\b\.?|오전|오후)"

CLOCK = rf"(?:{_HALF} ?)?\d\d?[:.]\d\d(?:[:.]\d\d(?:\.\d+)?)?(?: ?{_HALF})?"
DATE = (
    r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? )?"
    r"(?:\d{1,4}[-/.년] ?\d\d?[-/.월] ?\d{1,4}[.일]?(?: .요일)?"
    rf"|{_MONTH} \d\d?,? \d{{4}}|\d\d?[ -]{_MONTH},?[ -]\d{{2,4}})"
)
_THEN = r"(?:T|,? | at )"
STAMP = rf"(?:{DATE}{_THEN}{CLOCK}|{CLOCK}, {DATE})"

_DATED = re.compile(rf"({DATE})(?:{_THEN}({CLOCK}) ?(Z|UTC|GMT|[+-]\d\d:?\d\d)?)?")
_CLOCK_FIRST = re.compile(rf"^({CLOCK}), (.*)")
_EPOCH = re.compile(r"(\d{9,10}(?:\.\d+)?)|\d{12,13}")
_DAY_FIRST, _MONTH_FIRST, _YEAR_FIRST = (2, 1, 0), (2, 0, 1), (0, 1, 2)  # where Y, M and D stand
_Order = tuple[int, int, int]


def read_times(stamps: Iterable[str], day_first: bool | None) -> dict[str, datetime]:
    """The time of each stamp, given in the file's order. A clock with no date gives none."""
    parts = {stamp: _parts(stamp) for stamp in dict.fromkeys(stamps) if stamp}
    order = _order(list(dict.fromkeys(found[1] for found in parts.values() if found)), day_first)
    times = {}
    for stamp, found in parts.items():
        try:
            if found:
                times[stamp] = datetime.combine(_date(found[1], order), _clock(found[2], found[3]))
            elif epoch := _EPOCH.fullmatch(stamp):
                times[stamp] = datetime.fromtimestamp(float(stamp) / (1 if epoch[1] else 1000), UTC)
            elif not re.fullmatch(CLOCK, stamp):
                times[stamp] = datetime.fromisoformat(stamp)
        except ValueError:
            raise InputError(
                f"the time {stamp[:40]!r} is not valid, or orders its date unlike the rest: "
                "write it as 2024-01-31 15:04"
            ) from None
    return times


def same_day(first: str, second: str) -> bool:
    """Whether two year-first or spelt-out stamps name the same day."""
    with suppress(ValueError):
        days = [_date(found[1], _YEAR_FIRST) for s in (first, second) if (found := _parts(s))]
        return len(days) == 2 and days[0] == days[1]
    return False


def _parts(stamp: str) -> re.Match[str] | None:
    return _DATED.fullmatch(stamp) or _DATED.fullmatch(_CLOCK_FIRST.sub(r"\2 \1", stamp))


def _order(days: list[str], day_first: bool | None) -> _Order:
    if day_first is not None:
        return _DAY_FIRST if day_first else _MONTH_FIRST
    readings = {}
    for order in (_DAY_FIRST, _MONTH_FIRST, _YEAR_FIRST):
        with suppress(ValueError):
            readings[order] = [_date(day, order) for day in days]
    # Most dates also read as 24/01/31. That is rare, so it must pack the chat into less time.
    year_first = readings.pop(_YEAR_FIRST, None)
    if year_first and min(year_first).year > 2012:
        span = max(year_first) - min(year_first)
        if all(span < max(dates) - min(dates) for dates in readings.values()):
            return _YEAR_FIRST
    readings = {o: dates for o, dates in readings.items() if dates == sorted(dates)} or readings
    both = zip(days, readings.get(_DAY_FIRST, ()), readings.get(_MONTH_FIRST, ()), strict=False)
    if unclear := next((day for day, one, other in both if one != other), None):
        raise InputError(f"the date {unclear} reads two ways: give --day-first or --month-first")
    return next(iter(readings), _DAY_FIRST)


def _date(text: str, order: _Order) -> date:
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    if name := re.search(_MONTH, text):
        year, month, day = numbers[1], _MONTHS.index(name[0][:3].lower()) + 1, numbers[0]
    else:
        year_first = numbers[0] > 31 or re.match(r"\d+(?:년|\. \d+\. \d\d?\.)", text)  # 24. 1. 2.
        year, month, day = (numbers[place] for place in (_YEAR_FIRST if year_first else order))
    return date(year + 2000 * (year < 100), month, day)


def _clock(text: str | None, zone: str | None) -> time:
    hour, *rest = re.findall(r"\d+", text or "0:00")
    if half := re.search("[AaPp전후]", text or ""):
        hour = int(hour) % 12 + 12 * (half[0] in "Pp후" or int(hour) > 12)
    offset = "Z" if zone in ("UTC", "GMT") else zone or ""
    return time.fromisoformat(".".join([":".join([f"{hour:0>2}", *rest[:2]]), *rest[2:]]) + offset)
