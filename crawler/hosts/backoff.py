"""Runs of temporary failures among a site's pages: they slow it down, and may not be the pages' fault."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC
from email.utils import parsedate_to_datetime

from crawler.hosts import outages
from crawler.messages import Reply, Task

FIRST_PAUSE_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 30
_LONGEST_RETRY_AFTER_SECONDS = 7 * 24 * 3600
_MAX_PARDONS = 2
_ROUNDS_TO_GIVE_UP = 10


@dataclass
class _Streak:
    began_at: float
    failures: Counter[int] = field(default_factory=Counter)
    """By row."""
    turned_away: set[int] = field(default_factory=set)
    """The rows that were told to come back later."""
    rounds: int = 0
    paused_until: float = 0
    unchecked: int = 0
    checks: int = 0


class Backoff:
    def __init__(self, tries: int) -> None:
        self._tries = tries
        self._streaks: dict[str, _Streak] = {}
        self._rate_limited: set[str] = set()
        self._pardons: Counter[int] = Counter()

    def is_strained(self, origin: str) -> bool:
        """Whether the site should get only one request at a time."""
        streak = self._streaks.get(origin)
        return origin in self._rate_limited or bool(streak and streak.rounds)

    def is_hopeless(self, origin: str, now: float) -> bool:
        streak = self._streaks[origin]
        return streak.rounds >= _ROUNDS_TO_GIVE_UP and now - streak.began_at > outages.PATIENCE_SECONDS

    def failed(self, origin: str, task: Task, reply: Reply, now: float) -> float:
        """Gives the seconds for which the whole host is left alone."""
        row_id = task.row_id
        assert row_id is not None
        streak = self._streaks.setdefault(origin, _Streak(now))
        # The row's other tries may have failed under other workers.
        unseen = max(task.earlier_tries - streak.failures[row_id], 0) if reply.concerns_whole_site else 0
        streak.failures[row_id] += 1 + unseen
        streak.unchecked += 1 + unseen
        if reply.status == 429:
            self._rate_limited.add(origin)
        if not reply.concerns_whole_site:
            return 0
        if reply.status is not None:
            streak.turned_away.add(row_id)
        if now >= streak.paused_until:  # Requests that were open together fail as one.
            pause = min(FIRST_PAUSE_SECONDS * 2.0 ** min(streak.rounds, 10), _LONGEST_PAUSE_SECONDS)
            streak.rounds, streak.paused_until = streak.rounds + 1, now + pause
        return streak.paused_until - now

    def calls_for_check(self, origin: str, reply: Reply) -> bool:
        """Whether to see if the site is there at all. It comes before any page's last try."""
        streak = self._streaks[origin]
        gap = min(2, self._tries - 1) * (1 if reply.status is None else 2**streak.checks)
        if not 0 < gap <= streak.unchecked:
            return False
        streak.unchecked, streak.checks = 0, streak.checks + 1
        return True

    def passed_check(self, origin: str) -> None:
        """Unless the site itself asked for a rest, the trouble lies with those pages."""
        if (streak := self._streaks.get(origin)) and not streak.turned_away:
            streak.rounds = 0

    def end(self, origin: str, *, was_down: bool = False) -> list[int]:
        """The run is over. Gives the rows that get their tries back, as the site was at fault."""
        streak = self._streaks.pop(origin, None)
        if streak is None or self._tries == 1 or not (was_down or len(streak.turned_away) > 1):
            return []
        self._pardons.update(streak.failures.keys())
        return [row_id for row_id in streak.failures if self._pardons[row_id] <= _MAX_PARDONS]


def retry_after(reply: Reply, now: float) -> float:
    """The seconds for which a failing site asks to be left alone."""
    value = reply.headers.get("retry-after", "").strip()
    if not (value and reply.is_temporary_failure):
        return 0
    if value.replace(".", "", 1).isdecimal():
        return min(float(value), _LONGEST_RETRY_AFTER_SECONDS)
    until = _moment(value)
    if until is None:
        return 0
    # The site's clock may not agree with ours.
    return min(max(until - (_moment(reply.headers.get("date", "")) or now), 0), _LONGEST_RETRY_AFTER_SECONDS)


def _moment(text: str) -> float | None:
    try:
        moment = parsedate_to_datetime(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError, IndexError, TypeError):
        return None
