"""What one site's robots.txt allows, as RFC 9309 has it, and what a reply's X-Robots-Tag allows."""

import re
from dataclasses import dataclass
from typing import NamedTuple, Self

from protego import Protego

from classifier.urls import origin_of
from crawler.web.identity import ROBOTS_TOKEN
from crawler.web.limits import MAX_ROBOTS_BYTES

_MAX_ORIGINS = 20_000
_AGENT_LINE = re.compile(r"^[ \t]*user[- ]?agent[ \t:]+([a-z_-]+).*$", re.IGNORECASE | re.MULTILINE)
_NOFOLLOW = re.compile(rf"(?:^|,|{ROBOTS_TOKEN}:)\s*(?:nofollow|none)\b", re.IGNORECASE)


@dataclass(frozen=True)
class RobotsRules:
    _parsed: Protego | None = None
    unreachable: bool = False
    """The site failed to say what it allows, so nothing is allowed until it does."""

    @classmethod
    def from_reply(cls, status: int | None, body: bytes) -> Self:
        """`status` is that of the last reply after redirects, or None if there was no reply."""
        if status is None or status == 429 or status >= 500:
            return cls(unreachable=True)
        if not 200 <= status < 300:
            return cls()
        return cls(Protego.parse(_AGENT_LINE.sub(_exact_agent, _text_of(body))))

    def allows(self, url: str) -> bool:
        if self._parsed is None:
            return not self.unreachable
        return self._parsed.can_fetch(url, ROBOTS_TOKEN)

    @property
    def crawl_delay(self) -> float | None:
        """The fewest seconds between requests, if the site asks for any."""
        return self._parsed.crawl_delay(ROBOTS_TOKEN) if self._parsed else None

    @property
    def sitemaps(self) -> tuple[str, ...]:
        return tuple(self._parsed.sitemaps) if self._parsed else ()


class Robots(NamedTuple):
    rules: RobotsRules
    expires_at: float
    failure: str = ""
    """Why the rules are unreachable, if they are."""


class RobotsCache:
    """The robots.txt of each origin, for a crawl and for a fetcher alike. The caller gives the time."""

    def __init__(self, keep_seconds: float, keep_failure_seconds: float) -> None:
        self._keep_seconds = keep_seconds
        self._keep_failure_seconds = keep_failure_seconds
        self._by_origin: dict[str, Robots] = {}

    def latest(self, origin: str) -> Robots | None:
        """It may have expired."""
        return self._by_origin.get(origin)

    def fresh(self, origin: str, now: float) -> Robots | None:
        robots = self.latest(origin)
        return robots if robots and now < robots.expires_at else None

    def crawl_delay(self, url: str) -> float:
        robots = self.latest(origin_of(url))
        return (robots.rules.crawl_delay if robots else None) or 0

    def learn(self, origin: str, rules: RobotsRules, failure: str, now: float) -> Robots:
        """`failure` counts only if the rules are unreachable."""
        if rules.unreachable:
            return self.keep(origin, Robots(rules, now + self._keep_failure_seconds, failure))
        return self.keep(origin, Robots(rules, now + self._keep_seconds))

    def keep(self, origin: str, robots: Robots) -> Robots:
        self._by_origin.pop(origin, None)
        self._by_origin[origin] = robots
        if len(self._by_origin) > _MAX_ORIGINS:
            del self._by_origin[next(iter(self._by_origin))]
        return robots


def says_nofollow(robots_tag: str) -> bool:
    """After a colon it is another robot's rule, or a value, as in `max-image-preview: none`."""
    return bool(_NOFOLLOW.search(robots_tag))


def _text_of(body: bytes) -> str:
    lines = body[:MAX_ROBOTS_BYTES].splitlines()
    if len(body) > MAX_ROBOTS_BYTES:
        lines.pop()  # Half of an Allow rule would allow too much.
    return b"\n".join(lines).decode("utf-8-sig", errors="replace")


def _exact_agent(line: re.Match[str]) -> str:
    """Protego takes the group of "Skim" for ours, and not that of "Skimhound/1.0"."""
    is_ours = line[1].lower() == ROBOTS_TOKEN.lower()
    return f"User-agent: {ROBOTS_TOKEN if is_ours else 'other'}"
