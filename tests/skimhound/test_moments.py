from datetime import UTC, datetime

import pytest

from classifier.errors import InputError
from skimhound.moments import parse_moment

NOW = datetime(2025, 3, 10, 12, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("7d", "2025-03-03T12:30"),
        ("1.5 Hours ago", "2025-03-10T11:00"),
        ("yesterday", "2025-03-09T00:00"),
        ("2025-03-01", "2025-03-01T00:00"),
        ("2025-03-01 14:30", "2025-03-01T14:30"),
        ("2025-03-01T14:30+01:00", "2025-03-01T13:30"),
        ("2025-03-01T14:30:00.000Z", "2025-03-01T14:30"),
    ],
)
def test_dates_times_and_spans(typed, expected):
    assert parse_moment(typed, NOW) == datetime.fromisoformat(expected + "Z")


@pytest.mark.parametrize(
    "typed", ["", "7", "7x", "-1d", "2025-13-01", "99999999999y", "0001-01-01T00:00+05:00"]
)
def test_anything_else_is_refused(typed):
    with pytest.raises(InputError, match="is not a date"):
        parse_moment(typed, NOW)
