"""The Retry-After header, in seconds or as a date."""

from datetime import UTC
from email.utils import parsedate_to_datetime

from crawler.steps.messages import Reply

_LONGEST_SECONDS = 7 * 24 * 3600


def retry_after(reply: Reply, now: float) -> float:
    """The seconds for which a failing site asks to be left alone."""
    value = reply.headers.get("retry-after", "").strip()
    if not (value and reply.is_temporary_failure):
        return 0
    if value.replace(".", "", 1).isdecimal():
        return min(float(value), _LONGEST_SECONDS)
    until = _moment(value)
    if until is None:
        return 0
    # The site's clock may not agree with ours.
    return min(max(until - (_moment(reply.headers.get("date", "")) or now), 0), _LONGEST_SECONDS)


def _moment(text: str) -> float | None:
    try:
        moment = parsedate_to_datetime(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError, IndexError, TypeError):
        return None
