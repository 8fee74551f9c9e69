"""The day that a short text names, where there is no doubt which one it is."""

import re
from datetime import UTC, date, datetime, timedelta
from html import escape

from turbohtml.extract import DateExtraction, dates

_MAX_LENGTH = 200
_EARLIEST = date(1900, 1, 2)
# What systems write where they have no date, on either side of Greenwich.
_PLACEHOLDERS = {date(1969, 12, 31), date(1970, 1, 1)}
_ANY_YEAR = DateExtraction(original=True, min_date=_EARLIEST, max_date=date.max)

YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_YEAR_FIRST = re.compile(
    r"(?<![\w.])(\d{4})([-/.])(\d\d?)\2(\d\d?)(?![\d]|\.\d)"
    r"|(\d{4}) ?([年년]) ?(\d\d?) ?[月월] ?(\d\d?)"
    r"|^(\d{4})()(\d\d)(\d\d)(?:$|T\d)",
    re.ASCII,
)
_YEAR_LAST = re.compile(r"(?<![\w.])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})(?!\d)", re.ASCII)
_DAY_AND_MONTH = re.compile(
    r"(?<!\w)(?P<day>\d\d?)(?:st|nd|rd|th|er|\.|º)?[ -](?:de |of )?(?P<month>[^\W\d]{3,12})\.?,?[ -](?:de )?"
    r"(?P<year>\d{4})(?!\d)"
)
_MONTH_AND_DAY = re.compile(
    r"(?<!\w)(?P<month>[^\W\d]{3,12})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?:[\d:]{8} (?:\S+ )?)?"
    r"(?P<year>\d{4})(?!\d)"
)


def parse_date(text: str) -> str:
    """The first date in `text`, as YYYY-MM-DD in the writer's own time zone, or an empty string.

    turbohtml knows the names of the months. It gets nothing else, as it guesses the order of 01/02/2024.
    """
    text = " ".join(text[:_MAX_LENGTH].split())
    found = [
        match
        for pattern in (_YEAR_FIRST, _YEAR_LAST, _DAY_AND_MONTH, _MONTH_AND_DAY)
        if (match := pattern.search(text))
    ]
    for match in sorted(found, key=re.Match.start):
        try:
            day = _day_of(match)
        except ValueError:
            continue
        if day and _EARLIEST <= day <= _tomorrow() and day not in _PLACEHOLDERS:
            return day.isoformat()
    return ""


def _day_of(match: re.Match[str]) -> date | None:
    if match.re is _YEAR_FIRST:
        year, _, month, day = (part for part in match.groups() if part is not None)
        return date(int(year), int(month), int(day))
    if match.re is _YEAR_LAST:
        first, second, last = int(match[1]), int(match[3]), int(match[4])
        # Those who write dots put the day first.
        if first > 12 or first == second or (match[2] == "." and second <= 12):
            return date(last, second, first)
        return date(last, first, second) if second > 12 else None
    name = "Sep" if match["month"].lower() == "sept" else match["month"]
    named = dates(escape(f"{match['day']} {name} {match['year']}"), _ANY_YEAR)
    return date.fromisoformat(named.date) if named else None


def _tomorrow() -> date:
    return datetime.now(UTC).date() + timedelta(days=1)
