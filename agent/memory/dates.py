"""Tie words such as "last Friday" to days, and find the days that a query names."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

# The calendar module's names follow the locale.
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_MONTHS = """january february march april may june july august september october november
    december""".split()  # noqa: SIM905
_KOREAN_WEEKDAYS = "월화수목금토일"
_DAYS_AWAY = {
    **dict.fromkeys(("the day before yesterday", "그저께", "그제"), -2),
    **dict.fromkeys(("yesterday", "last night", "어제", "어젯밤"), -1),
    **dict.fromkeys(("today", "tonight", "this morning", "this afternoon", "this evening"), 0),
    **dict.fromkeys(("the day after tomorrow", "내일모레", "모레"), 2),
    **{"오늘": 0, "tomorrow": 1, "내일": 1},
}
_STEPS = {"last": -1, "this": 0, "next": 1, "지난": -1, "저번": -1, "이번": 0, "다음": 1}
_KOREAN_YEARS = {"재작년": -2, "작년": -1, "올해": 0, "내년": 1}
_KOREAN_UNITS = {
    "일": "day",
    "주": "week",
    "달": "month",
    "개월": "month",
    "해": "year",
    "년": "year",
}
_COUNTS = {"a": 1} | {
    word: count
    for count, word in enumerate("one two three four five six seven eight nine ten".split(), 1)  # noqa: SIM905
}
_RELATIVE = re.compile(
    rf"\b(?:(?P<day>{'|'.join(_DAYS_AWAY)})|(?P<year>{'|'.join(_KOREAN_YEARS)})"
    rf"|(?P<step>{'|'.join(_STEPS)}) ?"
    rf"(?P<unit>{'|'.join(_WEEKDAYS)}|weekend|week|month|year|주말|주|달|해"
    rf"|(?:주 ?)?[{_KOREAN_WEEKDAYS}]요일)(?! of\b| ?[{_KOREAN_WEEKDAYS}]요일)"
    rf"|(?<![\d.,-])(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)}) ?"
    rf"(?P<span>day|week|month|year|{'|'.join(_KOREAN_UNITS)})s? ?(?:ago|전))"
    r"(?=(?:에|엔|은|는|도|만|부터|까지|의|이|가|야|라|였|예|쯤)|\b)",
    re.IGNORECASE,
)
# "My last year at school" and "twenty two years ago" do not count from today as they seem to.
_NOT_FROM_TODAY = re.compile(r"\b(?:the|my|our|your|his|her|their|its|half|\w+[^i]ty) $", re.I)
_PREPOSITION = re.compile(r"\b(?:since|until|till|for|by|from|of|before|after|to|on|in) $", re.I)
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_CALENDAR = [
    re.compile(pattern, re.IGNORECASE | re.ASCII)
    for pattern in (
        rf"\b{_YEAR}-(?P<month>\d\d)-(?P<day>\d\d)\b",
        rf"(?:{_YEAR}년 ?)?(?P<month>\d\d?)월(?: ?(?P<day>\d\d?)일)?",
        rf"\b{_DAY} (?:of )?(?P<month>{_MONTH})\b(?:,? {_YEAR})?",
        rf"\b(?P<month>{_MONTH}) {_DAY}(?:,? ?{_YEAR})?",
        rf"\b(?P<month>{_MONTH}),? {_YEAR}",
        rf"\b(?:in|of|during|last|early|mid|late)[ -](?P<month>{_MONTH})\b",  # not "May I"
        rf"(?:\b(?:in|of|during) |(?=\d{{4}}년)){_YEAR}",
    )
]


class Period(NamedTuple):
    """Its first and last day, as from `day_number`. With the year 0, it comes every year."""

    first: int
    last: int


class _Mention(NamedTuple):
    match: re.Match[str]
    unit: str
    first: date
    last: date


def day_number(day: date) -> int:
    return day.year * 10_000 + day.month * 100 + day.day


def meant_day(text: str, said: date) -> int:
    return next((day_number(mention.first) for mention in _mentions(text, said)), 0)


def anchored(text: str, said: date) -> str:
    for mention in reversed(list(_mentions(text, said))):
        before, after = text[: mention.match.start()], text[mention.match.end() :]
        preposition, name = _named(mention)
        if (
            preposition
            and not _PREPOSITION.search(before[-8:])
            and after[:1] not in ("'", "\u2019")
        ):
            name = f"{preposition} {name}"
        text = (
            before + (name[0].upper() + name[1:] if mention.match[0][0].isupper() else name) + after
        )
    return text


def periods_in(query: str, today: date) -> list[Period]:
    """A named day brings its month too, as people tell of a thing some days before or after."""
    for pattern in _CALENDAR:
        if found := pattern.search(query):
            parts = {key: value for key, value in found.groupdict().items() if value}
            year = int(parts.get("year", 0)) * 10_000
            if not (name := parts.get("month", "").lower()):
                return [Period(year, year + 1231)]
            short = [month[:3] for month in _MONTHS]
            month = year + 100 * (int(name) if name.isdecimal() else short.index(name[:3]) + 1)
            days = [month + int(parts["day"])] if "day" in parts else []
            return [Period(month, month + 31), *(Period(day, day) for day in days)]
    mentions = list(_mentions(query, today))[:1]
    return [Period(day_number(m.first), day_number(m.last)) for m in mentions]


def _mentions(text: str, said: date) -> Iterator[_Mention]:
    for match in _RELATIVE.finditer(text):
        if match["day"] or not _NOT_FROM_TODAY.search(text[: match.start()][-12:]):
            with suppress(OverflowError, ValueError, KeyError):  # a year past 9999, a dotless i
                yield _resolved(match, said)


def _resolved(match: re.Match[str], said: date) -> _Mention:
    parts = {key: value.lower() for key, value in match.groupdict().items() if value}
    if "day" in parts:
        unit, step = "day", _DAYS_AWAY[parts["day"]]
    elif "year" in parts:
        unit, step = "year", _KOREAN_YEARS[parts["year"]]
    elif "count" in parts:
        unit, step = parts["span"], -(_COUNTS.get(parts["count"]) or int(parts["count"]))
    else:
        unit, step = parts["unit"], _STEPS[parts["step"]]
    unit = _KOREAN_UNITS.get(unit, unit)
    monday = said + timedelta(7 * step - said.weekday())
    if unit in _WEEKDAYS or unit.endswith("요일"):
        weekday = _WEEKDAYS.index(unit) if unit in _WEEKDAYS else _KOREAN_WEEKDAYS.index(unit[-3])
        day = monday + timedelta(weekday)
        if step < 0 and not unit.startswith("주"):  # the latest one, which may be in this week
            day = said - timedelta((said.weekday() - weekday) % 7 or 7)
        return _Mention(match, "day", day, day)
    if unit in ("weekend", "주말"):
        return _Mention(match, "weekend", monday + timedelta(5), monday + timedelta(6))
    if unit == "week":
        return _Mention(match, unit, monday, monday + timedelta(6))
    if unit == "month":
        first = said + relativedelta(months=step, day=1)
        return _Mention(match, unit, first, first + relativedelta(day=31))
    if unit == "year":
        return _Mention(match, unit, date(said.year + step, 1, 1), date(said.year + step, 12, 31))
    return _Mention(match, unit, said + timedelta(step), said + timedelta(step))


def _named(mention: _Mention) -> tuple[str, str]:
    """A preposition, and the period in the language of its mention."""
    day = mention.first
    if not mention.match[0].isascii():
        year, month = f"{day.year}년", f"{day.year}년 {day.month}월"
        whole = f"{month} {day.day}일"
        names = {"year": year, "month": month, "week": f"{whole} 주간", "weekend": f"{whole} 주말"}
        return "", names.get(mention.unit, whole)
    month = f"{_MONTHS[day.month - 1].title()} {day.year}"
    return {
        "year": ("in", str(day.year)),
        "month": ("in", month),
        "week": ("in", f"the week of {day.day} {month}"),
        "weekend": ("on", f"the weekend of {day.day} {month}"),
        "day": ("on", f"{_WEEKDAYS[day.weekday()].title()} {day.day} {month}"),
    }[mention.unit]
