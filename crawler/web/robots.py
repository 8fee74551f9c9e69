"""What one site's robots.txt allows, as RFC 9309 has it, and what a reply's X-Robots-Tag allows."""

import math
import re
from binascii import unhexlify
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from string import punctuation
from typing import NamedTuple, Self
from urllib.parse import quote

from classifier.urls import origin_of
from crawler.web.identity import ROBOTS_TOKEN
from crawler.web.limits import MAX_ROBOTS_BYTES

_MAX_ORIGINS = 20_000
_OURS = ROBOTS_TOKEN.lower()
# With the misspellings that sites make, and a space in place of the colon.
_LINE = re.compile(
    rb"\s*(?:(?P<agent>user[- ]?agent)|(?P<disallow>dis+a?l+[ao]w)|(?P<allow>allow)"
    rb"|(?P<delay>crawl[- ]?delay)|(?P<sitemap>site-?maps?))(?:\s*:|\s)",
    re.IGNORECASE,
)
_AGENT = re.compile(rb"[a-z_-]+|\*(?!\S)")
_OCTET = re.compile(rb"%([0-9A-Fa-f]{2})")
_NAMED_ROBOT = re.compile(r"\s*(?!max-|unavailable_after)([\w-]+)\s*:(.*)")


class _Rule(NamedTuple):
    """The greater of two that match is the one that counts."""

    length: int
    allows: bool
    parts: list[bytes]
    """What stands between its asterisks."""
    is_anchored: bool

    def matches(self, path: bytes) -> bool:
        first, *others = self.parts
        place = len(first)
        if not path.startswith(first):
            return False
        for part in others:
            if (found := path.find(part, place)) < 0:
                return False
            place = found + len(part)
        return not self.is_anchored or place == len(path) or (bool(others) and path.endswith(others[-1]))


@dataclass
class _Group:
    rules: list[_Rule] = field(default_factory=list)
    delay: float | None = None


@dataclass(frozen=True)
class RobotsRules:
    """Protego will not do: it ranks rules by their escaped length, and confuses bytes that are not UTF-8."""

    _rules: Sequence[_Rule] = ()
    crawl_delay: float | None = None
    """The fewest seconds between requests, if the site asks for any."""
    sitemaps: tuple[str, ...] = ()
    unreachable: bool = False
    """The site failed to say what it allows, so nothing is allowed until it does."""

    @classmethod
    def from_reply(cls, status: int | None, body: bytes) -> Self:
        """`status` is that of the last reply after redirects, or None if there was no reply."""
        if status is None or status == 429 or status >= 500:
            return cls(unreachable=True)
        if not 200 <= status < 300:
            return cls()
        groups, sitemaps = _read(body)
        group = groups.get(_OURS.encode()) or groups.get(b"*") or _Group()
        return cls(sorted(group.rules, reverse=True), group.delay, tuple(sitemaps))

    def allows(self, url: str) -> bool:
        if not self._rules:
            return not self.unreachable
        path = _octets(url[len(origin_of(url)) :].encode()) or b"/"
        return path == b"/robots.txt" or next(
            (rule.allows for rule in self._rules if rule.matches(path)), True
        )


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


def says_nofollow(robots_tags: str) -> bool:
    """Headers are joined by semicolons. In each, what follows another robot's name is for that robot."""
    for header in robots_tags.lower().split(";"):
        robot = _OURS
        for rules in header.split(","):
            if named := _NAMED_ROBOT.match(rules):
                robot, rules = named.groups()
            if robot == _OURS and ":" not in rules and {"nofollow", "none"} & set(rules.split()):
                return True
    return False


def _read(body: bytes) -> tuple[dict[bytes, _Group], list[str]]:
    """Our own group and that of all robots, if the file has them, and its sitemaps."""
    lines = body[:MAX_ROBOTS_BYTES].removeprefix(BOM_UTF8).splitlines()
    if len(body) > MAX_ROBOTS_BYTES:
        lines.pop()  # Half of an Allow rule would allow too much.
    groups: dict[bytes, _Group] = {}
    current: dict[bytes, _Group] = {}
    sitemaps, has_rules = [], False
    for line in lines:
        if not (start := _LINE.match(line)):
            continue
        key, value = start.lastgroup, line[start.end() :].partition(b"#")[0].strip()
        if key == "sitemap":
            sitemaps += [quote(value, punctuation)] if value else []
        elif key == "agent":
            current, has_rules = {} if has_rules else current, False
            if (agent := _AGENT.match(value.lower())) and agent[0] in (b"*", _OURS.encode()):
                current[agent[0]] = groups.setdefault(agent[0], _Group())
        else:
            has_rules = True
            for group in current.values():
                if key == "delay":
                    group.delay = _seconds(value, group.delay)
                elif value:
                    group.rules += _rules_of(value, allows=key == "allow")
    return groups, sitemaps


def _rules_of(pattern: bytes, *, allows: bool) -> Iterator[_Rule]:
    is_anchored = pattern.endswith(b"$")
    parts = [_octets(part) for part in pattern.removesuffix(b"$").split(b"*")]
    yield _Rule(sum(map(len, parts)) + len(parts) - 1 + is_anchored, allows, parts, is_anchored)
    if allows and pattern.endswith(b"/index.html"):  # As search engines read it.
        yield from _rules_of(pattern.removesuffix(b"index.html") + b"$", allows=True)


def _octets(text: bytes) -> bytes:
    """An escaped byte equals a plain one, except that an escaped slash divides no path."""
    return _OCTET.sub(lambda each: each[0].upper() if each[1].upper() == b"2F" else unhexlify(each[1]), text)


def _seconds(value: bytes, otherwise: float | None) -> float | None:
    with suppress(ValueError):
        if 0 <= float(value) < math.inf:
            return float(value)
    return otherwise
