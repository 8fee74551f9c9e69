"""What one site's robots.txt allows, as RFC 9309 has it, and what a reply's X-Robots-Tag allows."""

import re
from dataclasses import dataclass
from typing import Self

from protego import Protego

from crawler.web.identity import ROBOTS_TOKEN
from crawler.web.limits import MAX_ROBOTS_BYTES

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
