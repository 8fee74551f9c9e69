"""A moment as a user types it: a date, a time, or a span before now."""

import re
from datetime import UTC, date, datetime, timedelta

from classifier.errors import InputError

_SPAN = re.compile(r"([0-9]+(?:\.[0-9]+)?) *([a-z]+)(?: ago)?")
_UNITS = {
    name: timedelta(seconds=seconds)
    for names, seconds in (
        ("s sec second seconds", 1),
        ("m min minute minutes", 60),
        ("h hour hours", 3600),
        ("d day days", 86400),
        ("w week weeks", 7 * 86400),
        ("mo month months", 30 * 86400),
        ("y year years", 365 * 86400),
    )
    for name in names.split()
}


def moment_of(given: object) -> datetime:
    """A script may also give a date, a time, or a timedelta before now."""
    if isinstance(given, timedelta):
        return datetime.now(UTC) - given
    return parse_moment(given.isoformat() if isinstance(given, date) else str(given))


def parse_moment(typed: str, now: datetime | None = None) -> datetime:
    """Without a zone, a date or time is in UTC, as are the times that the store shows."""
    now = now or datetime.now(UTC)
    text = typed.strip().lower()
    try:
        if text in ("today", "yesterday"):
            midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
            return midnight - timedelta(days=text == "yesterday")
        if span := _SPAN.fullmatch(text):
            return now - float(span[1]) * _UNITS[span[2]]
        moment = datetime.fromisoformat(text.upper())
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (KeyError, ValueError, OverflowError):
        raise InputError(
            f"{typed[:80]!r} is not a date (2025-03-01), a time (2025-03-01T14:30) or a span (12h, 7d, 2w)."
        ) from None
